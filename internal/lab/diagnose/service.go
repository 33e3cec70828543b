package diagnose

import (
	"cmp"
	"slices"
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
	case failure.Rule == record.ShardDeletion:
		return j.shardKept()
	case failure.Severity == record.LivenessHarm, failure.Rule == record.Deadlock:
		return cmp.Or(j.moveUnfinished(), j.unanswered(), j.lastCalls())
	case failure.Rule == record.Linearizability, failure.Rule == record.MajorityCommit:
		return cmp.Or(j.sureOr(j.firstWrongAnswer()), j.lastCalls())
	case slices.Contains([]record.Rule{record.ShardBalance, record.FewestMoves, record.ConfigurationChange, record.ConfigurationHistory}, failure.Rule):
		return cmp.Or(j.sureOr(nil), j.lastConfiguration(), j.lastCalls())
	default:
		return cmp.Or(j.sureOr(nil), j.lastCalls())
	}
}

// sureOr prefers to a guess what a comparison of states has shown.
func (j *judge) sureOr(w *wrongStep) *wrongStep {
	if w != nil && !w.guess && w.kind != runsTwice {
		return w
	}
	if compared := cmp.Or(j.badlyRestored(), j.divergence()); compared != nil && (w == nil || compared.kind == leftOut || w.guess && w.kind == wrongAnswer) {
		if w != nil {
			compared.story = w.story
			compared.note("Then %s.", w.summary)
		}
		return compared
	}
	return w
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
	for _, save := range lastOf(keep(j.steps, j.savesSnapshot), enough) {
		steps = append(steps, save.before()...)
	}
	return steps
}

// savesSnapshot is true of a save that a service has brought about, by handing Raft a snapshot.
func (j *judge) savesSnapshot(s *step) bool {
	return s.Kind == probe.Saved && s.SnapshotSum != 0 &&
		slices.ContainsFunc(j.inRaft(j.stack(s.Stack)), func(site int) bool { return isMethod(j.sites[site], "Snapshot") })
}

// restoring returns the steps in which a value was copied into a store.
func (j *judge) restoring(copied *storeChange) []*step {
	if copied.Kind == probe.Started {
		return copied.process.boot
	}
	return copied.around()
}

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
	open := latest(j.messages, func(m *message) bool { return m.isCall() && m.sender.process == client })
	if open != nil && (open.receiver == nil || open.receiver.crashed != nil || open.reply != nil || j.end-open.sent.At < stuckFor) {
		open = nil
	}
	if len(reached) == 0 && open == nil {
		return w.say("no attempt of %s has reached a leader since %s", client.name, record.Clock(j.since))
	}
	last := cmp.Or(open, lastOf(append([]*message{nil}, reached...), 1)[0])
	handler := func() suspects { return j.served(actingOn(append(reached, last))) }
	applier := func(about ...string) suspects {
		waiting := j.inService(j.waiting(func(s *step) bool { return s.process == last.receiver && !s.isCalled }))
		return slices.Concat(j.served(j.applying(append(reached, last)[0]), about...), j.served(j.applying(last), about...), waiting, j.served(last.receiver.boot))
	}
	w.kind, w.at = notAnswered, cmp.Or(append(last.steps, last.sender)...)
	switch {
	case last.reply == nil:
		w.say("%s has not answered the call of %s that reached it at %s", last.to, client.name, record.Clock(last.deliveredAt.At))
		w.blame = func() []suspects { return []suspects{applier(), handler(), applier()} }
	case last.reply.sent.At-last.sent.At > 10*lingering:
		w.say("%s gives up waiting for the entry of %s's call, and answers %s", last.to, client.name, shorten(last.reply.Fields, 100))
		w.blame = func() []suspects { return []suspects{applier(), handler(), applier()} }
	default:
		w.say("%s answers %s with %s, and the call does not return", last.to, client.name, shorten(last.reply.Fields, 100))
		w.blame = func() []suspects {
			if j.groupOf(last.to).alone { // it has no entries to apply, and the loop may be in a caller of the clerk
				callers := j.stack(last.sender.Stack)
				slices.Reverse(callers)
				return []suspects{callers, handler(), clerk()}
			}
			return []suspects{handler(), applier(j.replicated()...), clerk()}
		}
	}
	return w
}

// lastCalls names the code that ran for the calls that the failure tells of, or else for the last ones.
func (j *judge) lastCalls() *wrongStep {
	steps := keep(j.steps, func(s *step) bool { return slices.ContainsFunc(s.Ran, j.isServices) })
	if len(steps) == 0 {
		return nil
	}
	// The last call that a leader has answered, or else that the lab has made, stands for them all.
	from := steps[len(steps)-1].At
	if m := latest(j.messages, func(m *message) bool { return m.isCall() && m.reply != nil && len(j.served(j.applying(m))) > 0 }); m != nil {
		from = m.sent.At
	} else if s := latest(steps, func(s *step) bool { return s.isCalled }); s != nil {
		from = j.goroutines[s.Goroutine].first.At
	}
	if j.failure.Severity == record.LivenessHarm {
		from = min(from, j.since)
	}
	steps = keep(steps, func(s *step) bool { return s.At >= from })
	return guessAt(contractGap, steps[len(steps)-1], func() []suspects {
		servers := keep(steps, func(s *step) bool { return j.isMember(s.Node) })
		applying, handling := keep(servers, func(s *step) bool { return !s.isCalled }), keep(servers, func(s *step) bool { return s.isCalled })
		clerk := j.served(keep(steps, func(s *step) bool { return !j.isMember(s.Node) }))
		switch rule := j.failure.Rule; {
		case rule == record.ErrMaybe, rule == record.MutualExclusion, len(j.failure.Nodes) == 1 && !j.isMember(j.failure.Nodes[0]) && len(applying) == 0:
			return []suspects{clerk, clerk, j.served(handling)}
		case rule == record.SubmitContract, len(applying) == 0, j.failure.Severity != record.SafetyHarm && j.failure.Severity != record.BudgetHarm:
			return []suspects{j.served(handling), j.served(applying), clerk}
		}
		return []suspects{j.served(applying, j.replicated()...)}
	}).say("this code ran for the last call before the failure")
}

// memoryKept names the writes to the field that the lab saw grow most.
func (j *judge) memoryKept() *wrongStep {
	grown := j.failure.Seen.Key
	last := latest(j.steps, func(s *step) bool { return j.isMember(s.Node) && len(s.Ran) > 0 })
	if grown == "" || last == nil {
		return nil
	}
	return guessAt(tooMuchWork, last, func() []suspects { return []suspects{j.served(last.process.steps, j.symbol(grown))} }).
		say("this code uses %s, which keeps too much", grown)
}
