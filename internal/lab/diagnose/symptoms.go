package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// closure matches what Go adds to the name of a function literal.
var closure = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)+$`)

// placesOf returns a failure's places, each in a function that is declared.
func placesOf(failure *record.Check) []record.Place {
	places := failure.Places()
	for i := range places {
		places[i].Function = closure.ReplaceAllString(places[i].Function, "")
	}
	return places
}

// whereItDied explains a panic, an exit or a loop by the goroutine that ran last.
func (j *judge) whereItDied(failure *record.Check) *wrongStep {
	var last *step
	for _, m := range slices.Backward(j.moments) {
		if last = m.step; last != nil && last.Last != 0 {
			break
		}
	}
	if last == nil {
		return nil
	}
	var frames []probe.Frame
	for _, place := range failure.Places() {
		frames = append(frames, probe.Frame{File: place.File, Line: place.Line})
	}
	p, cause := last.process, last.cause
	w := &wrongStep{rule: failure.Name, at: last, blame: func(s *suspects) {
		s.frames(frames, 1.2)
		s.add(last.Last, 0.5)
		// A bad index often comes from a message, or from the last change to what it is an index of.
		if cause != nil && cause.request == nil && cause.Kind != record.Request {
			s.ran(cause.sender.before(), 0.6, aboutEntries)
		}
		if p.initial != nil {
			j.blameLastChange(s, p, frames)
		} else if cause != nil && cause.request != nil { // a clerk gives up on what a server told it
			j.blameAttempt(s, cause.request, 1.3)
		}
	}}
	if p.initial != nil {
		w.after = p.now()
	}
	switch {
	case p.started == nil && j.indexOf(p.name) >= 0:
		return w.say("%s was starting", p.name)
	case cause != nil:
		return w.say("%s was acting on %s from %s", p.name, cause.Label(), cause.from)
	case !j.isMember(p.name):
		return w.say("it happened in the code of %s, which is a client", p.name)
	default:
		return w.say("%s was in a goroutine that no message had started", p.name)
	}
}

// blameLastChange adds the last writes to the fields that the calls of a panic may have read.
func (j *judge) blameLastChange(s *suspects, p *process, frames []probe.Frame) {
	read := ""
	for _, frame := range frames[:min(len(frames), 2)] {
		site := j.code.siteAt(frame)
		for _, other := range j.code.functions[site].sites {
			if j.code.sites[other].Line <= frame.Line {
				read += j.code.sites[other].Source
			}
		}
	}
	weight := 0.8
	for _, part := range []part{nextPart, basePart, commitPart, appliedPart, matchPart} {
		if !j.has(part) || !strings.Contains(read, j.name(part)) {
			continue
		}
		i := len(p.steps) - 1
		for ; i >= 0 && !slices.ContainsFunc(p.steps[i].Changes, func(c probe.Change) bool { return lastName(c.Path) == j.name(part) }); i-- {
		}
		if i >= 0 && p.steps[i].Kind == probe.Started {
			j.blameRestoring(s, p, weight, newTopic(regexp.QuoteMeta(j.name(part))+`|decode|snap`))
		} else if i >= 0 {
			s.stack(p.steps[i], weight)
		}
		weight *= 0.9
	}
}

// overBudget names the code that spends what there is too much of.
func (j *judge) overBudget(failure *record.Check) *wrongStep {
	if failure.Rule == record.LogCompaction {
		return j.notCompacted(failure)
	}
	sent := j.lateMessages(func(m *message) bool {
		return m.request == nil && m.Kind != record.Request && m.sent.At > j.end-time.Second
	})
	if len(sent) == 0 {
		return nil
	}
	last := sent[len(sent)-1]
	return &wrongStep{
		rule: failure.Name, at: last.sender, guess: true, summary: "this code decides when requests are sent, and what they carry",
		blame: func(s *suspects) {
			for _, m := range sent[max(0, len(sent)-10):] {
				s.ranAnywhere(m.sender.before(), 1, aboutSending)
				if m.reply != nil {
					s.ran(m.reply.steps, 0.8, aboutMatch)
				}
			}
			if !slices.ContainsFunc(sent, func(m *message) bool { return len(m.entries) > 0 }) {
				s.ranAnywhere(last.sender.process.boot, 2.5, newTopic(`heartbeat|interval`))
			}
			if failure.Rule == record.Speed {
				s.named(isStart, 1.1)
				j.blameApplier(s, 0.6)
				j.blameAppending(s, 1)
				for _, m := range j.lateMessages(func(m *message) bool { return m.Kind == record.Request && len(m.transitions) > 0 }) {
					s.lastRun(m.steps, 1.3, aboutWaiting)
				}
			}
		},
	}
}

// blameAppending adds the code with which a leader last added an entry.
func (j *judge) blameAppending(s *suspects, weight float64) {
	for _, p := range j.servers(nil) {
		if t := p.lastTransition(func(t *transition) bool { return t.after.role == leader && t.after.log.last() > t.before.log.last() }); t != nil {
			s.stack(j.writesTo(t, unknown, logPart)[0], weight)
		}
	}
}

func (j *judge) notCompacted(failure *record.Check) *wrongStep {
	p := j.servers(failure.Nodes)[0]
	return &wrongStep{
		rule: failure.Name, at: p.steps[len(p.steps)-1], after: p.now(), guess: true,
		summary: fmt.Sprintf("this code decides what %s keeps of its log, and what goes into a snapshot", p.name),
		blame: func(s *suspects) {
			about := newTopic(`snapshot|compact|trim|maxraftstate|raftstatesize`)
			s.ranAnywhere(p.steps[len(p.boot):], 0.7, about)
			s.ranAnywhere(j.stepsIn(p, regexp.MustCompile(`(?i)\.snapshot$`)), 1, about)
			s.named(regexp.MustCompile(`\.Snapshot$`), 0.7)
			if j.hasService && len(j.snapshots) == 0 { // then it is the service that never asks
				s.only = (*function).inService
				s.ranAnywhere(p.steps[len(p.boot):], 2, newTopic(`snapshot|maxraftstate|raftstatesize|limit|commandvalid`))
			}
		},
	}
}

// timerPutOff explains a follower that never stands, while it gets only requests that it refuses.
func (j *judge) timerPutOff(failure *record.Check) *wrongStep {
	p := j.servers(failure.Nodes)[0]
	refused := j.lateMessages(func(m *message) bool { return m.receiver == p && m.request == nil && len(m.steps) > 0 })
	if len(refused) == 0 {
		return nil
	}
	return &wrongStep{
		rule: "timer put off", at: refused[len(refused)-1].steps[0], after: p.now(), guess: true,
		summary: fmt.Sprintf("%s starts no election, and this code ran for the requests that it refused", p.name),
		forbids: "only a heartbeat of the current leader, or a vote that is granted, puts off the election (figure 2)",
		blame: func(s *suspects) {
			s.ranAnywhere(stepsOn(refused), 1, newTopic(`reset|elect|heart|time\.now`))
			s.rare(stepsOn(refused), 0.3)
			for _, write := range stepsOn(refused) {
				if slices.ContainsFunc(write.Changes, func(c probe.Change) bool { return aboutTimers.MatchString(c.Path) }) {
					s.stack(write, 0.6)
				}
			}
		},
	}
}

// stepsIn returns the steps of p that passed through a function with such a name.
func (j *judge) stepsIn(p *process, name *regexp.Regexp) []*step {
	return slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool {
		return !slices.ContainsFunc(s.Ran, func(site int) bool { return name.MatchString(j.code.functions[site].name) })
	})
}
