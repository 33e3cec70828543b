package lab

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/lab/record"
)

const (
	// stuckAfter is how long a call into a server is open before a stall is
	// put down to it.
	stuckAfter = 4 * time.Second
	// maxBlocked bounds the goroutines that a deadlock lists.
	maxBlocked = 6
	// restless is how many terms or leaders in one wait count as many.
	restless = 3
)

// Watch remembers how things stood when a wait began.
type Watch struct {
	cluster *Cluster
	group   []*Server
	facts   *check.Facts
	began   time.Duration
	seq     int
	term    int
	applied int
	calls   int
}

// Watch begins a wait for a group of servers that can all talk to get something done.
func (c *Cluster) Watch(group ...*Server) Watch {
	facts := &c.groups[0].checks.Facts
	if len(group) > 0 {
		facts = &group[0].group.checks.Facts
	}
	return Watch{c, group, facts, c.Now(), c.recorder.seq, highestTerm(group), facts.LastApplied(), c.Net.GetTotalCount()}
}

func highestTerm(group []*Server) int {
	term := 0
	for _, s := range group {
		term = max(term, s.Term())
	}
	return term
}

// Stalled describes the wait as failed: wanted did not happen, and this was
// seen in its place.
func (w Watch) Stalled(wanted string) *record.Check { return w.stalled(wanted, nil) }

func (w Watch) stalled(wanted string, seen []record.Remark) *record.Check {
	if deadlock := w.cluster.Deadlock(); deadlock != nil {
		return deadlock
	}
	waited := (w.cluster.Now() - w.began).Round(100 * time.Millisecond)
	names := Names(w.group...)
	if len(w.group) == 1 && w.group[0].Up() && !w.group[0].running.node.hasRaft() {
		stall := record.Liveness.Broken(names, "%s within %v, although it could reach %s", wanted, waited, names[0])
		stall.More = append(seen, w.cluster.blockedGoroutines(w.group[0].running.owner)...)
		stall.Since = w.began
		return stall
	}
	stall := record.Liveness.Broken(names, "%s within %v, although %s could all talk", wanted, waited, strings.Join(names, " "))
	stall.More = slices.Concat(seen, []record.Remark{{Text: w.diagnose()}, {Text: w.states()}}, w.leadersGoroutines())
	stall.Since = w.began
	return stall
}

// leadersGoroutines is for a service, in which the lab sees neither Start nor applyCh.
func (w Watch) leadersGoroutines() []record.Remark {
	leader := w.cluster.Leader(w.group...)
	if leader == nil || leader.running.node.isBare() {
		return nil
	}
	blocked := w.cluster.blockedGoroutines(leader.running.owner)
	if len(blocked) == 0 {
		return nil
	}
	for i := range blocked {
		blocked[i].Text = "  " + blocked[i].Text
	}
	return slices.Insert(blocked, 0, remark("the goroutines of %s:", leader.Name))
}

