package diagnose

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// judgeRestart compares what a server starts with to what it had.
func (j *judge) judgeRestart(p *process) {
	old, now := p.previous, p.initial
	j.judgeSavedSnapshot(old, "Then it restarted from that save.")
	if j.hasGaps {
		return
	}
	for index := now.log.first; index <= now.log.last(); index++ {
		if e, _ := now.log.at(index); j.made[position{index, e.term}] != e.command {
			j.unsafe = append(j.unsafe, j.savedAndLost(p, "its log", logPart, basePart).about(0, index))
			return
		}
	}
	var w *wrongStep
	for before, index := old.now().log, 1; index <= before.last(); index++ {
		at := j.committed[index].position
		if e, shown := before.at(index); shown {
			at = position{index, e.term}
		}
		if at.index == 0 || now.log.holds(at) {
			continue
		}
		if w == nil {
			w = j.lostInRestart(old, logPart, fmt.Sprint("the entry ", at), func(s *state) bool { return s.log.holds(at) }).
				about(at.term, index).note("Then %s restarted without it.", p.name)
			j.lastLoss = w
		}
		j.losses[loss{p.name, at}] = w
	}
}

// judgeInHindsight looks for the steps that are wrong only by the harm that the failure shows.
func (j *judge) judgeInHindsight() {
	for _, p := range j.servers(j.failure.Nodes...) {
		if old := p.previous; j.failure.Rule == record.TermsNeverFall && old != nil && old.initial != nil && p.initial.term < old.now().term {
			term := latest(old.transitions, func(t *transition) bool { return t.before.term <= p.initial.term })
			lost := old.now().term
			if term != nil {
				lost = max(term.after.term, p.initial.term+1)
			}
			j.unsafe = append(j.unsafe, j.lostInRestart(old, termPart, fmt.Sprint("term ", lost), func(s *state) bool { return s.term >= lost }).
				about(lost, 0).note("Then %s restarted in term %d.", p.name, p.initial.term))
		}
	}
	for _, p := range j.servers() {
		if j.failure.Rule == record.SnapshotIntegrity {
			j.judgeSavedSnapshot(p, "A snapshot that is sent to a follower is read from the disk.")
		}
	}
}

// judgeSavedSnapshot looks for a save that cut the log, and did not hold the snapshot that replaces it.
func (j *judge) judgeSavedSnapshot(p *process, then string) {
	last, hasSaved := p.lastSave()
	if !hasSaved || last.state.log.first <= 1 {
		return
	}
	saves := last.process.saves
	for i := len(saves) - 1; i >= 0 && saves[i].SnapshotSum == last.SnapshotSum; i-- {
		s := saves[i]
		erased := s.SnapshotSum == 0 && (i == 0 || saves[i-1].SnapshotSum != 0 || saves[i-1].state.log.first <= 1)
		// A service that changes nothing takes the same snapshot again, but the lab's own never does.
		stale := i > 0 && !j.hasService && saves[i-1].SnapshotSum == s.SnapshotSum && saves[i-1].state.log.first < s.state.log.first
		if erased || stale {
			w := &wrongStep{kind: snapshotNotSaved, at: s.step, after: s.state, blame: func() []suspects {
				return []suspects{j.inRaft(j.stack(s.Stack)), j.lastCut(s.step)}
			}}
			j.unsafe = append(j.unsafe, w.about(0, 1).note("%s", then).
				say("%s saved a log that starts at index %d, without the snapshot of what comes before", p.name, s.state.log.first))
			return
		}
	}
}

// lostInRestart explains why the server after old lacks something. Either no
// save followed the write, or a save did and the thing did not come back.
func (j *judge) lostInRestart(old *process, lost part, what string, has func(*state) bool) *wrongStep {
	next := j.latest[old.name]
	for next.previous != nil && next.previous != old {
		next = next.previous
	}
	saved, hasSaved := old.lastSave()
	made := latest(old.transitions, func(t *transition) bool { return !has(t.before) && has(t.after) })
	if made == nil || hasSaved && has(saved.state) {
		return j.savedAndLost(next, what, lost, basePart)
	}
	w := j.wrongWrite(notSaved[lost], made, lost, basePart).say("%s did not save %s", old.name, what)
	w.before, w.blame = nil, func() []suspects { // the save may be any caller's job
		inner, outer := j.inRaft(j.stack(w.at.Stack)), j.inRaft(j.stack(w.at.Stack))
		slices.Reverse(outer)
		return []suspects{slices.Concat(inner, j.ran(w.at.around(), lost)), outer}
	}
	if !hasSaved { // so it may be the code that should save which does nothing
		w.guess = true
		w.first(func() suspects { return j.ran(w.at.after(), termPart, votePart, logPart) })
	}
	return w.note("From its disk it got: %s", j.describe(next.initial, termPart, votePart, logPart))
}

// savedAndLost is for something that a server had when it last saved, and lacks after its restart.
// If no line of the save uses the field, the save is at fault, and otherwise more likely the restart.
func (j *judge) savedAndLost(p *process, what string, parts ...part) *wrongStep {
	w := &wrongStep{kind: notRestored, at: p.started, after: p.initial}
	saved, hasSaved := p.previous.lastSave()
	if !hasSaved {
		w.guess, w.blame = true, func() []suspects { return []suspects{j.ran(p.boot, parts...)} }
		return w.say("%s restarted without %s, and had never saved anything", p.name, what)
	}
	w.before, w.blame = saved.state, func() []suspects {
		lists := []suspects{j.ran(p.boot, parts...), j.saving(saved.step, parts...)}
		if !slices.ContainsFunc(saved.Ran, func(site int) bool { return uses(j.sites[site], j.names(parts[0])...) }) {
			slices.Reverse(lists)
		}
		return lists
	}
	return w.say("%s restarted without %s, which it had in memory when it last saved", p.name, what).
		note("Either the save left it out, or the restart did not keep it.")
}

// saving ranks the code that made the bytes of a save.
func (j *judge) saving(save *step, about ...part) suspects {
	return j.ran([]*step{save}, about...)
}

// lastCut returns the code with which a server last took or installed a snapshot before a step, or restarted from one.
func (j *judge) lastCut(before *step) suspects {
	p := before.process
	for _, s := range slices.Backward(p.stepsBetween(0, before.order)) {
		called := s.Kind == probe.Handles && s.cause.isSnapshot()
		if called || slices.ContainsFunc(s.Ran, func(site int) bool { return isMethod(j.sites[site], "Snapshot") && !j.isServices(site) }) {
			steps := s.around()
			if called {
				steps = s.cause.steps
			}
			return j.ran(steps, logPart, basePart)
		}
	}
	if p.previous != nil && j.hasSnapshotBefore(before.order) {
		return j.ran(p.boot, logPart, basePart)
	}
	return nil
}
