package labtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

const debuggedWorker = recordsFolder + "/debug.exe"

// prepareDebugging stands in for the tests under -debug. It only prints the
// command, because go test leaves a test no terminal to read from.
func prepareDebugging(tools *suite.Toolchain, build suite.Build, chosen []scenario.Scenario) error {
	if len(chosen) != 1 {
		return errors.New("-debug needs a -run that names one scenario of this package, such as elections/first-leader")
	}
	root, err := filepath.Abs(moduleRoot)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(root, recordsFolder), 0o777); err != nil {
		return err
	}
	build.Debug, build.Output = true, debuggedWorker
	worker, err := tools.Build(session.ctx, build)
	if err != nil {
		return err
	}
	env, argument, err := worker.ByHand(session.settings.job().Seeds(chosen[0], 1)[0])
	if err != nil {
		return err
	}
	const startup = recordsFolder + "/debug.dlv"
	if err := os.WriteFile(filepath.Join(root, startup), fmt.Appendf(nil, "config substitute-path %s %q\n", worker.Code.Root, root), 0o666); err != nil {
		return err
	}
	for i, variable := range env {
		env[i] = quoted(variable)
	}
	show(suite.Printable(fmt.Sprintf("From the top of the starter, run\n\n  env %s dlv exec --init %s %s -- %s\n\n"+
		"Then try \"break raft.Make\" or \"break raft.go:40\", and \"continue\". Virtual time stands still at a breakpoint, so the run stays the same.\n",
		strings.Join(env, " "), startup, debuggedWorker, quoted(argument))), true)
	return nil
}
