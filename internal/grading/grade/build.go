package grade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/sandbox"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

const (
	// buildLimit is far above a first build, downloads included, on a slow machine.
	buildLimit = 10 * time.Minute
	// maxBuildLines is how much of the compiler's complaint is quoted.
	maxBuildLines, maxBuildLine = 12, 300
)

// maxBuilds is how often a build is tried that the machine may have spoiled.
const maxBuilds = 3

// flavour is what a worker is built for. It is also the name of its file.
type flavour string

const (
	plainWorker  flavour = "plain"
	racingWorker flavour = "race"
	probedWorker flavour = "probed"
	debugWorker  flavour = "debug"
)

// build compiles a program that has been written to folder.
func (c *candidate) build(ctx context.Context, program *layout.Program, folder string, kind flavour) (*suite.Worker, error) {
	return withSlot(ctx, c.Grader, func() (*suite.Worker, error) {
		for try := 1; ; try++ {
			worker, err := c.compile(ctx, program, folder, kind, c.once)
			if err == nil {
				worker.Guard = func(ctx context.Context, run func() (suite.Outcome, error)) (suite.Outcome, error) {
					return c.guard(ctx, worker, run)
				}
			}
			failed, ok := errors.AsType[*suite.BuildError](err)
			if !ok {
				return worker, err
			}
			if certain, blame := c.blame(ctx, program, failed.Output, kind == racingWorker); certain || try == maxBuilds {
				return nil, blame
			}
		}
	})
}

// blame says whose fault a failed build is. Unless it is certain, another try may go better.
func (g *Grader) blame(ctx context.Context, program *layout.Program, output string, race bool) (certain bool, blame error) {
	if shortage := shortageIn(output); shortage != "" {
		return false, unfit("build", shortage)
	}
	if strings.Contains(output, g.env.GOCACHE+string(filepath.Separator)) { // as when it is cleaned meanwhile
		return false, unfit("use Go's build cache", g.tidyOutput(output))
	}
	if race && g.lacksRaceDetector(output) {
		return true, errNoRaceDetector
	}
	localized, isAdapters := program.Localize(output)
	complaint := g.tidyOutput(localized)
	isNamed, isOffline := program.IsNamedIn(complaint), unreachable.MatchString(output)
	if !isNamed || isOffline || !g.hasBuilt.Load() {
		if _, err := g.proveBuilds(ctx, race); err != nil {
			return true, err
		}
	}
	switch {
	case isOffline:
		return false, obstacle{"a package that it imports could not be downloaded: " + complaint}
	case strings.HasSuffix(complaint, "signal: killed"):
		return false, obstacle{"its build was stopped from outside, as when memory runs short: " + complaint}
	case isAdapters:
		return true, refusal{"it does not have the course's API: " + complaint}
	}
	return isNamed, refusal{"it does not build: " + complaint}
}

func (g *Grader) compile(ctx context.Context, program *layout.Program, folder string, kind flavour, once bool) (*suite.Worker, error) {
	limited, cancel := context.WithTimeout(ctx, buildLimit)
	defer cancel()
	worker, err := g.compileWithin(limited, program, folder, kind, once)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return nil, &suite.BuildError{Output: fmt.Sprintf("the compiler has not finished after %v", buildLimit)}
	}
	return worker, err
}

func (g *Grader) compileWithin(ctx context.Context, program *layout.Program, folder string, kind flavour, once bool) (*suite.Worker, error) {
	build := suite.Build{
		Dir: filepath.Join(folder, layout.WorkerFolder), Package: ".", Output: filepath.Join(folder, string(kind)+".exe"),
		Code: program.Code, Source: filepath.Join(folder, program.Code.Root), Once: once, Edits: program.Edits,
		Race: kind == racingWorker, Probed: kind == probedWorker, Debug: kind == debugWorker, Flags: []string{"-mod=mod"}, Prepare: sandbox.StopAsGroup,
		Env: []string{"GO111MODULE=on", "CGO_ENABLED=0", "GOPROXY=" + withoutDirect(g.env.GOPROXY), "GOVCS=*:off", "GOTMPDIR=" + folder, "TMPDIR=" + folder},
	}
	if build.Race {
		build.Env = append(build.Env, "CGO_ENABLED=1")
	} else if len(program.Downloads) > 0 && kind == plainWorker {
		if err := g.vetDownloads(ctx, build, program); err != nil {
			return nil, err
		}
	}
	worker, err := g.toolchain.Build(ctx, build)
	if err != nil {
		return nil, err
	}
	g.hasBuilt.Store(true)
	worker.Scratch = g.scratch
	worker.Prepare = func(cmd *exec.Cmd) error { return sandbox.Contain(cmd, backstop(worker)) }
	// The sandbox may run it as another user.
	return worker, os.Chmod(worker.Path, 0o755)
}

// backstop is for code that gets past a worker's own watchdog, which can say
// more: by running before it starts, or by taking all memory at once.
func backstop(worker *suite.Worker) sandbox.Limits {
	limits := sandbox.Limits{CPU: worker.Limits.CPU + 2*time.Second, Memory: 2 * worker.Limits.Memory}
	if worker.Race {
		limits.Memory *= 4 // the detector maps shadow memory, and touches little of it
	}
	return limits
}

// tidyOutput leaves out the go command's chatter, so that the first line is an
// error, and this machine's folders, which are not for a student to read.
func (g *Grader) tidyOutput(output string) string {
	for _, folder := range []string{g.scratch, g.env.GOMODCACHE, g.env.GOROOT} {
		if folder != "" {
			output = strings.ReplaceAll(output, folder+string(filepath.Separator), "")
		}
	}
	var lines []string
	for line := range strings.Lines(output) {
		isChatter := slices.ContainsFunc([]string{"# ", "go: downloading ", "go: finding ", "go: found ", "go: added ", "go: upgraded "},
			func(prefix string) bool { return strings.HasPrefix(line, prefix) })
		if line = strings.TrimRight(line, "\r\n"); !isChatter && line != "" && len(lines) < maxBuildLines {
			lines = append(lines, strings.ToValidUTF8(line[:min(len(line), maxBuildLine)], ""))
		}
	}
	return strings.Join(lines, "\n")
}

type goSettings struct{ GOROOT, GOPROXY, GOCACHE, GOMODCACHE, CC string }

func (g *Grader) goEnv(ctx context.Context) (env goSettings, err error) {
	cmd := g.toolchain.Command(ctx, "env", "-json", "GOROOT", "GOPROXY", "GOCACHE", "GOMODCACHE", "CC")
	cmd.Dir = g.scratch
	answer, err := cmd.Output()
	if err != nil {
		return env, fmt.Errorf("go env: %w", err)
	}
	return env, json.Unmarshal(answer, &env)
}

// withoutDirect keeps the go command from calling on a host that a student names.
func withoutDirect(goProxy string) string {
	proxies := strings.FieldsFunc(goProxy, func(r rune) bool { return r == ',' || r == '|' })
	if proxies = slices.DeleteFunc(proxies, func(proxy string) bool { return proxy == "direct" }); len(proxies) == 0 {
		return "off"
	}
	return strings.Join(proxies, ",")
}
