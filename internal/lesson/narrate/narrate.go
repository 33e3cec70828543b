// Package narrate tells a record as text, step by step. It reads nothing but
// the record, so a saved run tells as well as a fresh one.
package narrate

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
)

const (
	width = 78
	// A step of more than maxLines lines is cut down to its two ends.
	maxLines = 16
	indent   = "    "
)

type narrator struct {
	text     strings.Builder
	history  events
	states   states
	verdicts []*record.Check
	begun    bool // a step has; the boots before it are not told
}

// Text returns the narration of r.
func Text(r *record.Record) string {
	n := &narrator{history: newEvents(), states: newStates()}
	n.line(r.Header.Name)
	n.line(strings.Repeat("=", min(width, utf8.RuneCountInString(r.Header.Name))))

	annotator := record.NewAnnotator()
	for _, e := range r.Events {
		annotator.Annotate(&e)
		switch {
		case e.Kind == record.Step:
			n.finishStep()
			n.beginStep(e)
		case isVerdict(e):
			n.verdicts = append(n.verdicts, e.Check)
		default:
			n.history.add(e)
			n.states.add(e)
		}
	}
	n.begun = true // a scenario may name no step at all
	n.finishStep()
	if finding := r.Finding(); finding != nil {
		for _, text := range finding.Lines() {
			n.line(text)
		}
	}
	return strings.TrimRight(n.text.String(), "\n") + "\n"
}

// line is the only way into the text, so nobody's words can steer a terminal.
func (n *narrator) line(text string) {
	n.text.WriteString(fileio.PrintableLine(text))
	n.text.WriteByte('\n')
}

func (n *narrator) blankLine() {
	if !strings.HasSuffix(n.text.String(), "\n\n") {
		n.line("")
	}
}

func (n *narrator) beginStep(e record.Event) {
	n.begun = true
	if e.Prose != "" {
		for paragraph := range strings.SplitSeq(e.Prose, "\n\n") {
			n.blankLine()
			for item := range strings.Lines(paragraph) {
				n.wrap("", "", item)
			}
		}
		n.blankLine()
	}
	if e.Text != "" {
		n.line("> " + e.Text)
	}
}

// finishStep tells what happened in order, the state that it left, and any verdict.
func (n *narrator) finishStep() {
	happened, changed := n.history.take(), n.states.take()
	if !n.begun {
		return
	}
	if len(happened) > maxLines {
		const kept = maxLines/2 - 2
		gap := fmt.Sprintf("… %d more …", len(happened)-2*kept)
		happened = append(append(happened[:kept:kept], gap), happened[len(happened)-kept:]...)
	}
	for _, text := range happened {
		n.line(indent + text)
	}
	for _, text := range changed {
		n.line(indent + "│ " + text)
	}
	for _, check := range n.verdicts {
		n.verdict(check)
	}
	n.verdicts = nil
}

// isVerdict is true of every check but an expectation that holds, which goes without saying.
func isVerdict(e record.Event) bool {
	return e.Kind == record.Checked && (e.Check.Status != record.Pass || e.Check.Rule != record.Expectation)
}

var porcupineVerdicts = map[record.Status]string{
	record.Pass:         "the history is linearizable",
	record.Fail:         "the history is NOT linearizable",
	record.Inconclusive: "it ran out of budget",
}

func (n *narrator) verdict(check *record.Check) {
	shown := *check
	if check.Rule == record.Linearizability {
		shown.Rule, shown.Detail = record.Rule{Name: "Porcupine"}, porcupineVerdicts[check.Status]
		shown.More = append([]record.Remark{{Text: check.Detail}}, check.More...)
	}
	n.blankLine()
	n.wrap(check.Verdict()+"  ", indent, shown.Summary())
	for _, text := range shown.Lines()[1:] {
		n.line(text)
	}
	n.blankLine()
}

func (n *narrator) wrap(first, rest, text string) {
	line, empty := first, true
	for word := range strings.FieldsSeq(text) {
		switch {
		case empty:
		case utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > width:
			n.line(line)
			line = rest
		default:
			line += " "
		}
		line, empty = line+word, false
	}
	n.line(line)
}
