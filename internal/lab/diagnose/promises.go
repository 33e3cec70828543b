package diagnose

import (
	"fmt"
	"slices"
)

// promise is what an answer says that its sender has: a vote, an entry or a snapshot.
// Figure 2 wants it on the disk before the answer leaves.
type promise struct {
	about   part
	unsaved *kind
	what    string
	isIn    func(*state) bool
}

// promiseOf returns nil for an answer that promises nothing, or cannot be read.
func (j *judge) promiseOf(reply *message) *promise {
	asked, now := reply.request, reply.sender.process.now()
	switch {
	case asked.term != now.term:
		return nil
	case asked.asksForVote() && reply.consent == yes && j.has(votePart):
		chosen := j.indexOf(asked.from)
		return &promise{votePart, notSaved[votePart], fmt.Sprintf("its vote for %s in term %d", asked.from, asked.term),
			func(s *state) bool { return s.term > asked.term || s.term == asked.term && s.vote == chosen }}
	case j.hasGaps:
		return nil
	case asked.isSnapshot():
		return j.promiseUpTo(now.log.first-1, now.log)
	case asked.isAppend() && reply.consent == yes && asked.index != unknown:
		return j.promiseUpTo(asked.lastSent(), now.log)
	default:
		return nil
	}
}

func (j *judge) promiseUpTo(index int, log logView) *promise {
	if e, shown := log.at(index); shown {
		at := position{index, e.term}
		return &promise{logPart, notSaved[logPart], fmt.Sprint("the entry ", at), func(s *state) bool { return s.log.holds(at) }}
	}
	at := j.committed[index].position
	if at.index == 0 {
		return nil
	}
	return &promise{logPart, installNotSaved, fmt.Sprint("the snapshot that holds ", at), func(s *state) bool { return s.log.holds(at) }}
}

// judgePromise marks an answer that leaves while its promise is in memory, and was not at the last save.
func (j *judge) judgePromise(reply *message) {
	p, given := reply.sender.process, j.promiseOf(reply)
	if given == nil || !given.isIn(p.now()) {
		return
	}
	if p.promises == nil {
		p.promises = map[part]*promise{}
	}
	p.promises[given.about] = given
	saved, hasSaved := p.lastSave()
	if !hasSaved || given.isIn(saved.state) || given.about == logPart && !saved.state.log.known {
		return
	}
	if w := j.unsaved(p, given); w != nil {
		// Code may save a new value first, and put it in its field afterwards. Only a restart can tell.
		w.guess = w.at.At-saved.At <= lingering || w.at.cause != nil && saved.cause == w.at.cause
		j.broken = append(j.broken, w.say("%s answered %s before it had saved %s", p.name, reply.to, given.what))
	}
}

// judgeKeptPromises marks a restart that loses what the server had promised.
func (j *judge) judgeKeptPromises(p *process) {
	old := p.previous
	for _, about := range []part{votePart, logPart} {
		given := old.promises[about]
		if given == nil || about == logPart && j.hasGaps || !given.isIn(old.now()) || given.isIn(p.initial) {
			continue
		}
		w := j.unsaved(old, given)
		if saved, hasSaved := old.lastSave(); w == nil || hasSaved && given.isIn(saved.state) {
			w = j.savedAndLost(p, given.what, about, basePart)
		} else {
			w.say("%s answered before it had saved %s, and lost that in a restart", p.name, given.what)
		}
		j.broken = append(j.broken, w)
	}
}

// unsaved blames the write that a save should have followed. It is nil if the server started with the promise.
func (j *judge) unsaved(p *process, given *promise) *wrongStep {
	for _, t := range slices.Backward(p.transitions) {
		if !given.isIn(t.before) && given.isIn(t.after) {
			return j.wrongWrite(given.unsaved, t, given.about, basePart)
		}
	}
	return nil
}
