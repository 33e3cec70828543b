// Package diagnose goes from a failure to the student's line behind it.
//
// It reads the second run of the failure, in which package probe has noted every
// statement and every change of state. It works in four steps:
//
//  1. [replay] joins those notes to the record: who sent each message, and what
//     each goroutine was acting on.
//  2. [inferSchema] tells which of the student's fields are figure 2's.
//  3. The step rules, a file for each part of the paper, hold each change of that
//     state and each answer to figure 2.
//  4. The first wrong step of a kind that leads to this failure is the finding.
//     Without one, it is the symptom's place or a guess, and is called so.
//
// All of it is inferred, so none of it may change a verdict.
package diagnose

import "github.com/raftlab/raftlab/internal/lab/probe"

// Step is a probe's step, which came after so many of the record's Events.
type Step struct {
	probe.Step
	Events int
}
