package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// Build describes a worker to build.
type Build struct {
	Dir     string // a folder of the module to build in
	Package string // a main package that calls worker.Main
	Output  string // the file to write
	Race    bool
	// Probed builds a worker for [Program.Explain]. Its runs are the same, and slower.
	Probed bool
	// Debug keeps what a debugger needs, and leaves the student's code unoptimised.
	Debug bool
	Code  lab.Code
	// Source is the folder of the module Code.Root, if that is not Dir.
	Source string
	// Edits is made to files, which it names from Source, for this build alone.
	Edits map[string][]Edit
	// Once says that the code will not be built again, and so is not kept in Go's build cache.
	Once bool
	// Flags and Env are added to those of go build.
	Flags, Env []string
	// Bare, if set, is for [Program.Bare].
	Bare *Build
	// Prepare, if set, may change the go command before it starts.
	Prepare func(*exec.Cmd)
}

// Edit replaces some bytes of a file. It adds no line, but at the file's end.
type Edit = overlay.Edit

// ApplyEdits returns the text that a build would compile.
func ApplyEdits(source []byte, edits []Edit) []byte { return overlay.ApplyEdits(source, edits) }

// BuildError is a build that the compiler refused.
type BuildError struct{ Output string }

func (e *BuildError) Error() string { return "the code does not build:\n" + e.Output }

// errProbes marks the failed build of code that builds as it was written.
var errProbes = errors.New("with the lab's probes in it")

// Build compiles a worker, with the runtime overlay.
func (t *Toolchain) Build(ctx context.Context, b Build) (*Worker, error) {
	defer t.Building()()
	probes := new(overlay.Probes)
	err := t.compileOverlaid(ctx, b, probes)
	// The edits may apply and then not compile. That is no fault of the student's.
	if refused, ok := errors.AsType[*BuildError](err); ok && blamesOverlay(refused.Output) {
		return nil, explainMisfit(t.Version, fmt.Errorf("%w: %s", overlay.ErrMisfit, refused.Output))
	}
	if err != nil {
		return nil, err
	}
	return &Worker{
		Path: b.Output, Race: b.Race, Go: t.Version, Code: b.Code,
		Limits: defaultLimits(b.Race || b.Probed), sites: probes.Sites,
		hiddenFields: sync.OnceValue(func() map[string]record.Place { return hiddenFields(os.DirFS(cmp.Or(b.Source, b.Dir)), b.Code) }),
	}, nil
}

const slowBuild = 8 * time.Second

// OnSlowBuild has tell called once, with a line to show, if a build takes some seconds.
func (t *Toolchain) OnSlowBuild(tell func(line string)) {
	t.tellSlow = new(sync.OnceFunc(func() {
		tell("Still building. A first build includes a copy of Go's runtime and library that makes runs repeat. Go's cache keeps it.")
	}))
}

// Building begins to time a build, for [Toolchain.OnSlowBuild].
func (t *Toolchain) Building() (done func()) {
	if t.tellSlow == nil {
		return func() {}
	}
	timer := time.AfterFunc(slowBuild, *t.tellSlow)
	return func() { timer.Stop() }
}

func (t *Toolchain) compileOverlaid(ctx context.Context, b Build, probes *overlay.Probes) (err error) {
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
	}, b.Edits, probes, dir)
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
		if err = t.compile(ctx, b, "-overlay", extended); err != nil && b.Probed {
			return fmt.Errorf("%w: %w", errProbes, err)
		}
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

// BuildFlags are the same for all that is built with the overlay, so that each
// finds Go's library in the build cache. Debugged is the packages that Delve must follow.
func BuildFlags(race bool, debugged []string) []string {
	flags := []string{"-trimpath", "-buildvcs=false", fmt.Sprint("-race=", race)}
	if debugged == nil { // without symbols and debug information the link takes half the time
		return append(flags, "-gcflags=all=-dwarf=false", "-ldflags=-s -w")
	}
	for _, pattern := range debugged {
		flags = append(flags, "-gcflags="+pattern+"=-N -l")
	}
	return flags
}

// commandFor returns a go command that sees the packages as the build does.
func (t *Toolchain) commandFor(ctx context.Context, b Build, flags []string, args ...string) *exec.Cmd {
	var debugged []string
	if b.Debug {
		debugged = []string{b.Code.Root + "/..."}
	}
	cmd := t.Command(ctx, slices.Concat(args, BuildFlags(b.Race, debugged), flags, b.Flags, []string{b.Package})...)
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
