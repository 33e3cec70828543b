package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// wrongService explains a failure above Raft. A request passes through a clerk, a handler
// and the code that applies its entry, and this asks which of them let it down.
func (j *judge) wrongService() *wrongStep {
	switch failure := j.failure; {
	case failure.Rule == record.MemoryBudget:
		return j.memoryKept()
	case failure.Severity == record.LivenessHarm, failure.Rule == record.Deadlock:
		return cmp.Or(j.moveUnfinished(), j.unanswered(), j.lastCalls())
	case failure.Rule == record.Linearizability, failure.Rule == record.MajorityCommit:
		return cmp.Or(j.firstWrongAnswer(), j.divergence(), j.lastCalls())
	default:
		return cmp.Or(j.divergence(), j.lastCalls())
	}
}

// client returns the one that the failure names, or else the last to have run.
func (j *judge) client() *process {
	isClients := func(s *step) bool { return !j.isMember(s.Node) && len(s.Ran) > 0 }
	s := latest(j.steps, func(s *step) bool { return isClients(s) && slices.Contains(j.failure.Nodes, s.Node) })
	if s = cmp.Or(s, latest(j.steps, isClients)); s == nil {
		return nil
	}
	return s.process
}

// clerkSteps returns what a client did for a request.
func (j *judge) clerkSteps(r *request) []*step {
	return keep(j.steps, func(s *step) bool { return s.Node == r.Client && r.isOpenAfter(s.seq) })
}

// clerkStart returns what a client did before its first call.
func (j *judge) clerkStart(client string) []*step {
	steps := keep(j.steps, func(s *step) bool { return s.Node == client && len(s.Ran) > 0 })
	return steps[:min(1, len(steps))]
}

// applying returns what a server's own goroutines did while it had a call in hand.
func (j *judge) applying(call *message) []*step {
	if call.receiver == nil {
		return nil
	}
	until := j.orderAt(call.deliveredAt.At + time.Second)
	if call.reply != nil {
		until = j.orderAt(call.reply.sender.At)
	}
	return keep(call.receiver.stepsBetween(call.delivered, until), func(s *step) bool { return !s.isCalled })
}

// snapshotting returns the steps in which a service took its snapshots.
func (j *judge) snapshotting() (steps []*step) {
	for _, s := range j.steps {
		if slices.ContainsFunc(s.Ran, func(site int) bool {
			return j.isServices(site) && uses(j.sites[site], "Snapshot") && !j.sites[site].Decides
		}) {
			steps = append(steps, s)
		}
	}
	return lastOf(steps, enough)
}

// restoring returns the steps in which a value was copied into a store.
func (j *judge) restoring(copied *storeChange) []*step {
	if copied.Kind == probe.Started {
		return copied.process.boot
	}
	return copied.around()
}

// holderOf gives "KV.data" for "KV.data[k1]".
func holderOf(path string) string { return path[:max(0, strings.LastIndex(path, "["))] }

// unanswered follows a client's attempts to where they stop.
func (j *judge) unanswered() *wrongStep {
	client := j.client()
	if client == nil {
		return nil
	}
	attempts := keep(j.messages, func(m *message) bool { return m.isCall() && m.sender.process == client && m.sent.At >= j.since })
	clerk := func() suspects {
		return slices.Concat(j.served(stepsSince(j.since, client)), j.served(j.clerkStart(client.name)))
	}
	reached := keep(attempts, func(m *message) bool { return m.receiver != nil && (m.receiver.saysItLeads || j.groupOf(m.to).alone) })
	w := guessAt(clerkGivesUp, client.lastStep(), func() []suspects { return []suspects{clerk(), j.served(actingOn(attempts))} })
	if r := latest(j.requests, func(r *request) bool { return r.Client == client.name && r.answer == nil }); r != nil {
		w.story = j.storyOf(j.traced(r), r)
	}
	open := latest(attempts, func(m *message) bool { return m.receiver != nil && m.reply == nil && j.end-m.sent.At > stuckFor })
	if len(reached) == 0 && open == nil {
		return w.say("no attempt of %s has reached a leader since %s", client.name, record.Clock(j.since))
	}
	last := cmp.Or(open, lastOf(append([]*message{nil}, reached...), 1)[0])
	handler := func() suspects { return j.served(actingOn(append(reached, last))) }
	applier := func() suspects {
		waiting := j.inService(j.waiting(func(s *step) bool { return s.process == last.receiver && !s.isCalled }))
		return slices.Concat(j.served(j.applying(last)), j.served(j.applying(append(reached, last)[0])), waiting, j.served(last.receiver.boot))
	}
	w.kind, w.at = notAnswered, cmp.Or(append(last.steps, last.sender)...)
	switch {
	case last.reply == nil:
		w.say("%s has not answered the call of %s that reached it at %s", last.to, client.name, record.Clock(last.deliveredAt.At))
		w.blame = func() []suspects { return []suspects{applier(), handler()} }
	case last.reply.sent.At-last.sent.At > 10*lingering:
		w.say("%s gives up waiting for the entry of %s's call, and answers %s", last.to, client.name, shorten(last.reply.Fields, 100))
		w.blame = func() []suspects { return []suspects{applier(), handler()} }
	default:
		w.say("%s answers %s with %s, and the call does not return", last.to, client.name, shorten(last.reply.Fields, 100))
		w.blame = func() []suspects { return []suspects{handler(), clerk(), applier()} }
	}
	return w
}

// lastCalls names the code that ran for the calls that the failure tells of, or else for the last ones.
func (j *judge) lastCalls() *wrongStep {
	from := j.end - time.Second/10
	if evidence := j.failure.Evidence; len(evidence) > 0 {
		from = min(from, evidence[max(0, len(evidence)-2)].At)
	}
	steps := keep(j.steps, func(s *step) bool { return slices.ContainsFunc(s.Ran, j.isServices) })
	if len(steps) == 0 {
		return j.lastWork()
	}
	from = min(from, steps[len(steps)-1].At)
	steps = keep(steps, func(s *step) bool { return s.At >= from })
	return guessAt(contractGap, steps[len(steps)-1], func() []suspects {
		servers := keep(steps, func(s *step) bool { return j.isMember(s.Node) })
		lists := []suspects{
			j.served(keep(servers, func(s *step) bool { return !s.isCalled })),
			j.served(keep(servers, func(s *step) bool { return s.isCalled })),
			j.served(keep(steps, func(s *step) bool { return !j.isMember(s.Node) })),
		}
		if rule := j.failure.Rule; rule == record.ErrMaybe || rule == record.MutualExclusion {
			slices.Reverse(lists)
		}
		return lists
	}).say("this code ran for the last calls before the failure")
}

// memoryKept names the writes to the field that the lab saw grow most.
func (j *judge) memoryKept() *wrongStep {
	grown := j.failure.Seen.Key
	last := latest(j.steps, func(s *step) bool { return j.isMember(s.Node) && len(s.Ran) > 0 })
	if grown == "" || last == nil {
		return nil
	}
	return guessAt(tooMuchWork, last, func() []suspects { return []suspects{j.served(last.process.steps, lastName(grown))} }).
		say("this code uses %s, which keeps too much", grown)
}
