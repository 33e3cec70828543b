package whatif

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/script"
)

// A script may open with a test or a search. That cannot be cut short line by
// line: a test has no lines, and a search repeats and adds to its own. So it is kept whole, and is taken over at a time.

func isTakeOver(line timeline.Line) bool {
	_, is := line.Step.(script.TakeOver)
	return is
}

// takeOver ends the opening at a place, and reports whether the place is in an opening.
func (r *Run) takeOver(s *source, at Place) bool {
	played := r.Timeline.Lines()
	if i := slices.IndexFunc(played, func(line timeline.Line) bool { return line.Number == s.takeOverLine() }); !s.HasOpening() || i >= 0 && played[i].First <= at.Moment {
		return false
	}
	if number := s.takeOverLine(); number > 0 {
		s.rows = s.rows[:number-1]
		s.lines = s.lines[:slices.IndexFunc(s.lines, isTakeOver)]
	}
	next := at.Time + time.Nanosecond
	if i := slices.IndexFunc(r.Moments[at.Moment:], func(m timeline.Moment) bool { return m.At > at.Time }); i >= 0 {
		next = r.Moments[at.Moment+i].At
	}
	step := script.TakeOver{At: roundest(at.Time, next)}
	s.rows = append(s.rows, "take-over "+milliseconds(step.At))
	s.lines = append(s.lines, timeline.NewLine(s.rows[len(s.rows)-1], len(s.rows), step))
	return true
}

// takeOverLine is 0 if there is none.
func (s *source) takeOverLine() int {
	if i := slices.IndexFunc(s.lines, isTakeOver); i >= 0 {
		return s.lines[i].Number
	}
	return 0
}

// Lines returns the lines that were played. An opening that was taken over counts as played once, whole.
func (r *Run) Lines() []timeline.Line {
	played := r.Timeline.Lines()
	s, err := readSource(r.Script)
	if err != nil || !s.HasOpening() {
		return played
	}
	i := slices.IndexFunc(played, func(line timeline.Line) bool { return line.Number == s.takeOverLine() })
	if i < 0 {
		return played
	}
	return append(s.lines[:slices.IndexFunc(s.lines, isTakeOver)], played[i:]...)
}
