package labtest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func describePass(seed uint64, outcome suite.Outcome) string {
	return printed(outcome) + fmt.Sprintf("seed %d: digest %s, %.0f virtual seconds; %v\n",
		seed, outcome.Digest, outcome.Simulated.Seconds(), outcome.Faults) + warnings(outcome)
}

// describeFailure gives a line. The summary tells the causes, once all are known.
func describeFailure(f failure) string {
	return printed(f.outcome) + harmless(fmt.Sprintf("%s: %s\n", f.heading(), f.outcome.Cause.Summary()))
}

func folder(s scenario.Scenario) string {
	return map[string]string{"raft": "./raft", "kv": "./kvraft", "kvsrv": "./kvsrv", "shards": "./shardkv"}[s.Stage.Part()]
}

func command(s scenario.Scenario) string {
	race := ""
	if underRaceDetector() {
		race = " -race"
	}
	return fmt.Sprintf("go test%s %s -run %s", race, folder(s), s.Name)
}

func warnings(outcome suite.Outcome) string {
	var text strings.Builder
	for _, warning := range outcome.Warnings {
		text.WriteString(harmless("  warning: " + warning.Summary() + "\n"))
	}
	return text.String()
}

// printed gives the student's log lines, if -print asked for them.
func printed(outcome suite.Outcome) string {
	if !session.settings.print {
		return ""
	}
	var text strings.Builder
	for _, e := range outcome.Record.Events {
		if e.Kind == record.Log {
			text.WriteString(harmless(suite.Stamp(e)))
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
