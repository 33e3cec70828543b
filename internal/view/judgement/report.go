// Package judgement presents the judgement of a history file: as text, as JSON,
// and as a page that draws the operations which matter.
package judgement

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

// Report is a history file with its verdict.
type Report struct {
	Name   string
	File   *historyfile.File
	Result linearizability.Result
	// SuggestedInitial, if set, is an initial value with which the history passes.
	SuggestedInitial string
}

// WriteText writes the explanation, then what the file held.
func (r Report) WriteText(w io.Writer) error {
	lines := append([]string{r.Result.Explain()}, r.notes()...)
	if r.SuggestedInitial != "" {
		lines = append(lines, r.suggestion())
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

type counts struct {
	Operations   int `json:"operations"`
	Keys         int `json:"keys"`
	Failed       int `json:"failed"`
	Unknown      int `json:"unknown"`
	NilReads     int `json:"dropped_nil_reads"`
	Nemesis      int `json:"nemesis_entries"`
	SkippedLines int `json:"skipped_lines"`
}

func (r Report) counts() counts {
	keys, outcomes := map[string]bool{}, map[linearizability.Outcome]int{}
	for i := range r.File.History {
		o := &r.File.History[i]
		keys[o.Input.Key] = true
		outcomes[o.Output.Outcome]++
	}
	return counts{
		Operations: len(r.File.History), Keys: len(keys),
		Failed: outcomes[linearizability.Failed], Unknown: outcomes[linearizability.Unknown],
		NilReads: r.File.NilReads, Nemesis: r.File.Nemesis, SkippedLines: r.File.SkippedLines,
	}
}

// notes say what was judged, and everything that was not.
func (r Report) notes() []string {
	var notes []string
	c := r.counts()
	if c.Operations > 0 {
		notes = append(notes, fmt.Sprintf("%s (%s, %s model): %s on %s, %d failed, %d unknown.",
			fileio.PrintableLine(r.Name), r.File.Format, r.File.Model,
			plural(c.Operations, "operation"), plural(c.Keys, "key"), c.Failed, c.Unknown))
	}
	if c.NilReads > 0 {
		notes = append(notes, "Dropped "+plural(c.NilReads, "read")+" of nil: with an initial value, nil means not observed.")
	}
	if c.Nemesis > 0 {
		notes = append(notes, "Passed over "+plural(c.Nemesis, "nemesis event")+".")
	}
	if c.SkippedLines > 0 {
		notes = append(notes, "Passed over "+plural(c.SkippedLines, "log line")+" with no operation.")
	}
	if len(r.Result.Undecided) > 0 {
		notes = append(notes, "This is not a pass. A larger --max-steps or --max-memory may decide it.")
	}
	return notes
}

func (r Report) suggestion() string {
	if r.SuggestedInitial == "" {
		return ""
	}
	return fmt.Sprintf("The history is linearizable if every key starts at %s. If they do, check it with --initial %[1]s.", r.SuggestedInitial)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

type jsonReport struct {
	Version          int            `json:"version"`
	File             string         `json:"file"`
	Format           string         `json:"format"`
	Model            string         `json:"model"`
	Verdict          string         `json:"verdict"`
	Summary          string         `json:"summary"`
	Counts           counts         `json:"counts"`
	Steps            int64          `json:"steps"`
	Violation        *jsonViolation `json:"violation,omitempty"`
	Undecided        []string       `json:"undecided_keys,omitempty"`
	SuggestedInitial string         `json:"suggested_initial,omitempty"`
}

type jsonViolation struct {
	Key                string                   `json:"key"`
	Pattern            linearizability.Pattern  `json:"pattern"`
	Culprit            jsonOperation            `json:"culprit"`
	Possible           []linearizability.Output `json:"possible"`
	PossibleIsComplete bool                     `json:"possible_is_complete"`
	Witness            []jsonOperation          `json:"witness"`
}

type jsonOperation struct {
	Line    int                    `json:"line"`
	Process string                 `json:"process"`
	Call    int64                  `json:"call"`
	Return  int64                  `json:"return,omitempty"`
	Input   linearizability.Input  `json:"input"`
	Output  linearizability.Output `json:"output"`
}

// WriteJSON writes the report for scripts, with keys and values in full.
func (r Report) WriteJSON(w io.Writer) error {
	report := jsonReport{
		Version: 1, File: r.Name, Format: r.File.Format, Model: string(r.File.Model),
		Verdict: r.Result.Verdict.String(), Summary: r.Result.Summary(),
		Counts: r.counts(), Steps: r.Result.Steps, Undecided: r.Result.Undecided, SuggestedInitial: r.SuggestedInitial,
	}
	if v := r.Result.Violation; v != nil {
		report.Violation = &jsonViolation{
			Key: v.Key, Pattern: v.Pattern, Culprit: r.jsonOperation(v.Culprit),
			Possible: append([]linearizability.Output{}, v.Possible...), PossibleIsComplete: v.PossibleIsComplete,
		}
		for _, i := range r.Result.Witness {
			report.Violation.Witness = append(report.Violation.Witness, r.jsonOperation(i))
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func (r Report) jsonOperation(index int) jsonOperation {
	o := r.File.History[index]
	if o.Output.Outcome == linearizability.Unknown {
		o.Return = 0
	}
	return jsonOperation{Line: o.Line, Process: o.Client, Call: o.Call, Return: o.Return, Input: o.Input, Output: o.Output}
}
