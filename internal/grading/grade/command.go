package grade

import (
	"fmt"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/script"
)

// Run names one run of one test, exactly.
type Run struct {
	Test string
	Seed uint64
	Race bool  // under the race detector, which changes nothing else
	Skip Moves // left out by shrinking
	// Script, if set, is played, and Test is only its name. File is where it is kept.
	Script *script.Script
	File   string
	// Env is variables for the student's code, as NAME=value.
	Env []string
}

func (r Run) flags() string {
	flags := fmt.Sprintf(" --test %s --seed %d", r.Test, r.Seed)
	if r.Race {
		flags += " --race"
	}
	if len(r.Skip) > 0 {
		flags += " --skip " + r.Skip.String()
	}
	for _, variable := range r.Env {
		flags += " --env " + quote(variable)
	}
	return flags
}

// command repeats the run.
func (r Run) command(source submission.Source) string {
	command := replayPrefix(source) + r.flags()
	if r.Script != nil {
		command = "raftlab trace run " + quote(r.File) + " --on" + strings.TrimPrefix(replayPrefix(source), "raftlab replay")
	}
	if source.Layout != "" {
		command += " --layout " + source.Layout
	}
	return command
}

func replayPrefix(source submission.Source) string {
	at, err := filepath.Abs(source.Path)
	if err != nil {
		at = source.Path
	}
	if source.Member {
		return "raftlab replay " + quote(at) + " --submission " + quote(source.Name)
	}
	return "raftlab replay " + quote(at)
}

// quote prefers single quotes, within which no shell reads anything. In double
// quotes, which the library takes for a word with an apostrophe, "!" recalls history.
func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only on a NUL, which no path holds
	if strings.HasPrefix(quoted, `"`) || quoted == word && strings.Contains(word, "!") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// Moves is some of a run's faults and operations.
type Moves = suite.Moves

func (r Run) job() suite.Job {
	return suite.Job{Scenario: r.Test, Seed: r.Seed, Skip: r.Skip, Script: r.Script, Env: r.Env}
}
