package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// listen fails if a step rule fires on correct code, or if none does once a bug is put in that code.
func (s sweeper) listen(ctx context.Context, exhibits []gallery.Exhibit) error {
	runs, alarms, unread := 0, 0, 0
	for _, e := range exhibits {
		jobs := s.jobsFor(e)
		fired, err := s.falseAlarms(ctx, e, jobs)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		runs, alarms = runs+len(jobs), alarms+fired
		line := fmt.Sprintf("%-26s a rule fired in %d of %d runs", e.Name, fired, len(jobs))
		if bug, hasRaft := e.WithBug(); hasRaft {
			finding, err := s.firstWrongStep(ctx, bug)
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", bug.Name, err)
			case finding == nil:
				unread, line = unread+1, line+"; NOT READ: none fires on a planted bug either"
			default:
				line += "; on a planted bug: " + finding.Kind
			}
		}
		fmt.Println(line)
	}
	switch {
	case runs == 0:
		return errors.New("no run was watched")
	case alarms+unread > 0:
		return fmt.Errorf("%d false alarms in %d runs, and %d exhibits whose state is not read", alarms, runs, unread)
	}
	return nil
}

func (s sweeper) jobsFor(e gallery.Exhibit) (jobs []suite.Job) {
	for _, next := range drawn(e.Among(s.scenarios), *tests) {
		if *tests > 0 {
			next.Runs = 1
		}
		jobs = append(jobs, suite.Job{Seed: *firstSeed}.Seeds(next, *seeds)...)
	}
	return jobs
}

// falseAlarms counts the runs in which a rule fires, and prints the first finding of each.
func (s sweeper) falseAlarms(ctx context.Context, e gallery.Exhibit, jobs []suite.Job) (int, error) {
	program, err := s.build(ctx, e)
	if err != nil {
		return 0, err
	}
	fired := make([]bool, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for i, job := range jobs {
		group.Go(func() error {
			findings, err := program.WrongSteps(ctx, job)
			if fired[i] = len(findings) > 0; fired[i] {
				fmt.Printf("FALSE ALARM on %s: %s (seed %d)\n%s", e.Name, job.Scenario, job.Seed, indented(findings[0]))
			}
			return err
		})
	}
	err = group.Wait()
	return len(slices.DeleteFunc(fired, func(did bool) bool { return !did })), err
}

// firstWrongStep returns what the rules first have against a bug in the stage of snapshots, or nil.
func (s sweeper) firstWrongStep(ctx context.Context, bug gallery.Exhibit) (*record.Finding, error) {
	program, err := s.build(ctx, bug)
	if err != nil {
		return nil, err
	}
	for _, next := range scenario.All() {
		if next.Stage != scenario.Snapshots {
			continue
		}
		findings, err := program.WrongSteps(ctx, suite.Job{Scenario: next.Name, Seed: *firstSeed})
		if err != nil {
			return nil, err
		}
		if len(findings) > 0 {
			return findings[0], nil
		}
	}
	return nil, nil
}

func indented(f *record.Finding) string {
	return fmt.Sprintf("  [%s] %s\n", f.Kind, strings.Join(f.Lines(), "\n  "))
}
