package suite

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// The ways in which a worker can die.
var (
	panicked    = lab.Rule{Name: "Panic"}
	exited      = lab.Rule{Name: "Early Exit"}
	hung        = lab.Rule{Name: "Hang"}
	outOfMemory = lab.Rule{Name: "Memory Limit"}
	dataRace    = lab.Rule{Name: "Data Race"}
)

// maxFrames is how many of the student's calls a panic shows.
const maxFrames = 3

var (
	deathLine  = regexp.MustCompile(`(?m)(?:^panic|fatal error): (.{0,300})`)
	exitLine   = regexp.MustCompile(`(?m)^raftlab: exit after: (.*)`) // written by the overlay
	raceAccess = regexp.MustCompile(`(?i)^(?:previous )?((?:atomic )?(?:read|write)) at `)
)

// diagnoseDeath says why a worker gave no verdict.
func diagnoseDeath(stderr, lastPrinted string, state *os.ProcessState, timedOut bool, code lab.Code) *record.Check {
	match := deathLine.FindStringSubmatchIndex(stderr)
	switch {
	case timedOut:
		return hung.Broken(nil, "the run did not end, and made little use of the processor; is it waiting for a file, a socket or a signal?")
	case match == nil:
		check := exited.Broken(nil, "the process ended (%v) before the scenario did; was it os.Exit or log.Fatal?", state)
		if exit := exitLine.FindStringSubmatchIndex(stderr); exit != nil {
			check.Detail += studentsCalls(stderr[exit[1]:], code)
			lastPrinted = strings.ToValidUTF8(stderr[exit[2]:exit[3]], "")
		}
		if lastPrinted != "" {
			check.Detail += "\nit last printed: " + lastPrinted
		}
		return check
	}

	message := strings.TrimSuffix(stderr[match[2]:match[3]], " [recovered, repanicked]")
	if message == "stack overflow" {
		for _, trace := range stack.Parse(stderr[match[1]:]) {
			if call, found := stack.Recursion(code.Students(trace)); found {
				return panicked.Broken(nil, "endless recursion: a call leads back to itself until the stack overflows\nat %v", call)
			}
		}
	}
	rule := panicked
	if strings.Contains(message, "out of memory") || strings.Contains(message, "cannot allocate memory") {
		rule = outOfMemory
	}
	return rule.Broken(nil, "%s%s", message, studentsCalls(stderr[match[1]:], code))
}

// studentsCalls gives a line for each of the student's innermost calls, in the first trace that has any.
func studentsCalls(traces string, code lab.Code) (lines string) {
	for _, trace := range stack.Parse(traces) {
		frames := code.Students(trace)
		for _, frame := range frames[:min(len(frames), maxFrames)] {
			lines += fmt.Sprintf("\nat %v", frame)
		}
		if lines != "" {
			break
		}
	}
	return lines
}

// diagnoseRace describes the first race that the student's code had a part in, or is nil.
func diagnoseRace(stderr string, code lab.Code) *record.Check {
	for _, report := range strings.Split(stderr, "WARNING: DATA RACE")[1:] {
		var accesses, callers []string
		labsOwn := true
		for _, trace := range stack.Parse(report) {
			match := raceAccess.FindStringSubmatch(trace.Heading)
			if match == nil || len(accesses) == 2 {
				continue
			}
			place := "in the lab's code, on memory that it was handed"
			if frames := code.Students(trace); len(frames) > 0 {
				place = fmt.Sprintf("at %v", frames[0])
				labsOwn = labsOwn && slices.ContainsFunc(trace.Frames, inWorker)
				if outermost := frames[len(frames)-1]; len(frames) > 1 && outermost.Line != frames[0].Line {
					callers = append(callers, fmt.Sprintf("\nthe %s is reached from %v", strings.ToLower(match[1]), outermost))
				}
			}
			accesses = append(accesses, strings.ToLower(match[1])+" "+place)
		}
		if !labsOwn {
			slices.Sort(callers) // a read comes first, as it is the likelier to lack the lock
			return dataRace.Broken(nil, "two goroutines use the same memory with no lock or channel to order them: %s%s",
				strings.Join(accesses, ", and "), strings.Join(callers, ""))
		}
	}
	return nil
}

// inWorker is true of the hooks that the overlay calls from under the student's code.
func inWorker(frame stack.Frame) bool {
	return strings.Contains(frame.Function, "/lab/worker.captureOutput")
}
