package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// onFlag names the code that a script is played on, if that is not the reference.
type onFlag struct {
	submissionFlags
	path string
}

func (f *onFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "on", "", "play the script on the submission at this `path`, in place of the reference")
	f.submissionFlags.addTo(cmd, "--on")
}

// load is loadRun, on that code.
func (f *onFlag) load(cmd *cobra.Command, source string) (played *record.Record, err error) {
	if f.path == "" {
		return loadRun(cmd.Context(), source)
	}
	lesson, noLesson := traces.Find(source)
	if noLesson != nil {
		if lesson.Script, err = fileio.ReadText(source, traces.MaxScriptBytes>>20); err != nil {
			return nil, err
		}
	}
	script, err := hidden.Parse(source, lesson.Script)
	if err != nil {
		return nil, err
	}
	grader, err := newGrader(cmd, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	defer closeGrader(cmd, grader, &err)
	submission, err := f.find(grader, f.path)
	if err != nil {
		return nil, err
	}
	return grader.Play(cmd.Context(), submission, script)
}
