// Package hidden reads the scripts that are played on someone's own code: one
// that a student has written, or the folder of them that a rubric names.
package hidden

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	_ "github.com/raftlab/raftlab/lab/tests" // for the stages that a script may be played in
)

// Stage is what a rubric and a report call the scripts.
const Stage = "scripts"

const (
	extension  = ".trace"
	maxScripts = 500
	// maxSteps bounds the steps' text, in bytes, since that must fit on a worker's command line.
	maxSteps = 24 << 10
)

// Script is one that has been parsed.
type Script struct {
	*script.Script
	File string
	Text []byte
}

// Parse refuses a script that no layout could play.
func Parse(file string, text []byte) (*Script, error) {
	parsed, fault := script.Parse(string(text))
	if fault != nil {
		return nil, fault.In(fileio.PrintableLine(file))
	}
	s := &Script{parsed, file, text}
	if len(s.String()) > maxSteps {
		return nil, fmt.Errorf("%s: on someone's own code, a script's steps may be %d KiB long", fileio.PrintableLine(file), maxSteps>>10)
	}
	_, err := s.Scenario(scenario.StarterContract())
	return s, err
}

// Scenario returns what plays the script on code with this contract.
func (s *Script) Scenario(contract lab.Contract) (scenario.Scenario, error) {
	chosen, fault := scenario.OfScript(s.Script, contract)
	if fault != nil {
		return chosen, fault.In(fileio.PrintableLine(s.File))
	}
	return chosen, nil
}

// Judgeable names the first expectation that cannot be judged on code with this contract.
func (s *Script) Judgeable(contract lab.Contract) error {
	if unjudged := scenario.Unjudged(s.Script, contract); unjudged != nil {
		return unjudged[0].In(fileio.PrintableLine(s.File))
	}
	return nil
}

// Seed is that of the script's runs.
func (s *Script) Seed() uint64 { return s.Option(script.Seed).Number }

// IsIn reports whether the script runs on a part of the coursework. The part "" is all of it.
func (s *Script) IsIn(part string) bool {
	stage, _ := scenario.StageOf(s.Script) // Parse has checked it
	return part == "" || part == stage.Part()
}

// Hash changes with what the script does, and not with its prose.
func (s *Script) Hash() string {
	sum := sha256.Sum256(fmt.Append(nil, strings.Fields(s.String())))
	return fmt.Sprintf("%x", sum[:8])
}

// TestName gives "scripts/figure-8" for Figure-8.trace.
func (s *Script) TestName() string {
	return Stage + "/" + strings.TrimSuffix(strings.ToLower(filepath.Base(s.File)), extension)
}

// Annotate puts the script's own words into the record of a worker, which was given only its steps.
func (s *Script) Annotate(run *record.Record) {
	lines := map[int]script.Line{}
	for _, line := range s.Lines {
		lines[line.Number] = line
	}
	for i, e := range run.Events {
		if e.Kind == record.Step && e.Line > 0 {
			run.Events[i].Text, run.Events[i].Prose = lines[e.Line].Text, lines[e.Line].Prose
		}
	}
}

// ReadFolder reads each .trace file of a folder, in the order of their names.
// They will earn points, so it refuses one with an expectation that cannot be judged.
func ReadFolder(folder string) (scripts []*Script, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), extension) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if len(scripts) == maxScripts {
			return nil, fmt.Errorf("%s has more than %d scripts", folder, maxScripts)
		}
		file := filepath.Join(folder, entry.Name())
		text, err := fileio.ReadText(file, 1)
		if err != nil {
			return nil, err
		}
		script, err := Parse(file, text)
		if err != nil {
			return nil, err
		}
		if err := script.Judgeable(scenario.StarterContract()); err != nil {
			return nil, err
		}
		if other := named[script.TestName()]; other != "" {
			return nil, fmt.Errorf("%s and %s would both be the test %s", other, file, script.TestName())
		}
		scripts, named[script.TestName()] = append(scripts, script), file
	}
	if len(scripts) == 0 {
		return nil, fmt.Errorf("%s has no %s file", folder, extension)
	}
	return scripts, nil
}