// diagnose says only what was seen. Each of its sentences has several causes.
func (w Watch) diagnose() string {
	c := w.cluster
	leader, terms, elected := c.Leader(w.group...), highestTerm(w.group)-w.term, w.facts.ElectionsSince(w.seq)
	last := w.facts.LastApplied()
	behind := slices.DeleteFunc(slices.Clone(w.group), func(s *Server) bool { return s.Applied() >= last })

	switch {
	case elected >= restless:
		return fmt.Sprintf("leaders do not last: %d were elected in that time; do heartbeats reach the followers before their timeouts?", elected)
	case leader == nil && elected > 0:
		return "a leader was elected in that time and no longer leads, and none has followed it"
	case leader == nil && terms <= 0 && c.Net.GetTotalCount() == w.calls:
		return "no candidate: no server raised its term or sent anything"
	case leader == nil && terms <= 0:
		return "no leader and no new term: messages flow, but the highest term does not rise"
	case leader == nil && terms >= restless:
		return fmt.Sprintf("endless elections: %d terms went by, and no server was seen to lead one; are votes split, refused or not counted?", terms)
	case leader == nil:
		return fmt.Sprintf("no server was seen to lead term %d, and none went on to a later one", highestTerm(w.group))
	case leader.Term() < highestTerm(w.group):
		return fmt.Sprintf("%s still leads term %d, although another server is in term %d", leader.Name, leader.Term(), highestTerm(w.group))
	case slices.ContainsFunc(w.group, func(s *Server) bool { return s.Term() < leader.Term() }):
		return fmt.Sprintf("%s leads term %d, but not every server has taken up that term", leader.Name, leader.Term())
	case !leader.running.node.isBare():
		return fmt.Sprintf("%s leads term %d, and the others are in that term", leader.Name, leader.Term())
	case last == w.applied && !w.facts.StartedSince(w.seq):
		return fmt.Sprintf("%s leads term %d, but in that time no Start took a command and no new index was applied", leader.Name, leader.Term())
	case last == w.applied:
		return fmt.Sprintf("%s leads term %d and commands are taken, but no server applies them; do they not commit, or not reach applyCh?", leader.Name, leader.Term())
	case len(behind) > 0:
		return fmt.Sprintf("index %d has been applied, but not by %s", last, strings.Join(Names(behind...), " and "))
	}
	return fmt.Sprintf("%s leads term %d and all apply some entries, but not what is awaited", leader.Name, leader.Term())
}

func (w Watch) states() string {
	states := make([]string, len(w.group))
	for i, s := range w.group {
		states[i] = fmt.Sprintf("%s term %d", s.Name, s.Term())
		if s.Leads() {
			states[i] += " leader"
		}
		if w.facts.LastApplied() > 0 {
			states[i] += fmt.Sprintf(" applied %d", s.Applied())
		}
	}
	return strings.Join(states, "; ")
}

// Deadlock describes a call into a server that has been open for seconds, or
// is nil. Ask only on a sound network: a lock may be held across a slow RPC.
func (c *Cluster) Deadlock() *record.Check {
	for _, s := range c.all {
		if call, since := s.running.oldestOpenCall(); call != "" && c.Now()-since >= stuckAfter {
			deadlock := record.Deadlock.Broken([]string{s.Name}, "%s on %s has not returned since %s", call, s.Name, record.Clock(since))
			deadlock.More, deadlock.Since = c.blockedGoroutines(s.running.owner), since
			return deadlock
		}
	}
	return nil
}

func (in *incarnation) oldestOpenCall() (name string, since time.Duration) {
	switch {
	case in == nil:
	case in.snapshotting.Load() > 0:
		return "Snapshot", time.Duration(in.snapshotting.Load() - 1)
	case in.polling:
		return "GetState", in.polledAt
	case len(in.starting) > 0:
		return "Start", in.starting[0].began
	}
	return "", 0
}

// blockedGoroutines lists where owner's goroutines stand. Those that
// wait for a lock come last: one of the others is likely to hold it.
func (c *Cluster) blockedGoroutines(owner sim.Owner) []record.Remark {
	owned := owner.Goroutines()
	var holders, waiters []record.Remark
	for _, trace := range stack.Dump() {
		id, state := trace.Goroutine()
		calls := c.config.Code.Students(trace)
		if len(calls) == 0 || owned != nil && !slices.Contains(owned, id) {
			continue
		}
		stands := record.Remark{Text: state, At: calls[0]}
		if len(calls) > 1 {
			stands.From = calls[1]
		}
		if strings.Contains(state, "Mutex") {
			waiters = append(waiters, stands)
		} else {
			holders = append(holders, stands)
		}
	}
	return append(firstDistinct(holders), firstDistinct(waiters)...)
}

func firstDistinct(remarks []record.Remark) []record.Remark {
	slices.SortFunc(remarks, func(a, b record.Remark) int { return strings.Compare(a.String(), b.String()) })
	remarks = slices.Compact(remarks)
	return remarks[:min(len(remarks), maxBlocked)]
}
