package grade

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// enterReplay gives a test the commands that repeat a job.
func (c *candidate) enterReplay(test *report.Test, job suite.Job) {
	if test.Replay = c.command(job); job.Script == nil {
		test.StudentsReplay = c.commandOn(".", job)
	}
}

// command repeats a job.
func (c *candidate) command(job suite.Job) string { return c.commandOn(placeOf(c.source), job) }

func (c *candidate) commandOn(place string, job suite.Job) string {
	command := "raftlab trace run " + fileio.ShellWord(cmp.Or(job.File, "FILE")) + " --on " + place
	if job.Script == nil {
		command = fmt.Sprintf("raftlab replay %s --test %s --seed %d", place, job.Scenario, job.Seed)
		if job.Race {
			command += " --race"
		}
		if len(job.Skip) > 0 {
			command += " --without " + job.Skip.String()
		}
	}
	for _, variable := range job.Env {
		command += " --env " + fileio.ShellWord(variable)
	}
	if c.source.Layout != "" {
		command += " --layout " + c.source.Layout
	}
	return command
}

// placeOf gives the words by which a command finds a submission.
func placeOf(source submission.Source) string {
	at, err := filepath.Abs(source.Path)
	if err != nil {
		at = source.Path
	}
	if source.Member {
		return fileio.ShellWord(at) + " --submission " + fileio.ShellWord(source.Name)
	}
	return fileio.ShellWord(at)
}
