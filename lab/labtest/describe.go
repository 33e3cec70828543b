package labtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/runner"
	"github.com/raftlab/raftlab/lab/scenario"
)

// failures remembers which scenarios have failed, to say where to start.
type failures struct {
	mu     sync.Mutex
	failed []scenario.Scenario
}

func describePass(seed uint64, outcome runner.Outcome) string {
	return printed(outcome) + fmt.Sprintf("seed %d: digest %s, %.0f virtual seconds; %v\n",
		seed, outcome.Digest, outcome.Simulated.Seconds(), outcome.Faults) + warnings(outcome)
}

// toldInFull is how many failures get more than a line.
const toldInFull = 3

// describe tells the first few failures in full. Later ones, and those of later
// stages, most likely follow from them.
func (f *failures) describe(s scenario.Scenario, seed uint64, outcome runner.Outcome) string {
	f.mu.Lock()
	follows := len(f.failed) >= toldInFull || len(f.failed) > 0 && f.failed[0].Stage != s.Stage
	f.failed = append(f.failed, s)
	f.mu.Unlock()

	heading := fmt.Sprintf("%s %s (seed %d)", strings.ToUpper(string(outcome.Status)), s.Name, seed)
	saved := save(outcome.Record)
	if follows {
		return harmless(fmt.Sprintf("%s: %s\n", heading, outcome.Cause.Summary()))
	}
	return printed(outcome) + harmless(fmt.Sprintf("%s\n  %v\n", heading, outcome.Cause)) + warnings(outcome) +
		fmt.Sprintf("  tested: %s\n  record: %s\n  replay: %s -seed %d\n", s.About, saved, command(s), seed)
}

func (f *failures) summary() string {
	if len(f.failed) == 0 {
		return ""
	}
	all := scenario.All()
	first := all[slices.IndexFunc(all, func(s scenario.Scenario) bool {
		return slices.ContainsFunc(f.failed, func(failed scenario.Scenario) bool { return failed.Name == s.Name })
	})]
	text := fmt.Sprintf("\nScenarios failed: %d. Start with %s:\n  %s.\n", len(f.failed), first.Name, first.About)
	if first.Stage.Part() == "kv" {
		text += "  If the tests of ./raft fail too, mend those first.\n"
	}
	return text + fmt.Sprintf("  Read the %s stage in HANDOUT.md, look for TODO(%s) in %s, and run\n  %s\n\n",
		first.Stage, first.Stage, folder(first), command(first))
}

func folder(s scenario.Scenario) string {
	if s.Stage.Part() == "kv" {
		return "./kvraft"
	}
	return "./raft"
}

func command(s scenario.Scenario) string {
	race := ""
	if underRaceDetector() {
		race = " -race"
	}
	return fmt.Sprintf("go test%s %s -run %s", race, folder(s), s.Name)
}

func warnings(outcome runner.Outcome) string {
	var text strings.Builder
	for _, warning := range outcome.Warnings {
		text.WriteString(harmless("  warning: " + warning.Summary() + "\n"))
	}
	return text.String()
}

// printed gives the student's log lines, if -print asked for them.
func printed(outcome runner.Outcome) string {
	if !session.settings.print {
		return ""
	}
	var text strings.Builder
	for _, e := range outcome.Record.Events {
		if e.Kind == record.Log {
			fmt.Fprintf(&text, "%8s %-3s %s\n", record.Clock(e.At), cmp.Or(e.Node, "-"), harmless(e.Text))
		}
	}
	return text.String()
}

// harmless spells out control characters, so that they cannot drive a terminal.
func harmless(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// save writes a record under records/, and returns its path or why there is none.
func save(r *record.Record) string {
	name := fmt.Sprintf("%s/%s-%d.jsonl", recordsFolder, strings.ReplaceAll(r.Header.Name, "/", "-"), r.Header.Seed)
	path := filepath.Join(moduleRoot, name)
	var data bytes.Buffer
	if err := errors.Join(record.Write(&data, r), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data.Bytes(), 0o666)); err != nil {
		return "not saved: " + err.Error()
	}
	return name
}
