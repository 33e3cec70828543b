package labtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// errFound says that a hunt has found a failure, and has reported it.
var errFound = errors.New("the hunt has found a failure")

// goHunting stands in for the tests under -hunt and -exhaustive.
func goHunting(chosen []scenario.Scenario) (err error) {
	if chosen = slices.DeleteFunc(chosen, func(s scenario.Scenario) bool { return s.Practice }); len(chosen) == 0 {
		return errors.New("there is nothing to hunt in. Leave out -run, or give it a stage of this package")
	}
	config := search.Config{
		Program: session.program, Scenarios: chosen, Seed: session.settings.seed, Time: session.settings.hunt, Exhaustive: session.settings.exhaustive,
		Memory: filepath.Join(moduleRoot, recordsFolder, "hunt-"+session.part+".json"),
		Jobs:   session.program.Jobs, Progress: search.PrintProgress(os.Stdout),
	}
	if err := config.Check(); err != nil {
		return err
	}
	if config.Worker, err = session.program.Probed(); err != nil {
		return err
	}
	report, err := search.Run(session.ctx, config)
	if err != nil {
		return err
	}
	if show(suite.Printable(report.String()), len(report.Failures) == 0); len(report.Failures) == 0 {
		return nil
	}
	test, err := scenario.Find(report.Failures[0].Job.Scenario)
	if err != nil {
		return err
	}
	found, err := newFailure(test, report.Failures[0], true)
	if err != nil {
		return err
	}
	session.failures.add(found)
	fmt.Print(session.failures.summary())
	return errFound
}
