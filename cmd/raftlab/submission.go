package main

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// submissionFlags says which submission at a path is meant, and how to read it.
type submissionFlags struct{ member, layout string }

func (f *submissionFlags) addTo(cmd *cobra.Command, path string) {
	cmd.Flags().StringVar(&f.member, "submission", "", "the submission's `name`, if "+path+" is a class")
	cmd.Flags().StringVar(&f.layout, "layout", "", "read the submission as this `layout`, if the wrong one is detected: "+strings.Join(layout.Names(), ", "))
}

// use finds the submission at a path, and hands it to work with a grader that runs so many jobs at once.
func (f *submissionFlags) use(cmd *cobra.Command, path string, jobs int, work func(*grade.Grader, submission.Source) error) (err error) {
	defer outliveReader()()
	grader, err := newGrader(cmd, jobs)
	if err != nil {
		return err
	}
	defer closeGrader(cmd, grader, &err)
	source, err := grader.FindOne(path, f.member)
	if err != nil {
		return err
	}
	source.Layout = f.layout
	return work(grader, source)
}

// replay makes one run of the submission at a path.
func (f *submissionFlags) replay(cmd *cobra.Command, path string, job suite.Job, shrinking bool) (replayed *grade.Replayed, err error) {
	err = f.use(cmd, path, runtime.GOMAXPROCS(0), func(grader *grade.Grader, source submission.Source) (err error) {
		replayed, err = grader.Replay(cmd.Context(), source, job, shrinking)
		return err
	})
	return replayed, err
}

func addEnvFlag(cmd *cobra.Command, env *[]string) {
	cmd.Flags().StringArrayVar(env, "env", nil, "set a variable for the student's code, as `NAME=value`; may be repeated")
}
