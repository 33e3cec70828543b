package timeline

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// Filter chooses the moments that a view shows.
type Filter struct {
	Level Level // and above
	Lane  int   // or None for all
	// Prints shows what the student's code printed, and nothing else.
	Prints bool
}

// Shows reports whether a moment passes the filter. One that concerns no lane
// in particular, such as a partition, concerns them all.
func (t *Timeline) Shows(f Filter, moment int) bool {
	switch m := &t.Moments[moment]; {
	case f.Prints && m.Kind != record.Log, !f.Prints && m.Level < f.Level:
		return false
	case f.Lane == None || m.Lane == None:
		return true
	case m.Message != None:
		return t.Messages[m.Message].From == f.Lane || t.Messages[m.Message].To == f.Lane
	default:
		return m.Lane == f.Lane
	}
}

// Seek returns the nearest moment in a direction, +1 or -1, that the filter
// shows and that has the mark, if one is given. It may return None.
func (t *Timeline) Seek(f Filter, from, direction int, mark Mark) int {
	for i := from + direction; 0 <= i && i < len(t.Moments); i += direction {
		if t.Shows(f, i) && (mark == "" || t.Moments[i].Mark == mark) {
			return i
		}
	}
	return None
}

// StepAt returns the step that a moment belongs to.
func (t *Timeline) StepAt(moment int) int {
	step, _ := slices.BinarySearchFunc(t.Steps, moment, func(s Step, moment int) int { return cmp.Compare(s.Last, moment) })
	return step
}

// InFlight returns the messages that the filter shows and that are on their way at a moment.
func (t *Timeline) InFlight(f Filter, moment int) []*Message {
	var flying []*Message
	for i := 0; i < len(t.Messages) && t.Messages[i].Sent <= moment; i++ {
		if m := &t.Messages[i]; (m.Ended == None || m.Ended > moment) && t.Shows(f, m.Sent) {
			flying = append(flying, m)
		}
	}
	return flying
}
