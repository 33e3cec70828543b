package gotest

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/stack"
)

// What Go, and the overlay, write to standard error as a process ends.
const (
	timeoutMark = "panic: test timed out"
	stoppedMark = "raftlab: stopped: "
)

// after returns the rest of the line that begins with a mark on standard error, and all that follows it.
func (e *ending) after(mark string) (line, rest string, found bool) {
	_, rest, found = strings.Cut("\n"+e.stderr.kept.String(), "\n"+mark)
	line, rest, _ = strings.Cut(rest, "\n")
	return line, rest, found
}

// need names what the test asked for and could not have, if anything.
func (e *ending) need() string {
	need, _, _ := e.after(overlay.Needs)
	return need
}

// judge says how a run ended. A race comes first, as it may cause any other failure.
func (s *Session) judge(e *ending) Run {
	run := Run{Status: Passed, Simulated: e.simulated.Seconds(), CPU: e.cpu.Seconds()}
	if e.status == 0 {
		if slices.ContainsFunc(e.said, func(line string) bool { return strings.HasPrefix(line, "--- SKIP") }) &&
			!slices.ContainsFunc(e.said, func(line string) bool { return strings.HasPrefix(line, "--- PASS") }) {
			run.Status = Skipped
		}
		return run
	}
	run.Status, run.Last = Failed, e.last
	if races := stack.ReadRaces(e.stderr.kept.String()); races != nil {
		run.Message = "a data race"
		for _, access := range races[0] {
			run.Place = cmp.Or(run.Place, s.placeOf(access))
			run.Stack = append(run.Stack, access.Heading+" at "+s.placeOf(access))
		}
	} else if len(e.complaints) > 0 {
		run.Place, run.Message, _ = strings.Cut(e.complaints[0], ": ")
	} else if e.fatal != "" {
		message, more, _ := strings.Cut(strings.TrimSpace(e.fatal), "\n")
		run.Message = message
		for line := range strings.Lines(more) { // which are mostly the calls that led there
			run.Stack = append(run.Stack, strings.TrimSpace(line))
			run.Place = run.Stack[0]
		}
	} else if _, traces, found := e.after(timeoutMark); found {
		run.Message, run.Simulated = fmt.Sprintf("it has not finished after %v of virtual time", s.Timeout), s.Timeout.Seconds()
		run.Place, run.Stack = s.crowd(traces)
	} else if why, traces, found := e.after(stoppedMark); found {
		run.Message = why
		run.Place, run.Stack = s.crowd(traces)
	} else {
		s.judgeDeath(e, &run)
	}
	return run
}

func (s *Session) judgeDeath(e *ending, run *Run) {
	death, found := stack.ReadDeath(e.stderr.kept.String())
	for _, trace := range death.Traces {
		if run.Stack = s.ownCalls(trace); run.Stack != nil {
			break
		}
	}
	switch {
	case !found:
		run.Message = fmt.Sprint("it exits with status ", e.status)
	case death.Kind != "":
		run.Message = death.Kind + ": " + death.Message
	case run.Stack == nil || slices.Contains(e.said, "FAIL"):
		run.Message, run.Stack = "it fails, and gives no message", nil
	default:
		run.Message = "it exits after printing: " + death.Message
	}
	if run.Stack != nil {
		run.Place = run.Stack[0]
	}
}

// ownCalls lists the calls in the user's packages, innermost first.
func (s *Session) ownCalls(trace stack.Trace) (calls []string) {
	const most = 10
	for _, frame := range trace.Frames {
		if dir := s.own[path.Dir(frame.File)]; dir != "" && len(calls) < most {
			_, function, _ := strings.Cut(path.Base(frame.Function), ".")
			calls = append(calls, fmt.Sprintf("%s:%d in %s", s.shown(filepath.Join(dir, path.Base(frame.File))), frame.Line, function))
		}
	}
	return calls
}

func (s *Session) placeOf(trace stack.Trace) string {
	if calls := s.ownCalls(trace); calls != nil {
		return calls[0]
	}
	return ""
}

// crowd says where the test's own goroutine stands, and counts the goroutines at each place.
func (s *Session) crowd(traces string) (place string, lines []string) {
	counts := map[string]int{}
	for _, trace := range stack.Parse(traces) {
		_, state := trace.Goroutine()
		if at := s.placeOf(trace); at != "" {
			counts[fmt.Sprintf("[%s] %s", state, at)]++
			if slices.ContainsFunc(trace.Frames, func(f stack.Frame) bool { return f.Function == "testing.tRunner" }) {
				place = at
			}
		}
	}
	for _, where := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprintf("%4d × %s", counts[where], where))
	}
	return place, lines
}
