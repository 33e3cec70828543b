package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
)

const savesFirst = "term, vote and log are on disk before a server answers (figure 2)"

const restores = "a server restarts with the term, the vote and the log that it saved (figure 2)"

const thenRestarted = "Then it restarted from that save."

// judgeRestart compares what a server starts with to what it had.
func (j *judge) judgeRestart(p *process) {
	old, now := p.previous, p.initial
	j.judgeSavedSnapshot(old, thenRestarted)
	if !now.log.known {
		return
	}
	for index := now.log.first; index <= now.log.last(); index++ {
		entry, _ := now.log.at(index)
		if at := (position{index, entry.Term}); j.made[at] != entry.Command {
			j.unsafe = append(j.unsafe, j.notRestored(p, "its log", logPart, basePart))
			return
		}
	}
	var w *wrongStep
	for before, index := old.now().log, 1; index <= before.last(); index++ {
		at := j.committed[index].position
		if entry, shown := before.at(index); shown {
			at = position{index, entry.Term}
		}
		if at.index == 0 || now.log.holds(at) {
			continue
		}
		if w == nil {
			w = j.lostInRestart(old, nil, fmt.Sprint("the entry ", at), func(s *state) bool { return s.log.holds(at) }, logPart, basePart).
				note("Then %s restarted without it.", p.name)
			j.lastLoss = w
		}
		j.losses[loss{p.name, at}] = w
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
		erased := s.SnapshotSum == 0 && (i == 0 || saves[i-1].SnapshotSum != 0)
		// A group that refuses every request takes the same snapshot again and again.
		stale := i > 0 && len(j.groups) == 1 && saves[i-1].SnapshotSum == s.SnapshotSum && saves[i-1].state.log.first < s.state.log.first
		if erased || stale {
			j.unsafe = append(j.unsafe, (&wrongStep{
				rule: "snapshot not saved", forbids: "a log that has been cut is saved together with its snapshot (§7)", at: s.step, after: s.state,
				blame: func(suspects *suspects) {
					suspects.stack(s.step, 0.8)
					if len(s.Stack) > 0 {
						suspects.add(suspects.siteAt(s.Stack[0]), 1)
					}
					suspects.ran(s.before(), 0.7, aboutSnapshots)
				},
			}).say("%s saved a log that starts at index %d, without the snapshot of what comes before", p.name, s.state.log.first).
				note("%s", then))
			return
		}
	}
}

// lostInRestart explains why the server after old lacks something. Either no
// save followed the write, or a save did and the thing did not come back.
func (j *judge) lostInRestart(old *process, promise *step, what string, has func(*state) bool, parts ...part) *wrongStep {
	next := j.successor(old)
	saved, hasSaved := old.lastSave()
	made := old.lastTransition(func(t *transition) bool { return !has(t.before) && has(t.after) })
	if made == nil || hasSaved && has(saved.state) {
		return j.notRestored(next, what, parts...)
	}
	w := j.wrongWrite(made, "not saved", savesFirst, aboutSaving, parts...).say("%s did not save %s", old.name, what)
	if promise != nil && promise.sent.request != nil {
		w.say("%s answered %s with %s, which it had not saved", old.name, promise.sent.to, what)
	}
	w.before = nil
	return w.also(func(s *suspects) { // the save may be any caller's job
		weight := 0.65 // and most of all the outermost's
		for _, frame := range slices.Backward(w.at.Stack) {
			if site := s.siteAt(frame); !s.functions[site].isTrivial() {
				s.add(site, weight)
				weight = 0.45
			}
		}
	}).note("From its disk it got: %s", j.describeDurable(next.initial))
}

func (j *judge) successor(old *process) *process {
	p := j.latest[old.name]
	for p.previous != nil && p.previous != old {
		p = p.previous
	}
	return p
}

func (j *judge) describeDurable(s *state) string {
	durable := *j.schema
	durable.paths = map[part]string{termPart: j.paths[termPart], votePart: j.paths[votePart], logPart: j.paths[logPart]}
	return durable.describe(s)
}

