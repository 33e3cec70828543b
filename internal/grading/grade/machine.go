package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/record"
)

// Three kinds of error come of building and running a submission. A refusal is
// the submission's fault, and is graded. An obstacle is nobody's, and leaves
// some of its tests not run. Any other is the machine's, and ends the grading.
type (
	refusal  struct{ cause string }
	obstacle struct{ cause string }
)

func (r refusal) Error() string  { return r.cause }
func (o obstacle) Error() string { return o.cause }

func unfit(what, why string) error {
	return fmt.Errorf("this machine cannot %s, so nobody is graded for it: %s", what, why)
}

// shortages are what no submission can bring about.
var shortages = []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EIO, syscall.EROFS, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN}

func isShortage(err error) bool {
	return slices.ContainsFunc(shortages, func(shortage syscall.Errno) bool { return errors.Is(err, shortage) })
}

// shortageIn returns a line of a tool's output that ends in a shortage, or "".
// What a compiler quotes of the student's ends in a quotation mark or more words.
func shortageIn(output string) string {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if slices.ContainsFunc(shortages, func(shortage syscall.Errno) bool {
			return strings.HasSuffix(strings.ToLower(line), ": "+shortage.Error())
		}) {
			return line
		}
	}
	return ""
}

// unreachable is a download that failed, but not because there is no such module.
var unreachable = regexp.MustCompile(`(?m)module lookup disabled by GOPROXY=off$|: (Get|read) "https?://|: reading https?://\S+: (5\d\d|40[137]|429) `)

// proof is code that is known to be good. Before the grader blames a submission
// for what it cannot trace to a line, it sees that this builds and starts.
type proof struct {
	mu      sync.Mutex
	program *layout.Program
	folder  string
	workers map[bool]*suite.Worker // by whether they have the race detector
}

// proveBuilds builds the good code afresh. The caller has a slot.
func (g *Grader) proveBuilds(ctx context.Context, race bool) (*suite.Worker, error) {
	g.proof.mu.Lock()
	defer g.proof.mu.Unlock()
	if g.proof.program == nil {
		if err := g.writeProof(); err != nil {
			return nil, err
		}
	}
	if old := g.proof.workers[race]; old != nil {
		_ = os.Remove(old.Path) // or the go command would find nothing to do
	}
	kind := plainWorker
	if race {
		kind = racingWorker
	}
	worker, err := g.compile(ctx, g.proof.program, g.proof.folder, kind, false)
	if failed, ok := errors.AsType[*suite.BuildError](err); ok {
		what := "build code that is known to be good"
		if race {
			what += " with -race"
		}
		return nil, unfit(what, g.tidyOutput(failed.Output))
	}
	g.proof.workers[race] = worker
	return worker, err
}

func (g *Grader) writeProof() error {
	files, err := starter.New()
	if err != nil {
		return err
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !strings.HasPrefix(name, "raft/") })
	source, folder := filepath.Join(g.scratch, "starter"), filepath.Join(g.scratch, "proof", "raft")
	if err := files.Write(source); err != nil {
		return err
	}
	project, err := layout.Read(&submission.Tree{FS: os.DirFS(source), Raft: "raft"}, g.host, "")
	if err != nil {
		return err
	}
	program, err := project.Assemble(layout.Raft)
	if err != nil {
		return err
	}
	g.proof.program, g.proof.folder, g.proof.workers = program, folder, map[bool]*suite.Worker{}
	return program.Write(folder)
}

// proveRuns starts the good code.
func (g *Grader) proveRuns(ctx context.Context, race bool) (err error) {
	g.proof.mu.Lock()
	worker := g.proof.workers[race]
	g.proof.mu.Unlock()
	if worker == nil {
		if worker, err = g.proveBuilds(ctx, race); err != nil {
			return err
		}
	}
	g.proof.mu.Lock() // so that it is not built again meanwhile
	defer g.proof.mu.Unlock()
	outcome, err := worker.Run(ctx, suite.Job{})
	if err == nil && outcome.Status != record.Pass {
		why := cmp.Or(outcome.Cause.Printed, outcome.Cause.String())
		return unfit("run code that is known to be good", fmt.Sprintf("%s (programs must be able to run from %s; TMPDIR moves that)", why, filepath.Dir(g.scratch)))
	}
	return err
}

// proveRoom writes about as much as a student's debug log.
func (g *Grader) proveRoom() error {
	file, err := os.CreateTemp(g.scratch, "room")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 1<<20))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// guard makes a run in a slot, and does not let a sick machine pass for a crash.
func (g *Grader) guard(ctx context.Context, worker *suite.Worker, try func() (suite.Outcome, error)) (suite.Outcome, error) {
	outcome, err := withSlot(ctx, g, func() (suite.Outcome, error) {
		outcome, err := try()
		if err != nil || !outcome.Crashed || outcome.Status == record.Pass || outcome.Exhausted {
			return outcome, err
		}
		if err := g.proveRoom(); err != nil {
			return outcome, err
		}
		if len(outcome.Cause.Places()) > 0 { // it died in the student's code
			return outcome, nil
		}
		if err := g.proveRuns(ctx, worker.Race); err != nil {
			return outcome, err
		}
		return try()
	})
	if errors.Is(err, suite.ErrDisturbed) {
		err = obstacle{err.Error()}
	}
	return outcome, err
}

var errNoRaceDetector = errors.New("this machine cannot build with -race, which needs a C compiler")

// lacksRaceDetector tells a machine that never had one from one that is failing.
func (g *Grader) lacksRaceDetector(buildOutput string) bool {
	compiler, _, _ := strings.Cut(g.env.CC, " ")
	_, err := exec.LookPath(compiler)
	return err != nil && strings.Contains(buildOutput, "cgo") || strings.Contains(buildOutput, "-race is not supported")
}
