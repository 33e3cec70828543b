package play

import (
	"fmt"

	"github.com/raftlab/raftlab/internal/lesson/script"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// maxPortable bounds the steps' text, which must fit on a worker's command line.
const maxPortable = 24 << 10

// Portable returns the steps and the seed for playing the script on someone's own code.
func (s *Script) Portable() (lines []scenario.Line, seed uint64, err *script.Error) {
	size := 0
	for _, step := range s.steps {
		if size += len(step.line.Text) + 16; size > maxPortable {
			return nil, 0, &script.Error{Line: step.line.Number, Message: fmt.Sprintf("on someone's own code, a script's steps may be %d KiB long", maxPortable>>10)}
		}
		if step.line.Text != "" {
			lines = append(lines, scenario.Line{Number: step.line.Number, Text: step.line.Text})
		}
	}
	return lines, s.seed, nil
}

// Annotate puts the script's prose into the record of such a run, and marks the
// requests for votes that were lost to steer an election, so that they are not narrated.
func (s *Script) Annotate(run *record.Record) {
	prose := map[int]string{}
	for _, step := range s.steps {
		prose[step.line.Number] = step.line.Prose
	}
	for i, e := range run.Events {
		if e.Kind == record.Step {
			run.Events[i].Prose = prose[e.Line]
		} else if e.Kind == record.Lost && e.Text == "dropped" && e.Message.Kind == record.VoteRequest {
			run.Events[i].Text = "not allowed to stand"
		}
	}
}
