// Package suite runs, shrinks and explains the lab's tests on someone's code, for
// go test, the grader, the hunt and the gallery alike.
//
// A [Job] says which run is meant, and a [Program] makes it, in a worker process of
// its own. Whatever the code does, be it to panic, spin, exit or race, the run
// ends in an [Outcome].
package suite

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
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
)

// testedReleases has one release of each version of Go that the overlay is written for.
// On any other version its edits may apply and not be enough, and correct code would fail.
var testedReleases = []string{"go1.26.8", "go1.27.3"}

// Toolchain is an installed Go, made ready to build workers.
type Toolchain struct {
	// Version is the release, such as "go1.26.8". A seed holds for one release.
	Version string

	tellSlow *func() // a pointer, so that toolchains can still be compared
	goroot   string
	isMoved  bool // goroot stands in for a folder of the module cache
	overlay  string
}

// FindToolchain prepares the Go on the PATH or, if the overlay does not fit that
// one, has it switch to a release that it fits. It keeps files in scratch, a
// folder that must outlast the builds.
func FindToolchain(ctx context.Context, scratch string) (*Toolchain, error) {
	installed, err := askGo(ctx, scratch) // where no go.mod of anyone's chooses the release
	if err != nil {
		return nil, fmt.Errorf("building a submission needs Go %s on the PATH (see https://go.dev/dl): %w", supportedVersions(), err)
	}
	t, misfit := installed.prepare(scratch)
	if !errors.Is(misfit, overlay.ErrMisfit) {
		return t, misfit
	}
	if t, err = installed.switchRelease(ctx, scratch); err != nil {
		return nil, fmt.Errorf("%w\nSwitching to another release failed: %w", explainMisfit(installed.release(), misfit), err)
	}
	return t, nil
}

// explainMisfit adds what to do about it.
func explainMisfit(release string, misfit error) error {
	return fmt.Errorf("the lab cannot test code with %s: %w\nInstall %s from https://go.dev/dl, or set GOTOOLCHAIN=%[3]s so that Go downloads it",
		release, misfit, otherReleases(release)[0])
}

// otherReleases returns those to switch to. The one that built this program is likely to be at hand.
func otherReleases(unfit string) []string {
	releases := slices.Concat([]string{releaseName.FindString(runtime.Version())}, testedReleases)
	return slices.DeleteFunc(slices.Compact(releases), func(release string) bool { return release == unfit || !isSupported(release) })
}

func isSupported(release string) bool {
	return slices.ContainsFunc(testedReleases, func(tested string) bool { return version.Lang(tested) == version.Lang(release) })
}

// supportedVersions gives "1.26 or 1.27".
func supportedVersions() string {
	var versions []string
	for _, release := range testedReleases {
		versions = append(versions, strings.TrimPrefix(version.Lang(release), "go"))
	}
	return strings.Join(versions, " or ")
}

// goEnv is what a go command says of itself.
type goEnv struct{ GOROOT, GOVERSION, GOMODCACHE, GOENV string }

func askGo(ctx context.Context, dir string, variables ...string) (env goEnv, err error) {
	query := exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOVERSION", "GOMODCACHE", "GOENV")
	query.Dir, query.Env = dir, slices.Concat(os.Environ(), []string{"GOWORK=off"}, variables)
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

// prepare writes the overlay for this Go.
func (e goEnv) prepare(scratch string) (t *Toolchain, err error) {
	if !isSupported(e.release()) {
		return nil, fmt.Errorf("%w: it is written for Go %s", overlay.ErrMisfit, supportedVersions())
	}
	t = &Toolchain{Version: e.release(), goroot: e.GOROOT}
	// Go downloads a toolchain into the module cache, and refuses to overlay any file there.
	if t.isMoved = e.GOMODCACHE != "" && strings.HasPrefix(e.GOROOT, e.GOMODCACHE); t.isMoved {
		if t.goroot, err = outsideModuleCache(e.GOROOT, scratch); err != nil {
			return nil, err
		}
	}
	if t.overlay, err = overlay.Write(t.goroot, scratch); err != nil {
		return nil, err
	}
	return t, nil
}

// switchRelease prepares the first release that this Go can fetch, and the overlay fits.
func (e goEnv) switchRelease(ctx context.Context, scratch string) (*Toolchain, error) {
	if setting := e.usersToolchainSetting(); setting != "" && !strings.HasSuffix(setting, "auto") {
		return nil, fmt.Errorf("your setting GOTOOLCHAIN=%s forbids it", setting)
	}
	var failures []error
	for _, release := range otherReleases(e.release()) {
		other, err := askGo(ctx, scratch, "GOTOOLCHAIN="+release)
		if err == nil && other.release() != release {
			return nil, errors.New("this Go cannot switch to another")
		}
		var t *Toolchain
		if err == nil {
			t, err = other.prepare(scratch)
		}
		if err == nil {
			return t, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

// usersToolchainSetting returns GOTOOLCHAIN if the user has set it, in the
// environment or by "go env -w". A distribution's default is not their choice.
func (e goEnv) usersToolchainSetting() string {
	if setting := os.Getenv("GOTOOLCHAIN"); setting != "" {
		return setting
	}
	written, _ := os.ReadFile(e.GOENV) // most users have no such file
	for line := range strings.Lines(string(written)) {
		if setting, ok := strings.CutPrefix(line, "GOTOOLCHAIN="); ok {
			return strings.TrimSpace(setting)
		}
	}
	return ""
}

// GoRoot returns the folder of the release, as the go command will see it.
func (t *Toolchain) GoRoot() string { return t.goroot }

// Command returns the go command with these arguments, pinned to this release.
func (t *Toolchain) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(t.goroot, "bin", "go"), args...)
	cmd.Env = append(os.Environ(), "GOROOT="+t.goroot, "GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=")
	if t.isMoved { // Go would cache an index of the standard library for each new place
		cmd.Env = append(cmd.Env, "GODEBUG=goindex=0")
	}
	return cmd
}
