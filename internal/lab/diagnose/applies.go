package diagnose

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

// applier returns Raft's code that fills in an ApplyMsg, whether it ran or not.
func (j *judge) applier() suspects {
	using := func(fields ...string) suspects {
		return j.where(func(at overlay.Site) bool { return uses(at, ofAPI("ApplyMsg", fields...)...) })
	}
	return j.inRaft(slices.Concat(using("CommandIndex", "UseSnapshot"), using("SnapshotIndex"), j.where(func(at overlay.Site) bool { return uses(at, "ApplyMsg.Index") })))
}

// wrongApply is for a failure in what came on applyCh, when no step was seen to harm a log.
func (j *judge) wrongApply() *wrongStep {
	var last *record.Event
	for _, m := range j.moments {
		if e := m.event; e != nil && (e.Kind == record.Apply || e.Kind == record.Installed) && slices.Contains(j.failure.Nodes, e.Node) {
			last = e
		}
	}
	if last == nil || j.latest[last.Node] == nil {
		return nil
	}
	p := j.latest[last.Node]
	if first := j.latest[j.failure.Nodes[0]]; j.failure.Rule == record.ApplyOrder && first != nil { // the first broke the order
		p = first
	}
	sent := latest(p.steps, func(s *step) bool {
		return s.At <= last.At && slices.ContainsFunc(s.Ran, func(site int) bool { return j.sites[site].Sends && !j.isServices(site) })
	})
	if sent == nil {
		sent = p.lastStep()
	}
	applying := func() suspects {
		return j.inRaft(j.rank(sent.around(), append(j.names(appliedPart), ofAPI("ApplyMsg", "CommandIndex", "SnapshotIndex")...)...))
	}
	if back := latest(p.transitions, func(t *transition) bool {
		return t.after.applied < t.before.applied || t.after.commit < t.before.commit || t.after.log.known && t.after.log.first < t.before.log.first
	}); back != nil && j.failure.Rule == record.ApplyOrder {
		return j.wrongWrite(goesBack, back, appliedPart, commitPart, basePart).also(applying).
			say("%s took its commit index, its applied index or its snapshot back", p.name)
	}
	w := guessAt(appliesWrongly, sent, func() []suspects {
		lists := []suspects{slices.Concat(applying(), j.applier()), j.lastCut(sent)}
		if j.failure.Rule == record.SnapshotIntegrity {
			if m := j.lastSnapshotAt(p); m != nil {
				lists = append(lists, j.ran(m.sender.before(), basePart))
			}
		} else if m := j.lastSnapshotAt(p); m != nil {
			lists = append(lists, j.ran(m.steps, appliedPart, commitPart))
		} else if p.previous != nil {
			lists = append(lists, j.ran(p.boot, appliedPart, commitPart))
		} else if !j.shape.likeService {
			lists = append(lists, j.method("Start"))
		}
		return lists
	})
	w.after = p.now()
	return w.say("this code chose what %s sent on applyCh, or last changed where its log begins", p.name)
}

func (j *judge) lastSnapshotAt(p *process) *message {
	return latest(j.messages, func(m *message) bool { return m.isSnapshot() && m.receiver == p })
}

// leftUnapplied finds a server that has committed more than it applies.
func (j *judge) leftUnapplied(group []*process) *wrongStep {
	for _, p := range group {
		seen, committed := j.lastSeenApplied(p), p.at(j.orderAt(j.end-time.Second)).commit
		t := latest(p.transitions, func(t *transition) bool { return t.after.commit > t.before.commit })
		if seen == unknown || seen >= committed || t == nil || j.hasService && j.waitsForService(p) {
			continue
		}
		w := guessAt(notApplied, j.writeTo(t, unknown, commitPart), func() []suspects {
			applier, raised := j.applier(), j.stack(j.writeTo(t, unknown, commitPart).Stack)
			switch {
			case len(applier) > 0 && j.stretches[j.function[applier[0]]] == 0: // it has never begun
				return []suspects{j.ran(p.boot), raised, applier}
			case seen > 0 && j.lastCut(p.lastStep()) == nil: // it works, so perhaps nothing woke it
				return []suspects{raised, applier}
			}
			return []suspects{applier, raised, j.lastCut(p.lastStep()), j.inRaft(j.where(func(at overlay.Site) bool { return at.Function == "Make" }))}
		})
		w.after = p.now()
		return w.say("%s committed up to index %d, and has applied only up to %d", p.name, committed, seen)
	}
	return nil
}

// waitsForService is true of a Raft that stands at a send on a channel, which is then not being read.
func (j *judge) waitsForService(p *process) bool {
	return slices.ContainsFunc(j.waits, func(s Step) bool {
		g, site := j.goroutines[s.Goroutine], j.siteAt(s.Stack[0])
		return g != nil && g.first.process == p && !g.isCalled && j.sites[site].Sends && !j.isServices(site)
	})
}

// lastSeenApplied goes by what came on applyCh where the lab reads that.
func (j *judge) lastSeenApplied(p *process) int {
	if j.hasService || j.has(logPart) && !j.shape.likeService {
		return p.now().applied
	}
	applied := 0
	for _, m := range j.moments[p.started.order:] {
		if e := m.event; e != nil && e.Node == p.name && (e.Kind == record.Apply || e.Kind == record.Installed) {
			applied = e.Index
		}
	}
	for e, shown := p.now().log.at(applied + 1); shown && e.command == ""; e, shown = p.now().log.at(applied + 1) {
		applied++ // a no-op may be skipped
	}
	return applied
}
