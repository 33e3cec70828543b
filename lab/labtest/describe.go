package labtest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func describePass(outcome suite.Outcome) string {
	return printed(outcome) + fmt.Sprintf("seed %d: digest %s, %.0f virtual seconds; %v\n",
		outcome.Job.Seed, outcome.Digest, outcome.Simulated.Seconds(), outcome.Faults) + warnings(outcome)
}

// describeFailure gives a line. The summary explains the causes, once all are known.
func describeFailure(f failure) string {
	return printed(f.Outcome) + suite.Printable(fmt.Sprintf("%s: %s\n", f.heading(), f.Cause.Summary()))
}

func folder(s scenario.Scenario) string { return progress.Folder(s.Stage.Part()) }

func command(s scenario.Scenario) string { return goTest(s.Stage.Part(), s.Name, false) }

// goTest returns the command that runs some tests of a part. It keeps the student's own -race.
func goTest(part, name string, race bool) string {
	flags := ""
	if race || underRaceDetector() {
		flags = " -race"
	}
	return fmt.Sprintf("go test%s %s -run %s", flags, progress.Folder(part), quoted(name))
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

// quoted makes one word for a shell.
func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func warnings(outcome suite.Outcome) string {
	var text strings.Builder
	for _, warning := range outcome.Warnings {
		text.WriteString(suite.Printable("  warning: " + warning.Summary() + "\n"))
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
			text.WriteString(suite.Printable(suite.Stamp(e)))
		}
	}
	return text.String()
}

// save writes a record under records/, and returns its path or why there is none.
func save(r *record.Record) string {
	name := recordsFolder + "/" + recordName(r.Header.Name, r.Header.Seed)
	path := filepath.Join(moduleRoot, name)
	var data bytes.Buffer
	if err := errors.Join(record.Write(&data, r), os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data.Bytes(), 0o666)); err != nil {
		return "not saved: " + err.Error()
	}
	return name
}

func recordName(test string, seed uint64) string {
	return fmt.Sprintf("%s-%d.jsonl", strings.ReplaceAll(test, "/", "-"), seed)
}
