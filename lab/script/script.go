// Package script is the one language in which a run is described: a lesson, a
// student's own test, or what a search has found.
//
//	cluster 3
//	elect n1
//	propose x
//	crash leader
//
// [Parse] turns such a text into typed steps, and each [Step] prints as the line
// that it came from. Package drive plays them. docs/reference/scripts.md is the manual.
package script

import (
	"fmt"
	"slices"
	"strings"
)

// Step is what one line says. The faults among the steps are the lab's moves.
type Step interface {
	// String gives the line.
	String() string
}

// Line is a step in its place.
type Line struct {
	Number int    // 0 if the script was never a text
	Text   string // as it was written, but without any comment, and with single spaces
	Prose  string // the comments before it
	Step   Step   // nil for the prose that ends a script
}

// Script is a parsed script. It can be played any number of times.
type Script struct {
	Setup
	Lines []Line
}

// Of makes a script of steps that are known to fit together.
func Of(steps ...Step) *Script {
	s := new(Script)
	for _, step := range steps {
		if setting, ok := step.(Setting); ok {
			setting.enter(&s.Setup)
		}
		s.Lines = append(s.Lines, Line{Step: step})
	}
	return s
}

// Actions returns the steps that come after the setup.
func (s *Script) Actions() (steps []Step) {
	for _, line := range s.Lines {
		if IsAction(line.Step) {
			steps = append(steps, line.Step)
		}
	}
	return steps
}

// IsAction is false for a [Setting], and for no step at all.
func IsAction(step Step) bool {
	_, isSetting := step.(Setting)
	return step != nil && !isSetting
}

// Without leaves out the actions with these numbers, which count from 0.
func (s *Script) Without(numbers []int) *Script {
	number := -1
	return &Script{s.Setup, slices.DeleteFunc(slices.Clone(s.Lines), func(line Line) bool {
		if !IsAction(line.Step) {
			return false
		}
		number++
		return slices.Contains(numbers, number)
	})}
}

// String gives the steps, with no prose. Each is on the line that it came from, if it came from one.
func (s *Script) String() string {
	var text strings.Builder
	written := 0
	for _, line := range s.Lines {
		if line.Step != nil {
			blank := max(0, line.Number-written-1)
			text.WriteString(strings.Repeat("\n", blank) + line.Step.String() + "\n")
			written += blank + 1
		}
	}
	return text.String()
}

// Annotated gives the script for a person to read: the prose first, and a comment on each step that needs one.
func (s *Script) Annotated(prose string) string {
	var text strings.Builder
	for line := range strings.Lines(prose) {
		text.WriteString(strings.TrimSpace("# "+line) + "\n")
	}
	for _, line := range s.Lines {
		if step, ok := line.Step.(SearchStep); ok {
			fmt.Fprintf(&text, "%-24s # %s\n", step, step.Verb.form().about)
		} else if line.Step != nil {
			fmt.Fprintln(&text, line.Step)
		}
	}
	return text.String()
}

// Error is a fault in a script. Line is 0 if it concerns the whole.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// In puts the name of the script's file, and the line, before the message.
func (e *Error) In(file string) error {
	if e.Line == 0 {
		return fmt.Errorf("%s: %w", file, e)
	}
	return fmt.Errorf("%s:%d: %w", file, e.Line, e)
}

// Errorf is a fault of this line.
func (l Line) Errorf(format string, args ...any) *Error {
	return &Error{l.Number, fmt.Sprintf(format, args...)}
}
