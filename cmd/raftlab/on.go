package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/view/load"
	"github.com/raftlab/raftlab/lab/record"
)

// onFlag names the code that a script is played on, if that is not the reference.
type onFlag struct {
	submissionFlags
	path string
	env  []string
}

func (f *onFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "on", "", "play the script on the submission at this `path`, in place of the reference")
	f.submissionFlags.addTo(cmd, "--on")
	addEnvFlag(cmd, &f.env)
}

// job plays a lesson or a script on that code.
func (f *onFlag) job(name string) (job suite.Job, text []byte, err error) {
	if text, err = load.Script(name); err != nil {
		return job, nil, err
	}
	job, err = suite.ScriptJob(name, text)
	job.Scenario, job.Env = name, f.env
	return job, text, err
}

// load gives the run that a name stands for, on that code.
func (f *onFlag) load(cmd *cobra.Command, name string) (*record.Record, error) {
	if f.path == "" {
		return untilInterrupted(cmd.Context(), func() (*record.Record, error) { return load.Run(name) })
	}
	job, _, err := f.job(name)
	if err != nil {
		return nil, err
	}
	played, err := f.replay(cmd, f.path, job, false)
	if err != nil {
		return nil, err
	}
	if played.Record == nil {
		return nil, errors.New(fileio.PrintableText(f.path + ": " + played.Test.Cause))
	}
	return played.Record, nil
}
