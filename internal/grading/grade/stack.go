package grade

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// startLimit is the processor time that a program's init functions may take.
const startLimit = 2 * time.Second

// maxRacing is how many goroutines the race detector follows in a run of several groups.
const maxRacing = 700

// stack is the workers for one of a layout's stacks of layers.
type stack struct {
	*candidate
	// broken says why a layer cannot be tested.
	broken map[layout.Layer]error

	// program is the highest layer that builds and starts, with all below it.
	program *layout.Program
	written string // the folder that it is in
	workers *suite.Program
}

// makeWorkers builds the stacks that some stages run on, and no other.
func (c *candidate) makeWorkers(ctx context.Context, stages ...scenario.Stage) error {
	var group errgroup.Group
	for _, layers := range c.layout.Stacks() {
		if !slices.ContainsFunc(stages, func(stage scenario.Stage) bool { return slices.Contains(layers, layout.LayerOf(stage.Layer())) }) {
			continue
		}
		built := &stack{candidate: c, broken: maps.Clone(c.unassembled)}
		for _, layer := range layers {
			c.stacks[layer] = built
		}
		group.Go(func() error { return built.makeWorker(ctx, layers) })
	}
	return group.Wait()
}

// stackOf returns what makeWorkers has built for a stage. It is nil for a layer that the layout lacks.
func (c *candidate) stackOf(stage scenario.Stage) *stack {
	return c.stacks[layout.LayerOf(stage.Layer())]
}

// makeWorker tries all the layers together, and drops the top one until the
// rest work. So a KV service that does not build leaves Raft's score standing.
// It does so whatever is to be run, as a replay needs the very same binary.
func (c *stack) makeWorker(ctx context.Context, layers []layout.Layer) error {
	for _, layer := range slices.Backward(layers) {
		if c.programs[layer] == nil {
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

func (c *stack) try(ctx context.Context, layer layout.Layer) error {
	program, folder := c.programs[layer], filepath.Join(c.folder, layer.String())
	if err := program.Write(folder); err != nil {
		return err
	}
	worker, err := c.build(ctx, program, folder, plainWorker)
	if err != nil {
		return err
	}
	if err := probe(ctx, worker, program); err != nil {
		return err
	}
	c.program, c.written = program, folder
	c.workers = &suite.Program{Plain: func() (*suite.Worker, error) { return worker, nil }, Jobs: c.jobs}
	if c.layout.Family == layout.Starter && layer <= layout.KV { // optional, as below
		c.layout.Contract.Membership = true
	}
	if c.layout.Family == layout.Starter && layer == layout.KV {
		// These are optional. The worker skips the ones that the server does not attempt.
		c.layout.Contract.Expiry, c.layout.Contract.Windows = true, true
	}
	c.workers.Racing = sync.OnceValues(func() (*suite.Worker, error) {
		racing, err := c.build(ctx, program, folder, racingWorker)
		if err == nil && layer > layout.KV {
			racing.Limits.Goroutines = maxRacing
		}
		return racing, err
	})
	c.workers.Probed = sync.OnceValues(func() (*suite.Worker, error) { return c.build(ctx, program, folder, probedWorker) })
	if bare := c.programs[layout.Raft]; bare != nil && (layer == layout.Controller || layer == layout.Shards) {
		c.workers.Bare = sync.OnceValues(func() (*suite.Worker, error) {
			if built := c.stacks[layout.Raft]; built != nil && built.workers != nil {
				return built.workers.Probed()
			}
			folder := folder + "-bare"
			if err := bare.Write(folder); err != nil {
				return nil, err
			}
			return c.build(ctx, bare, folder, probedWorker)
		})
	}
	return nil
}

// probe starts a worker with nothing to run. An init that exits or never ends
// is then met once, and not again in every test.
func probe(ctx context.Context, worker *suite.Worker, program *layout.Program) error {
	usual := worker.Limits
	defer func() { worker.Limits = usual }()
	worker.Limits.CPU = startLimit
	outcome, err := worker.Run(ctx, suite.Job{})
	if err != nil || outcome.Status == record.Pass {
		return err
	}
	return refusal{"it does not start: " + outcome.Cause.Relocated(program.Origin).String()}
}