// notRestored cannot tell whether the fault is in writing the bytes or in reading them.
func (j *judge) notRestored(p *process, what string, parts ...part) *wrongStep {
	saved, hasSaved := p.previous.lastSave()
	if hasSaved && !j.readsItsDisk(p) {
		return (&wrongStep{
			rule: "disk not read", forbids: restores, at: p.started, before: saved.state, after: p.initial,
			blame: func(s *suspects) {
				s.only = func(f *function) bool { return !f.inService() }
				s.named(isMake, 1.2)
				s.matching(0.8, func(at overlay.Site) bool { return readsDisk.MatchString(at.Source) })
			},
		}).say("%s restarted without %s, and was not seen to read what it had saved", p.name, what)
	}
	words := "decode|readraftstate|restore"
	for _, part := range parts {
		words += "|" + regexp.QuoteMeta(j.name(part))
	}
	about := newTopic(words + "|encode")
	return (&wrongStep{
		rule: "not restored", forbids: restores,
		at: p.started, before: saved.state, after: p.initial,
		blame: func(s *suspects) {
			s.add(j.overwrittenAtStart(p, parts[0]), 1.2)
			if j.blameRestoring(s, p, 1, about); hasSaved {
				s.stack(saved.step, 0.6)
				s.ran([]*step{saved.step}, 1, about)
			}
		},
	}).say("%s restarted without %s, which it had in memory when it last saved", p.name, what).
		note("Either the save left it out, or the restart did not keep it.")
}

var (
	isMake    = regexp.MustCompile(`^Make$`)
	readsDisk = regexp.MustCompile(`ReadRaftState\(|Decode\(`)
)

func (j *judge) readsItsDisk(p *process) bool {
	return slices.ContainsFunc(p.boot, func(s *step) bool {
		return slices.ContainsFunc(s.Ran, func(site int) bool { return readsDisk.MatchString(j.code.sites[site].Source) })
	})
}

// overwrittenAtStart returns a line outside the decoding that assigns to a part after it, or 0.
func (j *judge) overwrittenAtStart(p *process, lost part) (found int) {
	var decoder *function
	for _, s := range p.boot {
		for _, site := range s.Ran {
			switch at := j.code.sites[site]; {
			case strings.Contains(at.Source, "Decode("):
				decoder, found = j.code.functions[site], 0
			case decoder != nil && decoder != j.code.functions[site] && slices.Contains(at.Assigns, j.name(lost)) && constant.MatchString(at.Source):
				found = site
			case decoder != nil && found == 0 && decoder != j.code.functions[site] && j.passesConstantTo(site, lost):
				found = site
			}
		}
	}
	return found
}

var (
	constant    = regexp.MustCompile(`= (-?\d+|[A-Z]\w*|nil)$`)
	callsSetter = regexp.MustCompile(`(\w+)\((-?\d+|[A-Z]\w*|nil)\)$`)
)

// passesConstantTo is true of a line such as rf.setVotedFor(-1).
func (j *judge) passesConstantTo(site int, p part) bool {
	match := callsSetter.FindStringSubmatch(j.code.sites[site].Source)
	return match != nil && strings.Contains(strings.ToLower(match[1]), strings.ToLower(j.name(p)))
}

// blameRestoring adds the code that read a server's state from its disk.
func (j *judge) blameRestoring(s *suspects, p *process, weight float64, about topic) {
	s.ranAnywhere(p.boot, weight, about)
}

// termLost explains a server that restarted in a lower term than it had answered in.
func (j *judge) termLost(name string) *wrongStep {
	p := j.latest[name]
	if p == nil || p.previous == nil || p.previous.initial == nil || p.initial.term >= p.previous.now().term {
		return nil
	}
	term := p.previous.now().term
	if t := p.previous.lastTransition(func(t *transition) bool { return t.before.term <= p.initial.term && t.after.term > p.initial.term }); t != nil {
		term = t.after.term
	}
	return j.lostInRestart(p.previous, nil, fmt.Sprint("term ", term), func(s *state) bool { return s.term >= term }, termPart).
		note("Then %s restarted in term %d.", name, p.initial.term)
}
