// Package runner builds a student's code into a worker, and runs scenarios on
// it, each in a process of its own. Whatever that code does, be it to panic,
// spin, exit or race, the runner comes back with an outcome.
package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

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

	tellSlow *func() // a pointer, so that toolchains can still be compared
	goroot   string
	isLinked bool // goroot is a link in the scratch folder
	overlay  string
}

// FindToolchain prepares the Go on the PATH. It keeps files in scratch, a
// folder that must outlast the builds.
func FindToolchain(ctx context.Context, scratch string) (*Toolchain, error) {
	env, err := askGo(ctx, scratch) // where no go.mod of anyone's chooses the release
	if err != nil {
		return nil, fmt.Errorf("building a submission needs Go %s or later on the PATH (see https://go.dev/dl): %w", oldestGo[2:], err)
	}
	if found := env.GOVERSION; env.isTooOld() {
		if env, err = switchGo(ctx, scratch); err != nil {
			return nil, fmt.Errorf("the Go on the PATH is %s; building a submission needs %s or later (see https://go.dev/dl), and it did not switch to that: %w",
				found, oldestGo[2:], err)
		}
	}

	t := &Toolchain{Version: env.release(), goroot: env.GOROOT}
	// Go refuses to overlay a toolchain that lies in the module cache, but not a link to it.
	if env.GOMODCACHE != "" && strings.HasPrefix(env.GOROOT, env.GOMODCACHE) {
		link := filepath.Join(scratch, "goroot")
		if t.Misfit = os.Symlink(env.GOROOT, link); t.Misfit == nil {
			t.goroot, t.isLinked = link, true
		}
	}
	t.overlay, err = overlay.Write(t.goroot, scratch)
	if errors.Is(err, overlay.ErrMisfit) {
		t.Misfit, err = err, nil
	}
	return t, err
}

type goEnv struct{ GOROOT, GOVERSION, GOMODCACHE string }

func askGo(ctx context.Context, dir string) (env goEnv, err error) {
	query := exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE")
	query.Dir, query.Env = dir, append(os.Environ(), "GOWORK=off")
	answer, err := query.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	if err != nil {
		return env, err
	}
	return env, json.Unmarshal(answer, &env)
}

// releaseName leaves out what distributions and experiments add, as in "go1.26.1-X:nodwarf5".
var releaseName = regexp.MustCompile(`go\d+\.\d+(\.\d+|rc\d+|beta\d+)?`)

func (e goEnv) release() string { return releaseName.FindString(e.GOVERSION) }

func (e goEnv) isTooOld() bool { return version.Compare(version.Lang(e.release()), oldestGo) < 0 }

// switchGo asks from a module that needs a newer Go, which the go command then
// fetches if GOTOOLCHAIN lets it. The release that built this program is likely to be at hand.
func switchGo(ctx context.Context, scratch string) (goEnv, error) {
	goMod := fmt.Sprintf("module newer\ngo %s.0\ntoolchain %s\n", oldestGo[2:], releaseName.FindString(runtime.Version()))
	dir := filepath.Join(scratch, "newer")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o600)); err != nil {
		return goEnv{}, err
	}
	env, err := askGo(ctx, dir)
	if err == nil && env.isTooOld() {
		err = errors.New("it is too old to switch, or GOTOOLCHAIN forbids it")
	}
	return env, err
}

// Command returns the go command with these arguments, pinned to this release.
func (t *Toolchain) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(t.goroot, "bin", "go"), args...)
	cmd.Env = append(os.Environ(), "GOROOT="+t.goroot, "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=")
	if t.isLinked { // Go would cache an index of the standard library for each new link
		cmd.Env = append(cmd.Env, "GODEBUG=goindex=0")
	}
	return cmd
}

