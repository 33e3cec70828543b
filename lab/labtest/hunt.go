package labtest

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"time"

	"github.com/raftlab/raftlab/internal/lab/search"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// errFound says that a hunt has found a failure, and has told it.
var errFound = errors.New("the hunt has found a failure")

// goHunting stands in for the tests under -hunt and -exhaustive.
func goHunting(probed func() (*suite.Worker, error), chosen []scenario.Scenario) error {
	settings := &session.settings
	if len(chosen) == 0 || settings.exhaustive > search.MaxExhaustive {
		return fmt.Errorf("a hunt needs a -run that matches a scenario of this package, and places at most %d faults", search.MaxExhaustive)
	}
	worker, err := probed()
	if err != nil {
		return err
	}
	shown := time.Now()
	report, err := search.Run(session.ctx, search.Config{
		Worker: worker, Scenarios: chosen, Seed: settings.seed, Time: settings.hunt, Exhaustive: settings.exhaustive, Jobs: runtime.GOMAXPROCS(0),
		Memory: filepath.Join(moduleRoot, recordsFolder, "hunt-"+chosen[0].Stage.Part()+".json"),
		Progress: func(r *search.Report) {
			if time.Since(shown) > 10*time.Second {
				shown = time.Now()
				fmt.Println(r.Progress())
			}
		},
	})
	if err != nil {
		return err
	}
	if show(harmless(report.String()), len(report.Failures) == 0); len(report.Failures) == 0 {
		return nil
	}
	found := failure{job: report.Failures[0].Job}
	if found.Scenario, err = scenario.Find(found.job.Scenario); err != nil {
		return err
	}
	if err := found.shrink(worker); err != nil {
		return err
	}
	session.failures.add(found)
	fmt.Print(session.failures.summary(session.ctx, probed))
	return errFound
}
