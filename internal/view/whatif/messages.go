package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// A line such as "lose 60" names a message by its number. On another design
// that number belongs to another message, or to none.

// withMessagesOf edits each such line, so that it is about the same message as in
// the old run: one of the same kind, on the same link. The notices tell of the
// lines for which this run has no such message.
func (r *Run) withMessagesOf(old *Run) (_ *Run, notices []string, err error) {
	meant := old.numberedLines()
	for i := range meant {
		// The lines before it have been edited, and some may have lost their numbers.
		lines := r.numberedLines()
		if i-len(notices) >= len(lines) {
			break // the run stops before it
		}
		line := lines[i-len(notices)]
		row, found := line.about(meant[i])
		if !found {
			notices = append(notices, fmt.Sprintf("On this design line %d has no such message to act on, so %q has become %q.", line.Number, line.Text, row))
		}
		if row == line.Step.String() {
			continue
		}
		s, err := readSource(r.Script)
		if err != nil {
			return nil, nil, err
		}
		s.rows[line.Number-1] = row
		if r, err = r.replay(s); err != nil {
			return nil, nil, err
		}
	}
	return r, notices, nil
}

// route is what stays the same of a message from one design to another.
type route struct {
	kind     record.MessageKind
	from, to string
}

// numberedLine is a line that names messages by their numbers.
type numberedLine struct {
	timeline.Line
	inNetwork map[route][]int // the numbers of the messages that were held or on their way when it began
}

func (r *Run) numberedLines() (lines []numberedLine) {
	kinds := map[int]record.MessageKind{}
	for _, e := range r.Record.Events {
		if e.Kind == record.Sent || e.Kind == record.Duplicated {
			kinds[e.Message.ID] = e.Message.Kind
		}
	}
	for _, line := range r.Lines() {
		if numbersIn(line.Step) == nil {
			continue
		}
		inNetwork := map[route][]int{}
		for _, m := range r.Messages {
			if m.Sent < line.First && (m.Ended == timeline.None || m.Ended > line.First) {
				on := route{kinds[m.ID], r.Lanes[m.From].Name, r.Lanes[m.To].Name}
				inNetwork[on] = append(inNetwork[on], m.ID)
			}
		}
		lines = append(lines, numberedLine{line, inNetwork})
	}
	return lines
}

// about rewrites the line to be about the messages of an old one. If one is not in the network,
// the line waits for the next of its kind. A delivery cannot wait, so it becomes a comment.
func (l numberedLine) about(old numberedLine) (row string, found bool) {
	numbers := numbersIn(old.Step)
	for i, number := range numbers {
		for on, others := range old.inNetwork {
			switch place := slices.Index(others, number); {
			case place < 0:
			case place < len(l.inNetwork[on]):
				numbers[i] = l.inNetwork[on][place]
			default:
				return l.waitingFor(on), false
			}
		}
	}
	return withNumbers(l.Step, numbers).String(), true
}

func (l numberedLine) waitingFor(on route) string {
	divert, diverts := script.Unwrapped(l.Step).(fault.Divert)
	if !diverts {
		return "# " + l.Text
	}
	verb, _, _ := strings.Cut(divert.String(), " ")
	return fmt.Sprintf("%s next %s from %s to %s", verb, cmp.Or(on.kind, "message"), on.from, on.to)
}

func numbersIn(step script.Step) []int {
	switch step := script.Unwrapped(step).(type) {
	case fault.Divert:
		return []int{step.ID}
	case fault.Deliver:
		return slices.Clone(step.IDs)
	}
	return nil
}

func withNumbers(step script.Step, numbers []int) script.Step {
	switch step := step.(type) {
	case script.Repeat:
		step.Step = withNumbers(step.Step, numbers)
		return step
	case script.Interrupt:
		step.Step = withNumbers(step.Step, numbers)
		return step
	case fault.Divert:
		step.ID = numbers[0]
		return step
	case fault.Deliver:
		step.IDs = numbers
		return step
	}
	return step
}
