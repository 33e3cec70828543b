package gotest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
)

// DefaultTimeout is that of go test.
const DefaultTimeout = 10 * time.Minute

// Status is how a run ended.
type Status string

// The statuses.
const (
	Passed  Status = "pass"
	Failed  Status = "fail"
	Skipped Status = "skip"
)

// Run is one test on one seed.
type Run struct {
	Package   string  `json:"package"`
	Test      string  `json:"test"`
	Seed      uint64  `json:"seed"`
	Status    Status  `json:"status"`
	Simulated float64 `json:"simulated_seconds"`
	CPU       float64 `json:"cpu_seconds"`

	Message string `json:"message,omitempty"`
	// Place is the line that gave the message, or at which the test died or hung.
	Place string   `json:"place,omitempty"`
	Stack []string `json:"stack,omitempty"`
	// Last is the last lines that a failed run printed.
	Last []string `json:"last,omitempty"`
}

// Failure is the runs of one test that failed at one place. Their messages mostly differ in numbers alone.
type Failure struct {
	Run             // the first of them
	Seeds  []uint64 `json:"seeds"`
	Of     int      `json:"of"` // runs of that test
	Replay string   `json:"replay"`
}

// Report is the result of all the runs.
type Report struct {
	Version  int       `json:"version"`
	Go       string    `json:"go"`
	Passed   int       `json:"passed"`
	Failed   int       `json:"failed"`
	Skipped  int       `json:"skipped"`
	Failures []Failure `json:"failures"`
	Runs     []Run     `json:"runs"`
}

func (s *Session) summarise(runs []Run) *Report {
	r := &Report{Version: 1, Go: s.tools.Version, Failures: []Failure{}, Runs: runs}
	made := map[[2]string]int{}
	for i, run := range runs {
		made[[2]string{run.Package, run.Test}]++
		switch run.Status {
		case Passed:
			r.Passed++
		case Skipped:
			r.Skipped++
		case Failed:
			r.Failed++
			r.addFailure(run)
			runs[i].Stack, runs[i].Last = nil, nil
		}
	}
	for i := range r.Failures {
		f := &r.Failures[i]
		f.Of, f.Replay = made[[2]string{f.Package, f.Test}], s.replay(f.Run)
	}
	return r
}

func (r *Report) addFailure(run Run) {
	i := slices.IndexFunc(r.Failures, func(f Failure) bool {
		return f.Package == run.Package && f.Test == run.Test && cmp.Or(f.Place, f.Message) == cmp.Or(run.Place, run.Message)
	})
	if i < 0 {
		i, r.Failures = len(r.Failures), append(r.Failures, Failure{Run: run})
	}
	r.Failures[i].Seeds = append(r.Failures[i].Seeds, run.Seed)
}

func (s *Session) replay(run Run) string {
	command := fmt.Sprintf("raftlab test %s --run %s --seed %d", fileio.ShellWord(run.Package), fileio.ShellWord(s.pattern(run.Test)), run.Seed)
	if s.Race {
		command += " --race"
	}
	if s.Timeout != DefaultTimeout {
		command += fmt.Sprint(" --timeout ", s.Timeout)
	}
	return command
}

// WriteJSON writes every run.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteText writes the counts, and each failure once.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	if len(r.Runs) == 1 {
		text.WriteString("\n") // after its prints
	}
	fmt.Fprintf(&text, "%d passed, %d failed", r.Passed, r.Failed)
	if r.Skipped > 0 {
		fmt.Fprintf(&text, ", %d skipped", r.Skipped)
	}
	text.WriteString("\n")
	for _, f := range r.Failures {
		fmt.Fprintf(&text, "\nFAIL %s (seed %d): %s\n", f.Test, f.Seed, f.Message)
		for _, line := range f.details(len(r.Runs) > 1) {
			fmt.Fprintln(&text, " ", line)
		}
	}
	_, err := io.WriteString(w, fileio.PrintableText(text.String()))
	return err
}

func (r Run) places() (lines []string) {
	if r.Place != "" {
		lines = append(lines, "at "+r.Place)
	}
	for i, line := range r.Stack {
		if i > 0 || line != r.Place {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}

func (f Failure) details(withPrints bool) []string {
	lines := f.places()
	if f.Of > 1 {
		const most = 10
		seeds := strings.Trim(fmt.Sprint(f.Seeds[:min(most, len(f.Seeds))]), "[]")
		if len(f.Seeds) > most {
			seeds += " …"
		}
		lines = append(lines, fmt.Sprintf("it fails like this on %d of %d seeds (%.3g%%): %s", len(f.Seeds), f.Of, 100*float64(len(f.Seeds))/float64(f.Of), seeds))
	}
	if withPrints && len(f.Last) > 0 {
		lines = append(append(lines, "its last lines:"), f.Last...)
	}
	return append(lines, "replay: "+f.Replay)
}
