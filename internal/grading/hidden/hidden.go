// Package hidden reads the folder of scripts that a rubric names as tests of its own.
package hidden

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Stage is what a rubric and a report call the scripts.
const Stage = suite.ScriptStage

const maxScripts = 500

// Script is one of the tests.
type Script struct {
	suite.Job
	Text []byte
}

// IsIn reports whether the script runs under a --part and a --test. Either may be "", for all.
func (s *Script) IsIn(part, test string) bool {
	stage, _ := scenario.StageOf(s.Script) // ReadFolder has checked it
	isNamed := test == "" || strings.EqualFold(test, Stage) || strings.EqualFold(test, s.TestName())
	return isNamed && (part == "" || part == stage.Part())
}

// Hash changes with what the script does, and not with its prose.
func (s *Script) Hash() string {
	sum := sha256.Sum256(fmt.Append(nil, strings.Fields(s.Script.String())))
	return fmt.Sprintf("%x", sum[:8])
}

// TestName gives "scripts/figure-8" for Figure-8.trace.
func (s *Script) TestName() string { return s.Scenario }

// ReadFolder reads each .trace file of a folder, in the order of their names.
// They will earn points, so it refuses one with an expectation that cannot be judged.
func ReadFolder(folder string) (scripts []*Script, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for _, entry := range entries {
		if !suite.IsScript(entry.Name()) {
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
		job, err := suite.ScriptJob(file, text)
		if err != nil {
			return nil, err
		}
		script := &Script{job, text}
		if err := script.Judgeable(scenario.StarterContract()); err != nil {
			return nil, err
		}
		if other := named[script.TestName()]; other != "" {
			return nil, fmt.Errorf("%s and %s would both be the test %s", other, file, script.TestName())
		}
		scripts, named[script.TestName()] = append(scripts, script), file
	}
	if len(scripts) == 0 {
		return nil, fmt.Errorf("%s has no %s file", folder, suite.ScriptExtension)
	}
	return scripts, nil
}
