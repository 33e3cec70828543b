package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// This file is for a write that did not take effect exactly once.

// ranAgain asks who should have known that a request had run: the clerk, the step that
// first ran it, the snapshot or the transfer that came between, or the step that ran it again.
func (j *judge) ranAgain(r *request, again *storeChange) *wrongStep {
	i := slices.IndexFunc(r.attempts, func(m *message) bool { return m.Fields != r.attempts[0].Fields && m.Method == r.attempts[0].Method })
	if committed := keep(r.slots, j.commits); i > 0 && len(j.groups) == 1 && (len(committed) < 2 || committed[0].command != committed[len(committed)-1].command) {
		m := r.attempts[i]
		between := m.sender.process.stepsBetween(r.attempts[i-1].sender.order, m.sender.order)
		return (&wrongStep{kind: retryDiffers, at: m.sender, blame: func() []suspects {
			return []suspects{j.served(between), j.inService(j.stack(m.sender.Stack)), j.served(again.around(), j.replicated()...)}
		}}).say("%s sent %v again as another request", r.Client, r.Input).note("At first: %s", r.attempts[0].Fields).note("Then: %s", m.Fields)
	}
	firstRun := r.runs[0]
	noted := j.notedWith(firstRun)
	checking := func() suspects { return j.served(again.around(), noted...) }
	w := (&wrongStep{kind: runsTwice, at: again.step, blame: func() []suspects {
		calls := j.inService(j.deciding(again.step))
		return []suspects{keep(checking(), func(site int) bool { return uses(j.sites[site], noted...) }), slices.Concat(calls, checking()), calls}
	}}).say("%s ran %v again", again.Node, r)
	ranHere := slices.ContainsFunc(r.runs, func(run *storeChange) bool { return run.process == again.process && run.order < again.order })
	arrival := latest(j.written[r.Input.Key], func(c *storeChange) bool {
		return c.process == again.process && c.ran == nil && c.order < again.order && c.order > firstRun.order
	})
	switch {
	case j.groupOf(firstRun.Node) != j.groupOf(again.Node) && arrival != nil:
		w.kind, w.guess, w.blame = tableNotSent, true, func() []suspects {
			return []suspects{j.served(arrival.around(), noted...), j.served(j.transfers(j.groupOf(again.Node), again.order), noted...), checking()}
		}
		w.note("%s had run it before the shard moved.", firstRun.Node)
	case !ranHere && arrival != nil && len(noted) > 0:
		w.kind, w.blame = leftOut, func() []suspects {
			return []suspects{j.served(j.restoring(arrival), noted...), j.served(j.snapshotting(), noted...), checking()}
		}
		w.note("It had the first run's effect from a snapshot, at %s.", record.Clock(arrival.At))
	}
	return w
}

// notedWith names the service's other fields that changed as a request ran, such as its table of requests.
func (j *judge) notedWith(run *storeChange) (names []string) {
	for _, s := range run.around() {
		for _, c := range s.Changes {
			if _, isStored := j.keyIn(c.Path); j.stateMachine()[c.Path] && !isStored && j.symbol(c.Path) != j.symbol(run.path) {
				names = append(names, j.symbol(c.Path))
			}
		}
	}
	return names
}

// neverRan is for a write that was answered, and changed no store.
func (j *judge) neverRan(r *request) *wrongStep {
	answered := r.answeredAttempt()
	w := factsAt(neverRuns, answered.reply.sender).say("%s answered %v, and no server was seen to run it", answered.to, r)
	if twin := j.twinOf(r); twin != nil {
		w.guess, w.blame = false, func() []suspects { return []suspects{j.served(j.clerkSteps(r)), j.served(j.clerkStart(r.Client))} }
		w.note("Apart from its texts, it is the same as %v: %s", twin, shorten(answered.Fields, 140))
	} else if j.lacksEntry(r) {
		w.kind, w.blame = answeredEarly, func() []suspects {
			return []suspects{j.served(answered.steps), j.served(j.clerkSteps(r)), j.served(j.applying(answered))}
		}
		w.say("%s answered %v, although no entry for it had committed", answered.to, r)
	}
	return w
}

// twinOf returns an earlier write whose message has all the same numbers, so that a server cannot tell the two apart.
func (j *judge) twinOf(r *request) *request {
	numbersOf := func(m *message) (all []string) {
		scalars(*m.Body, "", func(_, text string) {
			if numberIn(text) != unknown && text != r.Input.Key {
				all = append(all, text)
			}
		})
		return all
	}
	own := numbersOf(r.answeredAttempt())
	return latest(j.requests, func(other *request) bool {
		return len(own) > 1 && other.Call < r.Call && other.Input.Value != "" && len(other.runs) > 0 &&
			slices.ContainsFunc(j.messages, func(m *message) bool {
				return m.isCall() && m.from == other.Client && other.isOpenAfter(m.sent.Seq) && slices.Equal(numbersOf(m), own)
			})
	})
}
