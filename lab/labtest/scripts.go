package labtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// scriptsFolder is where a package keeps the scripts that are its tests.
const scriptsFolder = "testdata"

// Scripts plays each .trace file in the package's folder testdata, as a subtest.
func Scripts(t *testing.T) {
	t.Helper()
	entries, err := os.ReadDir(scriptsFolder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if file := path.Join(scriptsFolder, entry.Name()); suite.IsScript(file) {
			_, name := suite.GoTest(scriptTest(file))
			t.Run(name, func(t *testing.T) { playScript(t, file) })
		}
	}
}

func playScript(t *testing.T, file string) {
	job, s, err := readScript(file)
	if err != nil {
		stop(t, err.Error())
	}
	skipIfOff(t, s.Stage)
	begin(t, suite.ScriptStage)
	inParallel(t)
	runTest(t, s, []suite.Job{job})
}

// readScript refuses a script that could pass with an expectation left unjudged.
func readScript(file string) (job suite.Job, s scenario.Scenario, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return job, s, err
	}
	if job, err = suite.ScriptJob(path.Join(progress.Folder(session.part), file), text); err != nil {
		return job, s, err
	}
	flags := session.settings.job()
	job.Scenario, job.Race, job.Env, job.Cover, job.Record = scriptTest(file).Name, job.Race || flags.Race, flags.Env, flags.Cover, flags.Record
	if s, err = job.On(scenario.StarterContract()); err != nil {
		return job, s, err
	}
	if s.Stage.Part() != session.part {
		return job, s, fmt.Errorf("%s: this script is for the stage %s, so move it to %s/%s", suite.Printable(job.File), s.Stage, folder(s), scriptsFolder)
	}
	s.About = "every rule and every expectation holds in " + job.File
	return job, s, job.Judgeable(scenario.StarterContract())
}

// scriptTest stands for a script where tests are chosen by name. As in Go's subtests, a space is written "_".
func scriptTest(file string) scenario.Scenario {
	return scenario.Scenario{Stage: suite.ScriptStage, Name: strings.Join(strings.Fields(suite.ScriptTest(file)), "_")}
}

// scriptTests returns those of the packages in some folders.
func scriptTests(folders string) (tests []scenario.Scenario) {
	files, _ := filepath.Glob(filepath.Join(folders, scriptsFolder, "*")) // the pattern is well formed
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return !suite.IsScript(file) }) {
		tests = append(tests, scriptTest(file))
	}
	return tests
}
