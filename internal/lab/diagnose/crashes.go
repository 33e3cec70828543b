package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// whereItDied explains a panic, an exit or a loop by the goroutine that ran last.
// The line that dies is often only the first to meet a bad value, so it also asks where that came from.
func (j *judge) whereItDied() *wrongStep {
	last := latest(j.steps, func(s *step) bool { return s.Last != 0 })
	if last == nil {
		return nil
	}
	var frames []probe.Frame
	for _, place := range j.failure.Places() {
		frames = append(frames, probe.Frame{File: place.File, Line: place.Line})
	}
	p, cause := last.process, last.cause
	w := &wrongStep{kind: died, at: last, blame: func() []suspects {
		calls := append(j.stack(frames), last.Last)
		if earlier := j.wrongStepBehind(last); earlier != nil {
			return slices.Insert(earlier.blame(), 0, calls)
		}
		if m := cause; m != nil && m.request.isCall() && !j.isMember(p.name) { // a clerk gives up on what a server has told it
			return []suspects{calls, j.served(j.applying(m.request), j.replicated()...), j.served(m.request.steps)}
		}
		if old := p.previous; p.started == nil && old != nil && old.initial != nil { // it has read what its last life saved
			if saved, hasSaved := old.lastSave(); hasSaved {
				return []suspects{calls, j.stack(saved.Stack), j.rank([]*step{saved.step})}
			}
		}
		return []suspects{calls, j.sourcesOf(last, calls), slices.Concat(j.besides(first(calls), calls), j.sameLayer(calls[0], j.rank(last.before())))}
	}}
	if p.initial != nil {
		w.after = p.now()
	}
	if earlier := j.wrongStepBehind(last); earlier != nil {
		w.note("Before that, %s.", earlier.summary)
	}
	switch {
	case p.started == nil && j.isMember(p.name):
		return w.say("%s was starting", p.name)
	case cause != nil:
		return w.say("%s was acting on %s from %s", p.name, cause.Label(), cause.from)
	case !j.isMember(p.name):
		return w.say("it happened in the code of %s, which is a client", p.name)
	default:
		return w.say("%s was in a goroutine that no message had started", p.name)
	}
}

// wrongStepBehind returns the first step against a rule by the server that died, or by the one whose message it was acting on.
func (j *judge) wrongStepBehind(last *step) *wrongStep {
	isNear := func(w *wrongStep) bool {
		return w.at.Node == last.Node || last.cause != nil && w.at.Node == last.cause.from
	}
	if w := j.firstUnsafe(isNear); w != nil {
		return w
	}
	return latest(j.hindering, func(w *wrongStep) bool { return isNear(w) && w.at.At > j.since })
}

// sourcesOf returns where the values came from that the last call may have read, the latest read first:
// the last write to each field that it uses or else the server's start, and the making of the message.
func (j *judge) sourcesOf(last *step, calls suspects) (sources suspects) {
	p, led := last.process, last.before()
	var read []string
	for _, call := range calls {
		for site := call; site >= j.function[call] && site > 0; site-- {
			if !j.sites[site].Prints && slices.ContainsFunc(led, func(s *step) bool { return slices.Contains(s.Ran, site) }) {
				read = append(read, j.sites[site].Uses...)
			}
		}
	}
	for i, name := range read {
		touches := func(s *step) bool {
			return slices.ContainsFunc(s.Changes, func(c probe.Change) bool { return j.symbol(c.Path) == name })
		}
		if slices.Index(read, name) < i {
			continue
		}
		if s := latest(p.steps, touches); s != nil && s.Kind == probe.Wrote {
			sources = append(sources, first(j.stack(s.Stack))...)
		} else if s != nil {
			sources = append(sources, first(j.sameLayer(calls[0], j.rank(p.boot, name)))...)
		}
	}
	if m := last.cause; m != nil && last.Goroutine != m.sender.Goroutine {
		sources = slices.Insert(sources, min(1, len(sources)), first(j.rank(m.sender.leadingTo(), read...))...)
	}
	return append(sources, j.sameLayer(calls[max(0, len(calls)-2)], j.rank(slices.Concat(p.boot, led)))...)
}

func (j *judge) sameLayer(as int, all suspects) suspects {
	return keep(all, func(site int) bool { return j.isServices(site) == j.isServices(as) })
}

func first(all suspects) suspects { return all[:min(1, len(all))] }
