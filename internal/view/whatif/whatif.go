// Package whatif makes a new run out of an old one: it goes on differently from
// some moment, or has a flaw or an option switched. The stepper and the
// playground both ask here.
//
// A new run is the script, edited and played again from the top. Runs repeat
// exactly, so the past comes out the same.
package whatif

import (
	"errors"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lesson/play"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Run is a script, and how it went.
type Run struct {
	*timeline.Timeline
	Record *record.Record
	Script string
	player Player // nil for the reference
}

// Player plays a script on someone's own code. A fault in the script is a [script.Error].
type Player func(name, text string) (*Run, error)

// Play plays a script, as do the runs that are made from this one. With no player it is [Play].
func (p Player) Play(name, text string) (*Run, error) {
	if p == nil {
		return Play(name, text)
	}
	run, err := p(name, text)
	if err == nil {
		run.player = p
	}
	return run, err
}

// Play plays a script on the reference. Its error is a [script.Error].
func Play(name, text string) (*Run, error) {
	parsed, err := play.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	played := parsed.Play(name)
	return &Run{Timeline: timeline.New(played), Record: played, Script: text}, nil
}

// Of returns the run of a record, with as much of its script as was played.
func Of(r *record.Record) *Run {
	return &Run{Timeline: timeline.New(r), Record: r, Script: scriptOf(r)}
}

func (r *Run) replay(edited *source) (*Run, error) {
	return r.player.Play(r.Record.Header.Name, edited.String())
}

// source is a script's text, to be edited with its comments kept. One edit
// that adds or removes a row outdates the lines.
type source struct {
	script.Setup
	rows  []string
	lines []timeline.Line // in the order of a run's
}

func readSource(text string) (*source, error) {
	if text == "" {
		return nil, errors.New("there is no script")
	}
	parsed, err := script.Parse(text)
	if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	s := &source{Setup: parsed.Setup, rows: strings.Split(strings.TrimRight(text, "\n"), "\n")}
	for _, line := range parsed.Lines {
		s.lines = append(s.lines, timeline.NewLine(line.Text, line.Number, line.Step))
	}
	return s, nil
}

func (s *source) String() string { return strings.Join(s.rows, "\n") + "\n" }

func (s *source) has(kind timeline.LineKind) bool {
	return slices.ContainsFunc(s.lines, func(line timeline.Line) bool { return line.Kind == kind })
}
