package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	case last != nil && last.ran == nil && last.value != "" && last.Kind == probe.Wrote && last.order > newest.order && last.value != newest.value:
		return guessAt(staleCopy, last.step, func() []suspects {
			return []suspects{j.inService(j.deciding(last.step)), j.inService(j.consulted(last.before())), moves()}
		}).say("%s replaced its value of %s after %s had run a write to it, and then answered %v from that", p.name, r.Input.Key, newest.Node, r)
	case (j.groupOf(newest.Node) != j.groupOf(p.name) || last != nil && last.value == "") && (last == nil || last.value != newest.value):
		return guessAt(twoOwners, at, func() []suspects {
			return []suspects{j.served(j.applying(answered), j.replicated()...), j.lastMoveBy(newest.process), j.served(newest.before(), j.replicated()...)}
		}).say("%s answered %v without a write that %s had run", p.name, r, newest.Node)
	}
	return nil
}

func (j *judge) leaderOfGroup(g *raftGroup) *process {
	var up []*process
	for _, member := range g.members {
		if p := j.latest[member]; p != nil && p.crashed == nil {
			up = append(up, p)
		}
	}
	return leaderOf(up)
}

func (j *judge) shardLeaders() (heads []*process) {
	for _, g := range j.shardGroups() {
		if head := j.leaderOfGroup(g); head != nil {
			heads = append(heads, head)
		}
	}
	return heads
}

// moveUnfinished finds the group that is behind, where a leader keeps refusing a client at once.
func (j *judge) moveUnfinished() *wrongStep {
	heads, w := j.shardLeaders(), j.unanswered()
	if len(heads) == 0 || w == nil {
		return nil
	}
	config := j.configurationField(heads)
	client := j.client()
	refused := latest(j.messages, func(m *message) bool {
		return m.isCall() && m.sender.process == client && m.receiver != nil && slices.Contains(j.shardGroups(), j.groupOf(m.to)) && m.sent.At < j.end-lingering
	})
	if refused == nil || j.movesShard(refused) || refused.reply == nil || refused.sent.At < j.since || refused.reply.sent.At-refused.sent.At > 10*lingering {
		return w
	}
	refuses := func(p *process) int { return boolToInt(j.groupOf(p.name) == j.groupOf(refused.to)) }
	behind := slices.MinFunc(heads, func(a, b *process) int {
		return cmp.Or(cmp.Compare(a.fields.number(config), b.fields.number(config)), refuses(b)-refuses(a))
	})
	w.kind, w.at, w.blame = moveStalls, behind.lastStep(), nobody
	return w.say("%s keeps refusing %s, with %s", refused.to, refused.from, shorten(refused.reply.Fields, 100))
}

// lastMoveBy returns the code with which a server last changed its state machine, other than for a client's request.
func (j *judge) lastMoveBy(p *process) suspects {
	ofClients := map[int]bool{} // by stretch
	for _, changes := range j.written {
		for _, c := range changes {
			ofClients[c.stretch] = ofClients[c.stretch] || c.ran != nil
		}
	}
	usual := map[int]bool{} // the lines that write for those
	for _, s := range p.steps {
		usual[s.Last] = usual[s.Last] || s.Kind == probe.Wrote && ofClients[s.stretch]
	}
	if s := latest(p.steps, func(s *step) bool { return s.Kind == probe.Wrote && !usual[s.Last] && j.changesMachine(s) }); s != nil {
		return slices.Concat(first(j.inService(j.deciding(s))), j.served(s.around(), j.replicated()...))
	}
	return nil
}

// shardKept names the code that ran as a shard was last handed over.
func (j *judge) shardKept() *wrongStep {
	last := latest(j.messages, func(m *message) bool { return j.movesShard(m) && m.reply != nil })
	if last == nil {
		return nil
	}
	return guessAt(tooMuchWork, last.reply.sender, func() []suspects {
		lists := []suspects{j.served(last.reply.steps), j.lastMoveBy(last.receiver)}
		if j.isMember(last.from) {
			lists = slices.Insert(lists, 0, j.lastMoveBy(last.sender.process))
		}
		return lists
	}).say("this code hands a shard over, and should then delete it")
}

// lastConfiguration names the code that made the controller's latest configuration. That is the last large change to its state.
func (j *judge) lastConfiguration() *wrongStep {
	sizes, largest := map[int]int{}, 0 // by stretch
	steps := keep(j.steps, func(s *step) bool {
		return s.Kind == probe.Wrote && j.groupOf(s.Node) == j.groups[0] && j.changesMachine(s)
	})
	for _, s := range steps {
		sizes[s.stretch] += len(s.Changes)
		largest = max(largest, sizes[s.stretch])
	}
	made := latest(steps, func(s *step) bool { return 3*sizes[s.stretch] > largest })
	if made == nil {
		return nil
	}
	calls := j.lastCalls()
	return guessAt(contractGap, made, func() []suspects {
		making := j.served(keep(made.process.steps, func(s *step) bool { return s.stretch == made.stretch }))
		if j.failure.Rule == record.ShardBalance || j.failure.Rule == record.FewestMoves {
			return []suspects{making}
		}
		return []suspects{making, calls.blame()[0]}
	}).say("this code made the latest configuration, or answered the query that showed it")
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
	candidates := keep(slices.Sorted(maps.Keys(values)), func(path string) bool { return !ruledOut[path] })
	if len(candidates) == 0 {
		return ""
	}
	// The last configuration is one behind the present one.
	return slices.MaxFunc(candidates, func(a, b string) int {
		return cmp.Or(len(values[a])-len(values[b]), cmp.Compare(heads[0].fields.number(a), heads[0].fields.number(b)))
	})
}

// standings tells, in one line for each group, how far it has come.
func (j *judge) standings() (lines []string) {
	config := j.configurationField(j.shardLeaders())
	for _, g := range j.shardGroups() {
		head := j.leaderOfGroup(g)
		if head == nil {
			lines = append(lines, record.GroupName(g.members[0])+": no server leads.")
			continue
		}
		line, now := fmt.Sprintf("%s: %s leads", record.GroupName(head.name), head.name), head.now()
		if value := head.fields.values[config]; value != "" {
			line += fmt.Sprintf(", with %s=%s", inRoot(config), value)
		}
		if now.applied != unknown && now.log.known {
			line += fmt.Sprintf("; last applied entry: %d; entries waiting: %d", now.applied, now.log.last()-now.applied)
		}
		lines = append(lines, line+".")
	}
	return lines
}
