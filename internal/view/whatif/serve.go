package whatif

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Server answers the requests of a page. Each request brings its script, so
// the server may be replaced at any time.
type Server struct {
	Player Player // nil for the reference
	last   *Run   // most requests are about it
}

type request struct {
	Name   string `json:"name"`
	Script string `json:"script"`
	// With neither a line nor a wait, the script is played as it is.
	Place Place         `json:"place"`
	Line  string        `json:"line"`
	Wait  time.Duration `json:"wait"`
}

type response struct {
	Script string           `json:"script,omitempty"`
	Run    *timeline.Judged `json:"run,omitempty"`
	// Switched is set if the line changed the design, so that the whole run is new.
	Switched bool `json:"switched,omitempty"`
	// Notice tells of the lines that could not stay as they were.
	Notice string `json:"notice,omitempty"`

	Error string `json:"error,omitempty"`
	// ErrorLine is set if the fault is in the script that was sent.
	ErrorLine int `json:"errorLine,omitempty"`
}

// Answer takes a request, and gives its response, both in JSON.
func (s *Server) Answer(asked []byte) []byte {
	answer, err := json.Marshal(s.respond(asked))
	if err != nil {
		return fmt.Appendf(nil, `{"error":%q}`, err.Error())
	}
	return answer
}

// Play plays a script as it is, unless that is the one which it played last.
func (s *Server) Play(name, text string) (*Run, error) {
	if s.last != nil && s.last.Script == text && s.last.Record.Header.Name == name {
		return s.last, nil
	}
	run, err := s.Player.Play(name, text)
	if err == nil {
		s.last = run
	}
	return run, err
}

func (s *Server) respond(asked []byte) response {
	var q request
	var run *Run
	err := json.Unmarshal(asked, &q)
	if err == nil {
		run, err = s.Play(q.Name, q.Script)
	}
	if fault, ok := errors.AsType[*script.Error](err); ok {
		return response{Error: fileio.PrintableLine(fault.Message), ErrorLine: fault.Line}
	}
	var notice string
	switch {
	case err != nil:
	case IsSwitch(q.Line):
		run, notice, err = run.Switch(q.Line)
	case q.Line != "":
		if run, err = run.Do(q.Place, q.Line); err == nil {
			err = run.whySkipped()
		}
	case q.Wait > 0:
		run, err = run.Wait(q.Place, q.Wait)
	}
	if err != nil {
		return response{Error: fileio.PrintableLine(err.Error())}
	}
	s.last = run
	judged := timeline.Judged{Timeline: run.Timeline, History: run.Judge(run.Record)}
	return response{Script: run.Script, Run: &judged, Switched: IsSwitch(q.Line), Notice: notice}
}

// whySkipped says why the last line did nothing, as some lines do on someone's own code.
func (r *Run) whySkipped() error {
	lines := r.Lines()
	for _, e := range r.Record.Events {
		if e.Kind == record.Checked && e.Check.Rule == record.SkippedLine && e.Check.Line == lines[len(lines)-1].Number {
			return fmt.Errorf("%q would be skipped: %s", lines[len(lines)-1].Text, e.Check.Detail)
		}
	}
	return nil
}
