package whatif

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Place is where a reader stands: after a moment, and at a time before the next.
type Place struct {
	Moment int           `json:"moment"`
	Time   time.Duration `json:"time"`
}

// Do plays the run up to a place, and then a line in place of the rest. The
// line is the last of the new run. One that cannot happen there is an error.
func (r *Run) Do(at Place, line string) (*Run, error) {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.ContainsAny(line, "\r\n") {
		return nil, errors.New("give one line of script, such as: crash n1")
	}
	past, err := r.upTo(at)
	if err != nil {
		return nil, err
	}
	return r.follow(past, line)
}

// Wait lets time pass from a place, with the election timers running.
func (r *Run) Wait(at Place, duration time.Duration) (*Run, error) {
	past, err := r.upTo(at)
	if err != nil {
		return nil, err
	}
	timersRun := past.Has(script.Timers)
	for _, line := range past.lines {
		if set, isSet := script.Unwrapped(line.Step).(script.SetTimers); isSet {
			timersRun = set.On
		}
	}
	if !timersRun {
		return r.follow(past, "timers on", "wait "+duration.String())
	}
	if last := past.lines[len(past.lines)-1]; last.Number == len(past.rows) {
		if wait, waits := last.Step.(script.Wait); waits {
			duration += wait.For
			past.rows, past.lines = past.rows[:last.Number-1], past.lines[:len(past.lines)-1]
		}
	}
	return r.follow(past, "wait "+duration.String())
}

func (r *Run) follow(past *source, lines ...string) (*Run, error) {
	past.rows = append(past.rows, lines...)
	next, err := r.replay(past)
	if err != nil {
		return nil, err
	}
	played := next.Lines()
	if played[len(played)-1].Number < strings.Count(next.Script, "\n") {
		return nil, errors.New("the run has stopped at a line that failed; step back, or undo, and go on from there")
	}
	if stop := next.impossibleStep(); stop != nil {
		return nil, errors.New(stop.Detail)
	}
	return next, nil
}

// impossibleStep returns the check of the line that could not happen, or nil if every line could.
func (r *Run) impossibleStep() *record.Check {
	for _, e := range r.Record.Events {
		if e.Kind == record.Checked && e.Check.Rule == record.ImpossibleStep {
			return e.Check
		}
	}
	return nil
}

// upTo returns the script that plays the run as far as a place.
func (r *Run) upTo(at Place) (*source, error) {
	s, err := readSource(r.Script)
	if err != nil {
		return nil, err
	}
	played := r.Lines()
	if at.Moment >= 0 && at.Moment < len(r.Moments) && r.takeOver(s, at) {
		return s, nil
	}
	if at.Moment < 0 || at.Moment >= len(r.Moments) || len(played) == 0 || len(played) > len(s.lines) {
		return nil, errors.New("the run has no such place")
	}
	kept := 1 + max(0, lastWhere(played, func(line timeline.Line) bool { return line.First <= at.Moment }))
	last, ends := played[kept-1], r.Moments[len(r.Moments)-1].At
	if kept < len(played) {
		ends = r.Moments[played[kept].First].At
	}
	unbegun := at.Moment == last.First && at.Moment != r.Steps[r.StepAt(at.Moment)].Last && at.Time == r.Moments[last.First].At
	switch {
	case last.Text == "", unbegun && !last.IsSetup(): // the first is the closing prose
		kept--
	case at.Time < ends && !last.IsSetup():
		line := &s.lines[kept-1]
		line.Step, line.Text = r.interrupted(line.Step, last.First, at)
		s.rows[line.Number-1] = line.Text
	}
	for kept < len(s.lines) && s.lines[kept].IsSetup() {
		kept++
	}
	kept = max(kept, 1)
	dropped, isChallenge := s.lines[kept:], s.has(timeline.GoalLine)
	s.rows, s.lines = s.rows[:s.lines[kept-1].Number], s.lines[:kept]
	if isChallenge {
		s.rows = append(s.rows, goalsAmong(dropped, s.lines)...)
	} else if !slices.Contains(s.rows, "# "+timeline.WhatIfProse) && r.proseAfter(kept) {
		s.rows = append(s.rows, "", "# "+timeline.WhatIfProse)
	}
	return s, nil
}

// proseAfter reports whether prose is lost with the lines after the first so
// many. If none is, they were the reader's own.
func (r *Run) proseAfter(kept int) bool {
	played := r.Lines()
	return kept < len(played) && slices.ContainsFunc(r.Steps[r.StepAt(played[kept].First):], func(step timeline.Step) bool { return !step.Continues })
}

func lastWhere(lines []timeline.Line, test func(timeline.Line) bool) int {
	for i, line := range slices.Backward(lines) {
		if test(line) {
			return i
		}
	}
	return -1
}

// interrupted rewrites a step, which began at a moment, so that it ends at a place in its middle.
// The line that it gives has its times in milliseconds.
func (r *Run) interrupted(step script.Step, first int, at Place) (short script.Step, line string) {
	if earlier, isInterrupt := step.(script.Interrupt); isInterrupt {
		step = earlier.Step
	}
	line = step.String()
	began, next := r.Moments[first].At, r.Moments[len(r.Moments)-1].At
	if i := slices.IndexFunc(r.Moments[at.Moment:], func(m timeline.Moment) bool { return m.At > at.Time }); i >= 0 {
		next = r.Moments[at.Moment+i].At
	}
	after := roundest(max(0, at.Time-began), next-began)

	if wait, waits := step.(script.Wait); waits && after < wait.For {
		moving := slices.ContainsFunc(r.Messages, func(m timeline.Message) bool {
			return m.Held == 0 && r.Moments[m.Sent].At <= at.Time && (m.Ended == timeline.None || r.Moments[m.Ended].At > at.Time)
		})
		if !moving && after >= time.Millisecond && r.player == nil { // on other code, heartbeats follow a whole wait
			return script.Wait{For: after}, "wait " + milliseconds(after)
		}
		wait.For = after.Truncate(time.Millisecond) + time.Millisecond
		step, line = wait, "wait "+milliseconds(wait.For)
	}
	return script.Interrupt{After: after, Step: step}, fmt.Sprintf("interrupt %s %s", milliseconds(after), line)
}

// roundest returns the time with the fewest digits that is from or soon after, and before limit.
func roundest(from, limit time.Duration) time.Duration {
	for unit := time.Millisecond; unit > 1; unit /= 10 {
		if rounded := (from + unit - 1).Truncate(unit); rounded < limit && (unit < time.Millisecond || limit-from > 2*unit || rounded == from) {
			return rounded
		}
	}
	return from
}

func milliseconds(d time.Duration) string {
	return strconv.FormatFloat(float64(d)/float64(time.Millisecond), 'f', -1, 64) + "ms"
}
