package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
)

// Options says how to grade.
type Options struct {
	Rubric *rubric.Rubric
	Part   string // one of scenario.Parts, or "" for all
	Test   string // a part of the course's labs, a stage or a scenario, or "" for all
	Seed   uint64
	Seeds  int // times the usual number of runs of each test
	Shard  report.Shard
	// Undiagnosed looks for no findings.
	Undiagnosed bool
	// Deadline, if set, is when to stop. The tests that are left are marked as not run.
	Deadline time.Time
	// Due, if set, marks as late those whose download says that they came after it.
	Due time.Time

	// Resume is a folder in which an unfinished class keeps its grades, or "".
	Resume string
	// Fresh sets aside what is kept there.
	Fresh bool

	// OnFailure, if set, gets the record of each run that did not pass, and
	// may note in the test where it put it. That costs a second run.
	OnFailure func(submission string, test *report.Test, run *record.Record) error
	// Keeping says where OnFailure keeps things. A class resumes only with the same.
	Keeping string
	// OnSources, if set, gets each submission's own Go files, by their paths in it.
	OnSources func(submission string, files map[string][]byte) error

	Progress Progress

	// isAlone says that the class is one submission.
	isAlone bool
}

// Progress hears how the grading goes, from many goroutines at once.
type Progress interface {
	// Begin gives the size of the work. Step is then called for each test of each submission.
	Begin(submissions, tests int)
	Step()
	Graded(s *report.Submission, resumed bool)
}

// Grades is a report that has yet to be delivered.
type Grades struct {
	*report.Report
	kept journal
}

// Obstacle says what kept some tests from running, unless that was only the deadline.
func (g *Grades) Obstacle() error {
	for _, s := range g.Submissions {
		for _, t := range s.Tests {
			if t.NotRun && !t.Unscored && !t.PastDeadline {
				return fmt.Errorf("the grade of %s is provisional: %s", s.Name, t.Cause)
			}
		}
	}
	return nil
}

// Delivered forgets the class, once its report is safe and every test has run.
func (g *Grades) Delivered() error {
	if slices.ContainsFunc(g.Submissions, func(s report.Submission) bool { return s.Provisional }) {
		return nil
	}
	return g.kept.remove()
}

// Grade grades the submissions that are in the shard. Whatever they do, each
// gets a grade: an error is the machine's, or an interrupt.
func (g *Grader) Grade(ctx context.Context, class []submission.Source, options Options) (*Grades, error) {
	options.Rubric, options.isAlone = options.Rubric.For(options.Part, options.Test), len(class) == 1
	tests := options.scenarios()
	if len(tests) == 0 && options.Rubric.Hidden() == nil {
		return nil, fmt.Errorf("the rubric has no stage in the part %s", options.Part)
	}
	result := &report.Report{Version: report.Version, Shard: options.Shard, Settings: report.Settings{
		Go: g.host.GoVersion, Lab: g.labHash(), Seed: options.Seed, Seeds: options.Seeds, Part: options.Part, Test: options.Test,
	}}
	options.Rubric.Describe(&result.Settings)
	var share []submission.Source
	var names, places []string
	for i, source := range class {
		source.Layout = options.Rubric.Layout
		names = append(names, source.Name)
		if options.Shard.Holds(i) {
			share, places = append(share, source), append(places, placeOf(source))
		}
	}
	if options.Shard.Count > 0 {
		result.Shard.Class = hash(names...)
	}

	var kept journal
	if options.Resume != "" && len(share) > 1 {
		kept = journal(filepath.Join(options.Resume, hash(append(places, fmt.Sprint(result.Settings), options.Keeping)...)))
	}
	if options.Fresh {
		if err := kept.remove(); err != nil {
			return nil, err
		}
	}

	if options.Test != "" {
		tests, _ = options.named(tests, everyYear...) // a bad name is reported with the first submission
	}
	options.Progress.Begin(len(share), len(tests))
	result.Submissions = make([]report.Submission, len(share))
	group, ctx := errgroup.WithContext(ctx)
	// A few at a time keep the processors busy while one builds, and keep
	// memory and disk the same for a class of any size.
	group.SetLimit(1 + (g.jobs+3)/4)
	for i, source := range share {
		group.Go(func() (err error) {
			result.Submissions[i], err = g.gradeOrRecall(ctx, source, options, kept)
			result.Submissions[i].Students, result.Submissions[i].Site = slices.Clone(source.Students), source.Site
			result.Submissions[i].Late = source.Late || !options.Due.IsZero() && source.Submitted.After(options.Due)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result.FlagCopies()
	result.Caveats = append(g.Caveats(), options.Rubric.Notes()...)
	return &Grades{result, kept}, nil
}

func (g *Grader) gradeOrRecall(ctx context.Context, source submission.Source, options Options, kept journal) (graded report.Submission, err error) {
	if err := ctx.Err(); err != nil {
		return graded, err
	}
	c, err := g.read(source)
	if err != nil {
		return graded, err
	}
	defer func() { err = errors.Join(err, c.discard()) }()

	if options.OnSources != nil {
		own, err := c.ownFiles()
		if err = cmp.Or(err, options.OnSources(source.Name, own)); err != nil {
			return graded, err
		}
	}
	if entry, ok := kept.recall(source.Name, c.fingerprint()); ok && recordsExist(entry.Submission) {
		for _, caveat := range entry.Caveats {
			g.caveat(caveat)
		}
		for range entry.Submission.Tests {
			options.Progress.Step()
		}
		options.Progress.Graded(&entry.Submission, true)
		return entry.Submission, nil
	}

	// Building may find more that is broken, so the fingerprint comes first.
	entry := journalEntry{Fingerprint: c.fingerprint()}
	if graded, err = c.grade(ctx, options); err != nil {
		return graded, err
	}
	// An error may be mended without a change to the code, as by a file's permissions.
	if graded.Status != report.Error && !graded.Provisional {
		entry.Submission, entry.Caveats = graded, g.Caveats()
		if err := kept.note(entry); err != nil {
			g.caveat(fmt.Sprintf("an interrupted class cannot resume: %v", errors.Unwrap(err)))
		}
	}
	options.Progress.Graded(&graded, false)
	return graded, nil
}
