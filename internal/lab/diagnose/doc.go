// Package diagnose goes from a failure to the student's line behind it.
//
// It reads runs in which package probe has noted every statement and every change
// of state. It goes by values and by what ran, and never by what things are called.
//
//  1. [Calibrate] watches a gentle run, to learn which fields are figure 2's. A field
//     has a meaning only if it follows that quantity all the way.
//  2. [replay] joins the notes of the failing run to its record: who sent each
//     message, and what each goroutine was acting on.
//  3. The step rules, a file for each part of the paper, hold each change of state
//     and each answer to figure 2. The first wrong step that is tied to the failure is the finding.
//  4. Without one, it follows the work that should have been done to where that stops,
//     and the finding is a guess.
//  5. [code.rank] chooses the lines: those that ran for the step, and seldom otherwise.
//
// All of it is inferred, so none of it may change a verdict.
package diagnose

import (
	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// Run is a run that the probes have watched.
type Run struct {
	Failure *record.Check // nil if it passed
	Events  []record.Event
	Steps   []Step
	Sites   []overlay.Site
}

// Step is a probe's step, which came after so many of the record's Events.
type Step struct {
	probe.Step
	Events int
}
