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
	"github.com/raftlab/raftlab/internal/lesson/script"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// Run is a script, and how it went.
type Run struct {
	*timeline.Timeline
	Record *record.Record
	Script string
}

// Play plays a script. Its error is a [script.Error].
func Play(name, text string) (*Run, error) {
	parsed, err := play.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	played := parsed.Play(name)
	return &Run{timeline.New(played), played, text}, nil
}

// Of returns the run of a record, with as much of its script as was played.
func Of(r *record.Record) *Run { return &Run{timeline.New(r), r, scriptOf(r)} }

// replay plays an edit, which moves to version 2 of the language if it needs to.
func (r *Run) replay(edited *source) (*Run, error) {
	next, err := Play(r.Record.Header.Name, edited.String())
	if err != nil && strings.Contains(err.Error(), `needs the line "version 2"`) {
		if edited, err = readSource(edited.String()); err != nil {
			return nil, err
		}
		edited.useVersion2()
		next, err = Play(r.Record.Header.Name, edited.String())
	}
	return next, err
}

// source is a script's text, to be edited with its comments kept. One edit
// that adds or removes a row outdates the lines.
type source struct {
	rows  []string
	lines []timeline.Line // in the order of a run's
}

func readSource(text string) (*source, error) {
	split, err := script.Split([]byte(text))
	if err != nil {
		return nil, err
	}
	if len(split) == 0 {
		return nil, errors.New("there is no script")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	s := &source{rows: strings.Split(strings.TrimRight(text, "\n"), "\n")}
	for _, line := range split {
		s.lines = append(s.lines, timeline.Line{Text: line.Text, Number: line.Number})
	}
	return s, nil
}

func (s *source) String() string { return strings.Join(s.rows, "\n") + "\n" }

// find returns the first line that begins with these words.
func (s *source) find(words ...string) (timeline.Line, bool) {
	for _, line := range s.lines {
		if own := strings.Fields(strings.ToLower(line.Text)); len(own) >= len(words) && slices.Equal(own[:len(words)], words) {
			return line, true
		}
	}
	return timeline.Line{}, false
}

func (s *source) useVersion2() {
	if line, named := s.find("version"); named {
		s.rows[line.Number-1] = "version 2"
	} else {
		s.rows = slices.Insert(s.rows, s.lines[0].Number-1, "version 2")
	}
}
