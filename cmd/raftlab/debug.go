package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// debugFlags has a run made in Delve.
type debugFlags struct {
	on    bool
	event uint
}

// addTo also names the flags that make no sense with these.
func (f *debugFlags) addTo(cmd *cobra.Command, excluded ...string) {
	cmd.Flags().BoolVar(&f.on, "debug", false, "make the run in Delve, and stop at the first wrong step")
	cmd.Flags().UintVar(&f.event, "event", 0, "with --debug, stop at the event of this `number` instead")
	for _, other := range excluded {
		cmd.MarkFlagsMutuallyExclusive("debug", other)
	}
}

func (f *debugFlags) isWanted() bool { return f.on || f.event > 0 }

func (f *debugFlags) run(cmd *cobra.Command, which submissionFlags, path string, job suite.Job) error {
	if !f.on {
		return errors.New("--event says where --debug stops, so it needs --debug too")
	}
	delve, err := exec.LookPath("dlv")
	if err != nil {
		return errors.New("--debug needs Delve, and dlv is not on the PATH; install it with: go install github.com/go-delve/delve/cmd/dlv@latest")
	}
	return which.use(cmd, path, runtime.GOMAXPROCS(0), func(grader *grade.Grader, source submission.Source) error {
		bench, err := grader.Open(source)
		if err != nil {
			return err
		}
		run, err := bench.Debug(cmd.Context(), job, int(f.event))
		if err != nil {
			return errors.New(fileio.PrintableText(err.Error()))
		}
		fmt.Fprint(cmd.OutOrStdout(), fileio.PrintableText(fmt.Sprintf("%s\nDelve runs until %s is at %s.\n"+
			"Then try next, locals, print and stack. Virtual time stands still while you look.\n\n", run.Why, run.Node, run.Place)))

		// It has no context, since to Delve an interrupt only means to halt the run.
		session := exec.Command(delve, run.Arguments...)
		session.Dir, session.Env = run.Dir, run.Env
		for _, name := range []string{"PATH", "TERM", "HOME", "USERPROFILE", "SystemRoot"} { // which Delve itself needs
			if value, isSet := os.LookupEnv(name); isSet {
				session.Env = append(session.Env, name+"="+value)
			}
		}
		session.Stdin, session.Stdout, session.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		if err := session.Run(); err != nil {
			return fmt.Errorf("dlv: %w", err)
		}
		return nil
	})
}
