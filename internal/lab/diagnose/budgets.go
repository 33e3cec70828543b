package diagnose

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// storm shows one round of the exchange that repeats.
func (j *judge) storm() *wrongStep {
	nodes := j.failure.Nodes
	sent := j.lateMessages(func(m *message) bool { return m.request == nil && m.from == nodes[0] && m.to == nodes[1] })
	if len(repliesTo(sent)) == 0 {
		return j.overBudget()
	}
	reply := lastOf(repliesTo(sent), 1)[0]
	if p, head := j.latest[reply.from], j.latest[reply.to]; reply.consent == no && p != nil && head != nil {
		return j.behind(head, p)
	}
	return guessAt(tooMuchWork, reply.request.sender, func() []suspects {
		return []suspects{j.rank(actingOn(repliesTo(sent)), j.names(nextPart, matchPart)...), j.rank(making(sent)), j.rank(actingOn(sent))}
	}).say("%s calls %s again and again, with no pause", reply.to, reply.from).
		note("The request: %s", shorten(reply.request.Fields, 140)).note("The reply: %s", shorten(reply.Fields, 140))
}

// overBudget names the code that decides when requests are sent, and what they carry.
func (j *judge) overBudget() *wrongStep {
	sent := j.lateMessages(func(m *message) bool { return m.request == nil && j.isMember(m.from) })
	if len(sent) == 0 {
		return nil
	}
	last := sent[len(sent)-1]
	w := guessAt(tooMuchWork, last.sender, func() []suspects {
		return []suspects{j.rank(making(sent), j.names(nextPart, logPart)...), j.ran(actingOn(repliesTo(sent)), nextPart, matchPart), j.ran(unprompted(stepsSince(j.since, j.servers()...)))}
	}).say("this code decides when requests are sent, and what they carry")
	if j.failure.Rule != record.Speed {
		return w
	}
	// Time is lost where a request's work has to wait for a timer.
	calls := j.lateMessages(func(m *message) bool { return m.isCall() && len(m.transitions) > 0 })
	carried := keep(sent, func(m *message) bool { return len(m.entries) > 0 })
	w.blame = func() []suspects {
		if call := cmp.Or(lastOf(calls, 1)...); call != nil && !slices.ContainsFunc(carried, func(m *message) bool { return m.sender.cause == call }) {
			appended := j.writeTo(call.transitions[0], unknown, logPart)
			return []suspects{j.inRaft(j.deciding(appended)), j.method("Start"), j.ran(making(carried))}
		}
		return []suspects{j.applier(), j.served(actingOn(calls)), j.served(making(calls)), j.ran(actingOn(repliesTo(carried)), commitPart)}
	}
	return w.say("this code decides how soon an entry is sent, applied and answered")
}

func (j *judge) logNotCut(p *process) *wrongStep {
	w := guessAt(notCompacted, p.lastStep(), func() []suspects {
		asking := j.served(p.steps, append(ofAPI("Persister", "RaftStateSize"), ofAPI("Raft", "PersistBytes")...)...)
		if cut := j.lastCut(p.lastStep()); cut != nil {
			return []suspects{asking, cut}
		}
		return []suspects{asking, j.served(p.boot), j.inRaft(j.method("Snapshot"))}
	})
	w.after = p.now()
	return w.say("this code decides what %s keeps of its log", p.name)
}
