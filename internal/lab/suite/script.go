package suite

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

const (
	// ScriptExtension ends the name of a script's file.
	ScriptExtension = ".trace"
	// ScriptStage is what tests that are scripts have for a stage.
	ScriptStage = "scripts"
	// maxSteps bounds the steps' text, in bytes, since that must fit on a worker's command line.
	maxSteps = 24 << 10
)

// ScriptJob returns the job that plays the text of a file. It refuses a script that no layout could play.
func ScriptJob(file string, text []byte) (Job, error) {
	job := Job{Scenario: ScriptTest(file), File: file}
	steps, fault := script.Parse(string(text))
	if fault != nil {
		return job, job.inFile(fault)
	}
	job.Script, job.Seed, job.Race = steps, steps.Option(script.Seed).Number, steps.Has(script.RaceDetector)
	if without := steps.Test.Without; without != "" {
		if err := job.Skip.Set(without); err != nil {
			return job, job.inFile(&script.Error{Message: err.Error()})
		}
	}
	if len(steps.String()) > maxSteps {
		return job, job.inFile(&script.Error{Message: fmt.Sprintf("on someone's own code, a script's steps may be %d KiB long", maxSteps>>10)})
	}
	_, err := job.On(scenario.StarterContract())
	return job, err
}

// IsScript reports whether a file of a folder of tests is one of them.
func IsScript(file string) bool {
	return strings.EqualFold(filepath.Ext(file), ScriptExtension) && !strings.HasPrefix(filepath.Base(file), ".")
}

// ScriptTest gives "scripts/figure-8" for Figure-8.trace.
func ScriptTest(file string) string {
	return ScriptStage + "/" + strings.TrimSuffix(strings.ToLower(filepath.Base(file)), ScriptExtension)
}

// On returns the scenario that the job plays on code with this contract.
func (j Job) On(contract lab.Contract) (scenario.Scenario, error) {
	if j.Script == nil {
		return scenario.Find(j.Scenario)
	}
	chosen, fault := scenario.OfScript(j.Script, contract)
	if chosen.Name = j.Scenario; fault != nil {
		return chosen, j.inFile(fault)
	}
	return chosen, nil
}

// Judgeable names the first expectation of the job's script that cannot be judged on code with this contract.
func (j Job) Judgeable(contract lab.Contract) error {
	if unjudged := scenario.Unjudged(j.Script, contract); unjudged != nil {
		return j.inFile(unjudged[0])
	}
	return nil
}

func (j Job) inFile(fault *script.Error) error {
	return fault.In(strings.ReplaceAll(Printable(j.File), "\n", `\n`))
}

func (j Job) scriptText() string {
	if j.Script == nil {
		return ""
	}
	return j.Script.String()
}

// annotate puts a file's own words into the record of a worker, which was given only the steps.
func (j Job) annotate(run *record.Record) {
	if j.Script == nil {
		return
	}
	for i, e := range run.Events {
		if e.Kind != record.Step || e.Line == 0 {
			continue
		}
		if at := slices.IndexFunc(j.Script.Lines, func(line script.Line) bool { return line.Number == e.Line }); at >= 0 {
			run.Events[i].Text, run.Events[i].Prose = j.Script.Lines[at].Text, j.Script.Lines[at].Prose
		}
	}
}

// scriptOf writes the script of a search's failure for a person to read.
func scriptOf(failed Outcome) string {
	steps := failed.Job.Script
	if failed.Job.Race {
		settings := len(steps.Lines) - len(steps.Actions())
		steps = &script.Script{Lines: slices.Insert(slices.Clone(steps.Lines), settings, script.Line{Step: script.With{Option: script.RaceDetector}})}
	}
	return steps.Annotated(fmt.Sprintf(`A search found these steps. The code failed with:
%s

In the steps, a is a server that has led, and b and c are two others.
To play them: raftlab trace run THIS-FILE --on YOUR-CODE`, strings.ReplaceAll(Printable(failed.Cause.Summary()), "\uFFFD", "?")))
}

// SaveScript writes the script that a failure has been shrunk to, if any, in a
// folder, and sets the job's file.
func (o *Outcome) SaveScript(folder string) error {
	if o.Shrunk == nil || o.Shrunk.Script == "" {
		return nil
	}
	rule := strings.Join(strings.Fields(strings.ToLower(o.Cause.Name)), "-")
	file, err := KeepScript(folder, rule, o.Shrunk.Script)
	if err == nil {
		o.Job.File = file
	}
	return err
}

// KeepScript writes a script in a folder, unless it is there already, and returns its file.
// It overwrites nothing, since a file that it wrote before may have been edited.
func KeepScript(folder, stem, text string) (file string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	for try := 0; ; try++ {
		sum := sha256.Sum256(fmt.Append(nil, text, try))
		file = filepath.Join(folder, fmt.Sprintf("%s-%x%s", stem, sum[:3], ScriptExtension))
		if err := create(file, text); !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		if old, _ := os.ReadFile(file); string(old) == text {
			return file, nil
		}
	}
}

func create(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
