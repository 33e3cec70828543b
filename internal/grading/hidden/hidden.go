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
	"github.com/raftlab/raftlab/internal/lesson/play"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Stage is what a rubric and a report call the scripts.
const Stage = "scripts"

const (
	extension  = ".trace"
	maxScripts = 500
)

// Script is one that has been parsed.
type Script struct {
	*play.Script
	File  string
	Text  []byte
	Lines []scenario.Line
	Seed  uint64

	part string
}

// Parse refuses a script that no layout could play.
func Parse(file string, text []byte) (*Script, error) {
	parsed, fault := play.Parse(text)
	s := &Script{Script: parsed, File: file, Text: text}
	if fault == nil {
		s.Lines, s.Seed, fault = parsed.Portable()
	}
	switch {
	case fault != nil && fault.Line == 0:
		return nil, fmt.Errorf("%s: %w", fileio.PrintableLine(file), fault)
	case fault != nil:
		return nil, fmt.Errorf("%s:%d: %w", fileio.PrintableLine(file), fault.Line, fault)
	}
	chosen, err := s.Scenario(scenario.StarterContract())
	s.part = chosen.Stage.Part()
	return s, err
}

// Scenario returns what plays the script on code with this contract.
func (s *Script) Scenario(contract lab.Contract) (scenario.Scenario, error) {
	chosen, err := scenario.Script(s.Lines, contract)
	if err != nil {
		err = fmt.Errorf("%s:%w", fileio.PrintableLine(s.File), err)
	}
	return chosen, err
}

// IsIn reports whether the script runs on a part of the coursework. The part "" is all of it.
func (s *Script) IsIn(part string) bool { return part == "" || part == s.part }

// Hash changes with what the script does, and not with its prose.
func (s *Script) Hash() string {
	steps := fmt.Appendln(nil, s.Seed)
	for _, line := range s.Lines {
		steps = fmt.Appendln(steps, line.Text)
	}
	sum := sha256.Sum256(steps)
	return fmt.Sprintf("%x", sum[:8])
}

// TestName gives "scripts/figure-8" for Figure-8.trace.
func (s *Script) TestName() string {
	return Stage + "/" + strings.TrimSuffix(strings.ToLower(filepath.Base(s.File)), extension)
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
		if err := scenario.Judgeable(script.Lines); err != nil {
			return nil, fmt.Errorf("%s:%w", fileio.PrintableLine(file), err)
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