// Build describes a worker to build.
type Build struct {
	Dir     string // a folder of the module to build in
	Package string // a main package that calls worker.Main
	Output  string // the file to write
	Race    bool
	// Probed builds a worker for [Diagnose]. Its runs are the same, and slower.
	Probed bool
	// Debug keeps what a debugger needs, and leaves the student's code unoptimised.
	Debug bool
	Code  lab.Code
	// Source is the folder of the module Code.Root, if that is not Dir.
	Source string
	// Once says that the code will not be built again, and so is not kept in Go's build cache.
	Once bool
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
	if t.tellSlow != nil {
		defer time.AfterFunc(slowBuild, *t.tellSlow).Stop()
	}
	misfit := t.Misfit
	var err error
	probes := new(overlay.Probes)
	if misfit == nil {
		err = t.compileExact(ctx, b, probes)
	} else {
		err = t.compile(ctx, b)
	}
	// On a release that is new to us the edits may apply and then not compile.
	if refused, ok := errors.AsType[*BuildError](err); ok && misfit == nil && blamesOverlay(refused.Output) {
		misfit = fmt.Errorf("%w: %s", overlay.ErrMisfit, refused.Output)
		err = t.compile(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	return &Worker{
		Path: b.Output, Exact: misfit == nil, Misfit: misfit, Race: b.Race, Go: t.Version, Code: b.Code,
		Limits: defaultLimits(b.Race || b.Probed), sites: probes.Sites,
		hiddenFields: sync.OnceValue(func() map[string]string { return hiddenFields(os.DirFS(cmp.Or(b.Source, b.Dir)), b.Code) }),
	}, nil
}

const slowBuild = 8 * time.Second

// OnSlowBuild has tell called once, with a line to show, if a build takes some seconds.
func (t *Toolchain) OnSlowBuild(tell func(line string)) {
	t.tellSlow = new(sync.OnceFunc(func() {
		tell("Still building. A first build includes the lab, and a copy of Go's runtime and library that makes runs repeat. Go's cache keeps those.")
	}))
}

func (t *Toolchain) compileExact(ctx context.Context, b Build, probes *overlay.Probes) (err error) {
	if !b.Probed {
		probes = nil
	}
	// An overlay names files as the go command sees them, and that is past any link.
	source, err := realPath(cmp.Or(b.Source, b.Dir))
	if err != nil {
		return err
	}
	if b.Dir, err = realPath(b.Dir); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(t.overlay), "overlay")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	extended, err := overlay.Extend(t.overlay, source, func(name string) bool {
		_, isStudents := b.Code.Path(b.Code.Root + "/" + name)
		return isStudents
	}, probes, dir)
	if err != nil {
		return err
	}
	err = t.compile(ctx, b, "-overlay", extended)
	// The compiler's complaint should be of the files as they were written.
	if _, refused := errors.AsType[*BuildError](err); refused {
		if err := t.compile(ctx, b, "-overlay", t.overlay); err != nil {
			return err
		}
		// They build, so it was the machine, or else a name that the overlay uses too.
		return t.compile(ctx, b, "-overlay", extended)
	}
	return err
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (t *Toolchain) compile(ctx context.Context, b Build, flags ...string) error {
	return usingCache(func() error {
		output, err := t.commandFor(ctx, b, flags, "build", "-o", b.Output).CombinedOutput()
		if b.Once {
			t.markUnwanted(ctx, b, flags)
		}
		if failed, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil {
			return &BuildError{cmp.Or(string(bytes.TrimSpace(output)), "go: "+failed.Error())}
		}
		return errors.Join(err, ctx.Err())
	})
}

// commandFor returns a go command that sees the packages as the build does.
func (t *Toolchain) commandFor(ctx context.Context, b Build, flags []string, args ...string) *exec.Cmd {
	args = append(args, "-trimpath", "-buildvcs=false", fmt.Sprint("-race=", b.Race))
	if b.Debug {
		args = append(args, "-gcflags="+b.Code.Root+"/...=-N -l")
	} else { // without symbols and debug information the link takes half the time
		args = append(args, "-gcflags=all=-dwarf=false", "-ldflags=-s -w")
	}
	cmd := t.Command(ctx, slices.Concat(args, flags, b.Flags, []string{b.Package})...)
	cmd.Dir, cmd.Env = b.Dir, slices.Concat(cmd.Env, []string{"PWD="}, b.Env)
	if b.Prepare != nil {
		b.Prepare(cmd)
	}
	return cmd
}

func blamesOverlay(output string) bool {
	for line := range strings.Lines(output) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "# "); ok && overlay.Touches(name) {
			return true
		}
	}
	return false
}
