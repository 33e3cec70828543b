package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// shardGroups returns the groups that hold shards. The controller's servers come first.
func (j *judge) shardGroups() []*raftGroup { return j.groups[min(1, len(j.groups)):] }

// movesShard is true of a call to a group, from another or from a controller that runs in a client.
func (j *judge) movesShard(m *message) bool {
	isClerk := slices.ContainsFunc(j.requests, func(r *request) bool { return r.Client == m.from })
	return m.isCall() && slices.Contains(j.shardGroups(), j.groupOf(m.to)) && !isClerk
}

// transfers returns what ran, until some step, for the calls that move shards to or from a group.
func (j *judge) transfers(g *raftGroup, until int) []*step {
	calls := lastOf(keep(j.messages, func(m *message) bool {
		return (j.groupOf(m.from) == g || j.groupOf(m.to) == g) && m.sender.order < until && j.movesShard(m)
	}), enough)
	steps := slices.Concat(making(calls), actingOn(calls), actingOn(repliesTo(calls)))
	for _, m := range calls {
		steps = append(steps, j.applying(m)...)
	}
	return steps
}

// acrossGroups explains a wrong answer by how the server that gave it came by its value, which was last changed then.
func (j *judge) acrossGroups(r *request, last *storeChange) *wrongStep {
	answered := r.answeredAttempt()
	p, at := answered.receiver, answered.reply.sender
	newest := j.newestRun(r.Input.Key, answered.delivered)
	if len(j.groups) == 1 || newest == nil {
		return nil
	}
	moves := func() suspects { return j.served(j.transfers(j.groupOf(p.name), at.order)) }
	switch {
	case last != nil && last.ran == nil && last.Kind == probe.Wrote && last.order > newest.order && last.value != newest.value:
		return (&wrongStep{kind: staleCopy, at: last.step, blame: func() []suspects { return []suspects{j.served(last.before()), moves()} }}).
			say("%s replaced its value of %s after %s had run a write to it, and then answered %v from that", p.name, r.Input.Key, newest.Node, r)
	case j.groupOf(newest.Node) != j.groupOf(p.name) && (last == nil || last.value != newest.value):
		return guessAt(twoOwners, at, func() []suspects {
			return []suspects{j.served(j.applying(answered)), moves(), j.served(newest.before())}
		}).
			say("%s answered %v without a write that %s, of another group, had run", p.name, r, newest.Node)
	}
	return nil
}

// moveUnfinished finds the group that is behind, where a leader keeps refusing a client at once.
func (j *judge) moveUnfinished() *wrongStep {
	var heads []*process
	for _, g := range j.shardGroups() {
		j.raftGroup = g
		if head := leaderOf(j.servers()); head != nil {
			heads = append(heads, head)
		}
	}
	j.turnTo(j.failure.Nodes...)
	w := j.unanswered()
	if len(heads) == 0 || w == nil {
		return nil
	}
	config := j.configurationField(heads)
	for _, head := range heads {
		w.note("%s", j.standing(head, config))
	}
	refused := latest(j.messages, func(m *message) bool {
		return m.isCall() && slices.Contains(heads, m.receiver) && m.sender.process == j.client()
	})
	if refused == nil || refused.reply == nil || refused.sent.At < j.since || refused.reply.sent.At-refused.sent.At > 10*lingering {
		return w
	}
	behind := slices.MinFunc(heads, func(a, b *process) int {
		return cmp.Or(cmp.Compare(a.fields.number(config), b.fields.number(config)), boolToInt(b == refused.receiver)-boolToInt(a == refused.receiver))
	})
	w.kind, w.at, w.blame = moveStalls, behind.lastStep(), func() []suspects {
		calls := keep(j.messages, func(m *message) bool { return m.sent.At > j.since+time.Second && j.movesShard(m) })
		polling := keep(stepsSince(j.since+time.Second, behind), func(s *step) bool { return !s.isCalled })
		changing := latest(behind.steps, func(s *step) bool {
			return s.Kind == probe.Wrote && slices.ContainsFunc(s.Changes, func(c probe.Change) bool { return c.Path == config })
		})
		lists := []suspects{j.served(actingOn(calls)), j.served(polling), j.served(refused.steps)}
		if changing != nil {
			lists = slices.Insert(lists, 1, j.served(changing.around()))
		}
		return lists
	}
	return w.say("%s keeps refusing %s, and the group of %s is not ahead of any other", refused.to, refused.from, behind.name)
}

// configurationField finds the number that the groups raise one by one, and never past the controller's latest.
func (j *judge) configurationField(heads []*process) string {
	values, ruledOut, newest := map[string]map[int]bool{}, map[string]bool{}, 0
	for _, m := range j.moments {
		if m.event != nil && m.event.Kind == record.Assigned {
			newest = max(newest, m.event.Assignment.Config)
		}
		if s := m.step; s != nil && s.Kind == probe.Wrote && slices.Contains(heads, s.process) {
			for _, c := range s.Changes {
				n := numberIn(c.Text)
				if values[c.Path] == nil {
					values[c.Path] = map[int]bool{}
				}
				values[c.Path][n] = true
				ruledOut[c.Path] = ruledOut[c.Path] || n < 0 || n > newest+1 || j.isRafts(c.Path) || strings.ContainsAny(c.Path, "[(")
			}
		}
	}
	found := ""
	for _, path := range slices.Sorted(maps.Keys(values)) {
		if !ruledOut[path] && slices.Max(slices.Collect(maps.Keys(values[path]))) > 0 && len(values[path]) >= len(values[found]) &&
			(found == "" || heads[0].fields.number(path) > heads[0].fields.number(found) || len(values[path]) > len(values[found])) {
			found = path
		}
	}
	return found
}

// standing tells in one line how far a group has come.
func (j *judge) standing(head *process, config string) string {
	line, now := fmt.Sprintf("%s: %s leads", record.GroupName(head.name), head.name), head.now()
	if value := head.fields.values[config]; value != "" {
		line += fmt.Sprintf(", with %s=%s", inRoot(config), value)
	}
	if now.applied != unknown && now.log.known {
		line += fmt.Sprintf("; it has applied up to index %d, and %d entries are waiting", now.applied, now.log.last()-now.applied)
	}
	return line + "."
}
