// Package grade runs the lab's scenarios on submissions, and scores them.
//
// A student's code runs only in workers, one contained process for each run.
// This process builds them, reads their verdicts and keeps the score.
package grade

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/sandbox"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/starter"
)

// Grader holds what all submissions share: the toolchain, a copy of the lab,
// and the processors.
type Grader struct {
	scratch   string
	lock      *flock.Flock
	toolchain *suite.Toolchain
	host      layout.Host
	env       goSettings
	jobs      int
	slots     *semaphore.Weighted

	proof    proof
	hasBuilt atomic.Bool

	mu      sync.Mutex
	caveats []string
}

// New prepares to run so many builds and workers at once. Close it when done.
func New(ctx context.Context, jobs int) (*Grader, error) {
	scratch, lock, err := newScratch()
	if err != nil {
		return nil, err
	}
	g := &Grader{scratch: scratch, lock: lock, jobs: jobs, slots: semaphore.NewWeighted(int64(jobs))}
	if err := g.prepare(ctx); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Grader) prepare(ctx context.Context) (err error) {
	if g.toolchain, err = suite.FindToolchain(ctx, g.scratch); err != nil {
		return err
	}
	for _, gap := range sandbox.Gaps() {
		g.caveat("containment is incomplete: " + gap)
	}
	if g.env, err = g.goEnv(ctx); err != nil {
		return err
	}
	if !filepath.IsAbs(g.env.GOCACHE) || !filepath.IsAbs(g.env.GOMODCACHE) {
		return unfit("build", fmt.Sprintf("Go needs folders for its caches, and has GOCACHE=%q and GOMODCACHE=%q; set HOME, or those", g.env.GOCACHE, g.env.GOMODCACHE))
	}
	// Each worker is built three folders down. A binary records this path, and a hunt
	// resumes only on the same binary, so the path must not name the scratch folder.
	g.host = layout.Host{GoRoot: g.env.GOROOT, GoVersion: g.toolchain.Version, LabFolder: "../../../lab"}
	if g.host.Lab, err = starter.Lab(); err != nil {
		return err
	}
	return g.host.Lab.Write(filepath.Join(g.scratch, "lab"))
}

// OnSlowBuild is [suite.Toolchain.OnSlowBuild].
func (g *Grader) OnSlowBuild(tell func(line string)) { g.toolchain.OnSlowBuild(tell) }

// labHash changes with any scenario or check.
func (g *Grader) labHash() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(g.host.Lab)) {
		parts = append(parts, name, string(g.host.Lab[name]))
	}
	return hash(parts...)
}

// Close removes all that the grader has unpacked and built.
func (g *Grader) Close() error { return errors.Join(g.lock.Close(), os.RemoveAll(g.scratch)) }

// GoRelease returns the release that would build the workers, such as "go1.26.8".
func GoRelease(ctx context.Context) (string, error) {
	g, err := New(ctx, 1)
	if err != nil {
		return "", err
	}
	return g.host.GoVersion, g.Close()
}

// Find lists the submissions at paths.
func (g *Grader) Find(paths []string, kind submission.Kind) (*submission.Found, error) {
	return submission.Find(paths, kind, g.scratch)
}

// FindOne returns the submission at a path or, if a member is named, that one of the class there.
func (g *Grader) FindOne(path, member string) (submission.Source, error) {
	kind := submission.One
	if member != "" {
		kind = submission.Class
	}
	found, err := g.Find([]string{path}, kind)
	if err != nil {
		return submission.Source{}, err
	}
	i := slices.IndexFunc(found.Sources, func(s submission.Source) bool { return member == "" || s.Name == member })
	if i < 0 {
		return submission.Source{}, fmt.Errorf("%s has no submission named %q", path, member)
	}
	return found.Sources[i], nil
}

// Caveats says what this machine has so far been unable to contain or check.
func (g *Grader) Caveats() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.caveats)
}

func (g *Grader) caveat(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.caveats, text) {
		g.caveats = append(g.caveats, text)
	}
}

// withSlot runs work once a processor is free. Slots go out in the order asked.
func withSlot[T any](ctx context.Context, g *Grader, work func() (T, error)) (result T, err error) {
	if err := g.slots.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer g.slots.Release(1)
	return work()
}
