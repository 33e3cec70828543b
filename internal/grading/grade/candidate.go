package grade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/runner"
)

// startLimit is the processor time that a program's init functions may take.
const startLimit = 2 * time.Second

// candidate is a submission on its way through the grader.
type candidate struct {
	*Grader
	source submission.Source
	folder string // its own, within the scratch folder
	once   bool   // its packages are not worth keeping in the build cache

	layout   layout.Layout
	root     string
	notes    []string // on what else was handed in
	programs map[layout.Layer]*layout.Program
	// broken says why a layer cannot be tested.
	broken map[layout.Layer]error

	// program is the highest layer that builds and starts, with all below it.
	program *layout.Program
	plain   *runner.Worker
	// racing builds the worker with the race detector, when first it is needed.
	racing func() (*runner.Worker, error)
	// probed builds the one that diagnoses, when first a run has failed.
	probed func() (*runner.Worker, error)
}

// read makes a program of each layer. It is quick, and runs nothing.
func (g *Grader) read(source submission.Source) (*candidate, error) {
	folder, err := os.MkdirTemp(g.scratch, "submission")
	if err != nil {
		return nil, err
	}
	c := &candidate{
		Grader: g, source: source, folder: folder, layout: layout.Layout{Contract: layout.StarterLayout().Contract},
		programs: map[layout.Layer]*layout.Program{}, broken: map[layout.Layer]error{},
	}
	if err := c.assemble(); isShortage(err) {
		return nil, errors.Join(fmt.Errorf("reading %s: %w", source.Name, err), c.discard())
	} else if err != nil {
		for _, layer := range c.layout.Layers() {
			c.broken[layer] = refusal{strings.ReplaceAll(err.Error(), folder, "")}
		}
	}
	return c, nil
}

func (c *candidate) assemble() error {
	tree, err := c.source.Open(c.folder)
	if err != nil {
		return err
	}
	defer tree.Close()
	project, err := layout.Read(tree, c.host)
	if err != nil {
		return err
	}
	c.layout, c.root, c.notes = project.Layout, tree.Raft, tree.Notes
	for _, layer := range c.layout.Layers() {
		if program, err := project.Assemble(layer); isShortage(err) {
			return err
		} else if err != nil {
			c.broken[layer] = refusal{err.Error()}
		} else {
			c.programs[layer] = program
		}
	}
	return nil
}

func (c *candidate) discard() error { return os.RemoveAll(c.folder) }

// fingerprint changes if anything does that could change the grade.
func (c *candidate) fingerprint() string {
	parts := []string{fmt.Sprint(c.layout, c.notes), c.root}
	for _, layer := range c.layout.Layers() {
		if program := c.programs[layer]; program != nil {
			parts = append(parts, program.Fingerprint())
		} else {
			parts = append(parts, c.broken[layer].Error())
		}
	}
	return hash(parts...)
}

// describe fills in what was learned by reading the submission.
func (c *candidate) describe() report.Submission {
	s := report.Submission{Name: c.source.Name, Layout: c.layout.Name, Root: c.root}
	for _, layer := range c.layout.Layers() {
		if program := c.programs[layer]; program != nil { // each holds the one before
			s.Flags, s.Downloads = program.Flags, program.Downloads
		}
	}
	s.Flags = slices.Concat(c.notes, s.Flags)
	return s
}

// makeWorker tries all the layers together, and drops the top one until the
// rest work. So a KV service that does not build leaves Raft's score standing.
// It does so whatever is to be run, as a replay needs the very same binary.
func (c *candidate) makeWorker(ctx context.Context) error {
	for _, layer := range slices.Backward(c.layout.Layers()) {
		if c.broken[layer] != nil {
			continue
		}
		err := orObstacle(ctx, c.try(ctx, layer))
		_, refused := errors.AsType[refusal](err)
		if _, hindered := errors.AsType[obstacle](err); !refused && !hindered {
			return err
		}
		c.broken[layer] = err
	}
	return nil
}

func (c *candidate) try(ctx context.Context, layer layout.Layer) error {
	program, folder := c.programs[layer], filepath.Join(c.folder, layer.String())
	if err := program.Write(folder); err != nil {
		return err
	}
	worker, err := c.build(ctx, program, folder, plainWorker)
	if err != nil {
		return err
	}
	if err := c.probe(ctx, worker, program); err != nil {
		return err
	}
	c.program, c.plain = program, worker
	c.layout.Contract.Membership = c.layout.Family == layout.Starter // optional, as below
	if c.layout.Family == layout.Starter && layer == layout.KV {
		// These are optional. The worker skips the ones that the server does not attempt.
		c.layout.Contract.Expiry, c.layout.Contract.Windows = true, true
	}
	c.racing = sync.OnceValues(func() (*runner.Worker, error) { return c.build(ctx, program, folder, racingWorker) })
	c.probed = sync.OnceValues(func() (*runner.Worker, error) { return c.build(ctx, program, folder, probedWorker) })
	return nil
}

// probe starts a worker with nothing to run. An init that exits or never ends
// is then met once, and not again in every test.
func (c *candidate) probe(ctx context.Context, worker *runner.Worker, program *layout.Program) error {
	usual := worker.Limits
	defer func() { worker.Limits = usual }()
	worker.Limits.CPU = startLimit
	outcome, err := c.run(ctx, worker, program, func() (runner.Outcome, error) { return worker.Run(ctx, runner.Job{}) })
	if err != nil || outcome.Status == record.Pass {
		return err
	}
	return refusal{"it does not start: " + program.Localize(outcome.Cause.String())}
}
