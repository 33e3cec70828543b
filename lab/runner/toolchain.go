// Package runner builds a student's code into a worker, and runs scenarios on
// it, each in a process of its own. Whatever that code does, be it to panic,
// spin, exit or race, the runner comes back with an outcome.
package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/overlay"
)

const oldestGo = "go1.26"

// Toolchain is an installed Go, made ready to build workers.
type Toolchain struct {
	// Version is the release, such as "go1.26.8". A seed holds for one release.
	Version string
	// Misfit says why runs will not repeat exactly, or is nil if they will.
	Misfit error

	goroot  string
	overlay string
}

// FindToolchain prepares the Go on the PATH. It keeps files in scratch, a
// folder that must outlast the builds.
func FindToolchain(ctx context.Context, scratch string) (*Toolchain, error) {
	query := exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE")
	query.Dir = scratch // no go.mod of anyone's chooses the release
	answer, err := query.Output()
	if err != nil {
		return nil, fmt.Errorf("building a submission needs Go %s or later on the PATH (see https://go.dev/dl): %w", oldestGo[2:], err)
	}
	var env struct{ GOROOT, GOVERSION, GOMODCACHE string }
	if err := json.Unmarshal(answer, &env); err != nil {
		return nil, fmt.Errorf("reading the answer of go env: %w", err)
	}
	release, _, _ := strings.Cut(strings.TrimPrefix(env.GOVERSION, "devel "), " ")
	if version.Compare(version.Lang(release), oldestGo) < 0 {
		return nil, fmt.Errorf("the Go on the PATH is %s; building a submission needs %s or later (see https://go.dev/dl)", env.GOVERSION, oldestGo[2:])
	}

	t := &Toolchain{Version: release, goroot: env.GOROOT}
	// Go refuses to overlay a toolchain that lies in the module cache, but not a link to it.
	if env.GOMODCACHE != "" && strings.HasPrefix(env.GOROOT, env.GOMODCACHE) {
		link := filepath.Join(scratch, "goroot")
		if t.Misfit = os.Symlink(env.GOROOT, link); t.Misfit == nil {
			t.goroot = link
		}
	}
	t.overlay, err = overlay.Write(t.goroot, scratch)
	if errors.Is(err, overlay.ErrMisfit) {
		t.Misfit, err = err, nil
	}
	return t, err
}

// Command returns the go command with these arguments, pinned to this release.
func (t *Toolchain) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(t.goroot, "bin", "go"), args...)
	cmd.Env = append(os.Environ(), "GOROOT="+t.goroot, "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=")
	return cmd
}

// Build describes a worker to build.
type Build struct {
	Dir     string // a folder of the module to build in
	Package string // a main package that calls worker.Main
	Output  string // the file to write
	Race    bool
	Code    lab.Code
	// Flags and Env are added to those of go build.
	Flags, Env []string
	// Prepare, if set, may change the go command before it starts.
	Prepare func(*exec.Cmd)
}

// BuildError is a build that the compiler refused.
type BuildError struct{ Output string }

func (e *BuildError) Error() string { return "the code does not build:\n" + e.Output }

// Build compiles a worker, with the runtime overlay if that fits.
func (t *Toolchain) Build(ctx context.Context, b Build) (*Worker, error) {
	misfit := t.Misfit
	err := t.compile(ctx, b, misfit == nil)
	// On a release that is new to us the edits may apply and then not compile.
	if refused, ok := errors.AsType[*BuildError](err); ok && misfit == nil && blamesOverlay(refused.Output) {
		misfit = fmt.Errorf("%w: %s", overlay.ErrMisfit, refused.Output)
		err = t.compile(ctx, b, false)
	}
	if err != nil {
		return nil, err
	}
	return &Worker{Path: b.Output, Exact: misfit == nil, Misfit: misfit, Race: b.Race, Go: t.Version, Code: b.Code, Limits: defaultLimits(b.Race)}, nil
}

func (t *Toolchain) compile(ctx context.Context, b Build, exact bool) error {
	// Without symbols and debug information the link takes half the time.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", b.Output}
	if exact {
		args = append(args, "-overlay", t.overlay)
	}
	if b.Race {
		args = append(args, "-race")
	}
	cmd := t.Command(ctx, append(append(args, b.Flags...), b.Package)...)
	cmd.Dir, cmd.Env = b.Dir, append(cmd.Env, b.Env...)
	if b.Prepare != nil {
		b.Prepare(cmd)
	}
	output, err := cmd.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil {
		return &BuildError{string(bytes.TrimSpace(output))}
	}
	return errors.Join(err, ctx.Err())
}

func blamesOverlay(output string) bool {
	for line := range strings.Lines(output) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "# "); ok && overlay.Touches(name) {
			return true
		}
	}
	return false
}
