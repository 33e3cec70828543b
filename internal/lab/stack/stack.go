// Package stack finds the student's lines in the stack traces that Go prints.
package stack

import (
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/lazy"
	"github.com/raftlab/raftlab/lab/record"
)

// Code says which source files are the student's, by the paths that they have
// in a program built with -trimpath.
type Code struct {
	// Root is the student's module path.
	Root string `json:"root"`
	// Framework is the folders ("labrpc/") and files ("raft/persister.go")
	// under Root that are not the student's work.
	Framework []string `json:"framework,omitempty"`
}

// Path returns file's path inside the student's module, if it is their work.
func (c Code) Path(file string) (string, bool) {
	rest, ok := strings.CutPrefix(file, c.Root)
	if !ok || c.Root == "" || !strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "@") {
		return "", false
	}
	_, path, _ := strings.Cut(rest, "/") // skips "@version"
	return path, !slices.ContainsFunc(c.Framework, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// Frame is one call in a trace.
type Frame struct {
	Function string
	File     string
	Line     int
}

// Trace is a heading, such as "goroutine 7 [chan send]:", and the calls under
// it, innermost first.
type Trace struct {
	Heading string
	Frames  []Frame
}

var (
	goroutineHeading = lazy.Regexp(`^goroutine (\d+) .*?\[([^,\](]*)`)
	location         = lazy.Regexp(`^\s+(\S.*\.(?:go|s)):(\d+)(?: |$)`)
)

// Goroutine returns the id and the state, such as "chan send", in t's heading.
func (t Trace) Goroutine() (id uint64, state string) {
	if match := goroutineHeading().FindStringSubmatch(t.Heading); match != nil {
		id, _ = strconv.ParseUint(match[1], 10, 64)
		state = strings.TrimSpace(match[2])
	}
	// The overlay preempts a loop by putting it to sleep.
	if slices.ContainsFunc(t.Frames, func(f Frame) bool { return f.Function == "runtime.(*SimLoops).Turn" }) {
		state = "spinning"
	}
	return id, state
}

// Students returns the calls of t that are the student's work, innermost first.
func (c Code) Students(t Trace) []record.Place {
	var calls []record.Place
	for _, frame := range t.Frames {
		if path, ok := c.Path(frame.File); ok {
			_, function, _ := strings.Cut(frame.Function[strings.LastIndex(frame.Function, "/")+1:], ".") // without its package
			calls = append(calls, record.Place{File: path, Line: frame.Line, Function: function})
		}
	}
	return calls
}

// Callers returns the student's calls among some that [runtime.Callers] gave.
func (c Code) Callers(pcs []uintptr) []record.Place {
	var t Trace
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		t.Frames = append(t.Frames, Frame{frame.Function, frame.File, frame.Line})
	}
	return c.Students(t)
}

// Recursion returns the call that fills a stack, if one does. Go prints only a
// hundred calls of a stack, so its true depth is not known.
func Recursion(calls []record.Place) (record.Place, bool) {
	const endless = 8
	times := map[record.Place]int{}
	for _, call := range calls {
		if times[call]++; times[call] == endless {
			return call, true
		}
	}
	return record.Place{}, false
}

// Parse reads the traces in a panic, a race report or a dump of goroutines.
func Parse(text string) []Trace {
	var traces []Trace
	previous := ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if match := location().FindStringSubmatch(line); match != nil && len(traces) > 0 {
			number, _ := strconv.Atoi(match[2])
			last := &traces[len(traces)-1]
			last.Frames = append(last.Frames, Frame{functionName(previous), match[1], number})
		} else if strings.HasSuffix(line, ":") && !strings.HasPrefix(line, " ") {
			traces = append(traces, Trace{Heading: line})
		}
		previous = line
	}
	return traces
}

func functionName(line string) string {
	line = strings.TrimSpace(line)
	if creator, ok := strings.CutPrefix(line, "created by "); ok {
		name, _, _ := strings.Cut(creator, " in goroutine")
		return name
	}
	return line[:max(0, strings.LastIndex(line, "("))]
}

// Dump returns the traces of this process's goroutines, as many as fit 16 MiB.
func Dump() []Trace {
	buffer := make([]byte, 16<<20)
	return Parse(string(buffer[:runtime.Stack(buffer, true)]))
}
