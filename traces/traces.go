// Package traces is the lessons, and the means to play them or any other
// script. A script lists what happens to a cluster of real servers and what to
// expect of it; docs/reference/scripts.md describes the language.
package traces

import (
	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lesson/narrate"
	"github.com/raftlab/raftlab/internal/lesson/play"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// MaxScriptBytes is the size of the longest script that [Play] takes.
const MaxScriptBytes = script.MaxBytes

// Play runs a script in virtual time and returns its record, which is the same
// every time. It fails only if the script cannot be read, and then says
// "name:line: why". Whether the run went as the script expects is for
// [Verdict] to say.
//
// Each line that runs gives a [record.Step] with its text, number and prose.
// Prose after the last line gives one more, which has no text.
//
// Play may be called many times, and concurrently, but not inside a
// testing/synctest bubble: it makes its own.
func Play(name string, text []byte) (*record.Record, error) {
	parsed, err := play.Parse(text)
	if err != nil {
		return nil, err.In(fileio.PrintableLine(name))
	}
	return parsed.Play(name), nil
}

// Verdict returns Pass, Fail or Inconclusive for a run. A failure that the
// script set out to show does not count against it.
func Verdict(r *record.Record) record.Status {
	verdict := record.Pass
	for _, e := range r.Events {
		switch {
		case e.Kind != record.Checked || e.Check.Expected:
		case e.Check.Status == record.Fail:
			return record.Fail
		case e.Check.Status == record.Inconclusive:
			verdict = record.Inconclusive
		}
	}
	return verdict
}

// Narrate tells a run as text that is safe for a terminal: each step with its
// prose, what happened, the state that changed, and then the verdicts.
func Narrate(r *record.Record) string { return narrate.Text(r) }
