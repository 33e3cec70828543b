package suite

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// maxFrames is how many of the student's calls a panic shows.
const maxFrames = 3

// diagnoseDeath says why a worker gave no verdict.
func diagnoseDeath(stderr, lastPrinted string, state *os.ProcessState, timedOut bool, code lab.Code) *record.Check {
	death, _ := stack.ReadDeath(stderr)
	switch {
	case timedOut:
		return record.Hang.Broken(nil, "the run did not end, and made little use of the processor; is it waiting for a file, a socket or a signal?")
	case death.Kind == "":
		check := record.EarlyExit.Broken(nil, "the process ended (%v) before the scenario did; was it os.Exit or log.Fatal?", state)
		check.More, check.Printed = studentsCalls(death.Traces, code), cmp.Or(death.Message, lastPrinted)
		return check
	}

	message := death.Message
	if message == "stack overflow" {
		for _, trace := range death.Traces {
			if call, found := stack.Recursion(code.Students(trace)); found {
				check := record.Panic.Broken(nil, "endless recursion: a call leads back to itself until the stack overflows")
				check.More = []record.Remark{{At: call}}
				return check
			}
		}
	}
	rule := record.Panic
	if strings.Contains(message, "out of memory") || strings.Contains(message, "cannot allocate memory") {
		rule = record.MemoryLimit
	}
	check := rule.Broken(nil, "%s", message)
	check.More = studentsCalls(death.Traces, code)
	return check
}

// studentsCalls gives the student's innermost calls, in the first trace that has any.
func studentsCalls(traces []stack.Trace, code lab.Code) (remarks []record.Remark) {
	for _, trace := range traces {
		calls := code.Students(trace)
		for _, call := range calls[:min(len(calls), maxFrames)] {
			remarks = append(remarks, record.Remark{At: call})
		}
		if remarks != nil {
			break
		}
	}
	return remarks
}

// diagnoseRace describes the first race that the student's code had a part in, or is nil.
func diagnoseRace(stderr string, code lab.Code) *record.Check {
	for _, accesses := range stack.ReadRaces(stderr) {
		race := record.DataRace.Broken(nil, "two goroutines use the same memory, with no lock or channel to order them")
		labsOwn := true
		for _, trace := range accesses {
			access, calls := trace.Heading, code.Students(trace)
			if len(calls) == 0 {
				race.Where = append(race.Where, record.Remark{Text: access + " in the lab's code, on memory that it was handed"})
				continue
			}
			race.Where = append(race.Where, record.Remark{Text: access, At: calls[0]})
			labsOwn = labsOwn && slices.ContainsFunc(trace.Frames, inWorker)
			if outermost := calls[len(calls)-1]; outermost.Line != calls[0].Line {
				race.More = append(race.More, record.Remark{Text: "the " + access + " is reached from the call", At: outermost})
			}
		}
		if !labsOwn {
			// A read comes first, as it is the likelier to lack the lock.
			slices.SortFunc(race.More, func(a, b record.Remark) int { return strings.Compare(a.String(), b.String()) })
			return race
		}
	}
	return nil
}

// inWorker is true of the hooks that the overlay calls from under the student's code.
func inWorker(frame stack.Frame) bool {
	return strings.Contains(frame.Function, "/lab/worker.captureOutput")
}
