// Package gallery tests the tests. It holds bugs that the scenarios must catch
// and correct variations that they must pass, each an edit to a copy of the
// reference. The reference itself holds no trace of them.
package gallery

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	renaming "github.com/raftlab/raftlab/internal/dev/rename"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Exhibit is the reference with one thing changed.
type Exhibit struct {
	Name string
	// Story tells the mistake and its symptom, or why the variation is correct.
	Story string
	// Breaks is the rules that a failure may rightly name. A variation has none.
	Breaks []record.Rule
	// Warns is the rule under which a slip gets a warning.
	Warns record.Rule
	// Race says that only the race detector can see it.
	Race bool
	// NeedsHunt says that a grade catches it only on some seeds.
	NeedsHunt bool

	edit []hunk
	// parts is those of the coursework that it is tested on, if not Raft and its service.
	parts []string
	// isStudents says that the edit is to the Raft in testdata/student, which takes the place of the reference's.
	isStudents bool
}

// hunk replaces text in the files that match a pattern.
type hunk struct {
	files, old, new string
	everywhere      bool // or else old must occur exactly once
}

func swap(file, old, replacement string) []hunk { return []hunk{{file, old, replacement, false}} }

func rename(files, old, replacement string) []hunk { return []hunk{{files, old, replacement, true}} }

// add makes a new file.
func add(file, text string) []hunk { return []hunk{{files: file, new: text}} }

func both(hunks ...[]hunk) []hunk { return slices.Concat(hunks...) }

// in has exhibits tested on one part of the coursework.
func in(part string, exhibits []Exhibit) []Exhibit {
	for i := range exhibits {
		exhibits[i].parts = []string{part}
	}
	return exhibits
}

func rules(list ...record.Rule) []record.Rule { return list }

// noAssertions goes into every bug. A student's Raft has none of the
// reference's assertions, so a bug that they caught would prove nothing of the lab.
var noAssertions = swap(raftGo, "\tif !rf.options.NoAssertions {\n\t\trf.node.AssertInvariants()\n\t}\n", "")

// Bugs returns the planted bugs, in the order of the stages.
func Bugs() []Exhibit {
	return slices.Concat(electionBugs, replicationBugs, persistenceBugs, snapshotBugs, storeBugs, sessionBugs, membershipBugs, rareBugs, studentBugs(),
		singleServerBugs, controllerBugs, shardBugs)
}

// Slips returns the mistakes that do no harm, and must be warned of.
func Slips() []Exhibit { return slips }

// Reference is the exhibit with nothing changed.
func Reference() Exhibit {
	return Exhibit{Name: "reference", Story: "The reference as it is.", parts: scenario.Parts()}
}

// WithBug returns a correct exhibit with a bug in its Raft, if that is tested. Only
// a diagnosis that can read a log after a snapshot has cut it can see the wrong step.
func (e Exhibit) WithBug() (bug Exhibit, hasRaft bool) {
	mistake := swap(replicationGo, "n.log.append(entries...)\n\t\tn.persist()", "n.log.append(entries...)\nif n.log.snapshot.Index == 0 { n.persist() }")
	if e.isStudents {
		mistake = swap(studentReplication, "if changed {", "if changed && len(rf.snapshot) == 0 {")
	}
	e.Name, e.Story = e.Name+"-unsaved", "A follower that has a snapshot does not save the entries that it appends."
	e.Breaks, e.edit = losesEntries, both(e.edit, mistake)
	return e, slices.Contains(e.testedOn(), "raft")
}

// Unedited returns the exhibit without its change.
func (e Exhibit) Unedited() Exhibit {
	e.edit = nil
	return e
}

// Among returns the scenarios that its worker can run.
func (e Exhibit) Among(scenarios []scenario.Scenario) []scenario.Scenario {
	return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario.Scenario) bool {
		return !slices.Contains(e.testedOn(), s.Stage.Part()) || e.isStudents && s.Stage == scenario.Membership
	})
}

func (e Exhibit) testedOn() []string {
	if e.parts == nil {
		return []string{"raft", "kv"}
	}
	return e.parts
}

// Starter returns a starter that has the exhibit for its solution. It reads the
// reference from checkout, the top of this project.
func (e Exhibit) Starter(checkout fs.FS) (starter.Files, error) {
	files, err := starter.New()
	if err != nil {
		return nil, err
	}
	folders, edit := []string{"raft", "kvraft"}, e.edit
	if e.isStudents {
		folders, edit = []string{"kvraft"}, both(studentsRaft(), edit)
	} else if len(e.Breaks) > 0 {
		edit = both(edit, noAssertions)
	}
	for part, folder := range map[string]string{"kvsrv": "kvsrv", "shards": "shardkv"} {
		if slices.Contains(e.parts, part) {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		err := fs.WalkDir(checkout, folder, func(name string, _ fs.DirEntry, err error) error {
			if err == nil && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
				files[name], err = fs.ReadFile(checkout, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, h := range edit {
		if err := h.apply(files); err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return files, nil
}

func (h hunk) apply(files starter.Files) error {
	if h.old == "" {
		files[h.files] = []byte(h.new)
		return nil
	}
	found := 0
	for name, content := range files {
		if matches, _ := path.Match(h.files, name); matches { // a bad pattern finds nothing
			found += bytes.Count(content, []byte(h.old))
			files[name] = bytes.ReplaceAll(content, []byte(h.old), []byte(h.new))
		}
	}
	if found == 0 || found > 1 && !h.everywhere {
		return fmt.Errorf("%s holds %q %d times", h.files, h.old, found)
	}
	return nil
}

// Program writes the exhibit's starter in dir, where its workers are built too.
func (e Exhibit) Program(ctx context.Context, toolchain *suite.Toolchain, checkout fs.FS, dir string) (*suite.Program, error) {
	files, err := e.Starter(checkout)
	if err != nil {
		return nil, err
	}
	return toolchain.Program(ctx, e.build(dir), runtime.NumCPU()), files.Write(dir)
}

// Renamed is [Exhibit.Program] with meaningless names. It also returns the original name of each file.
func (e Exhibit) Renamed(ctx context.Context, toolchain *suite.Toolchain, checkout fs.FS, dir string) (*suite.Program, map[string]string, error) {
	files, err := e.Starter(checkout)
	if err != nil {
		return nil, nil, err
	}
	files, originals, err := renaming.Solution(files, e.build(dir).Code)
	if err != nil {
		return nil, nil, err
	}
	return toolchain.Program(ctx, e.build(dir), runtime.NumCPU()), originals, files.Write(dir)
}

func (e Exhibit) build(dir string) suite.Build {
	build := suite.StarterBuild(dir, filepath.Join(dir, "worker.exe"), e.testedOn()...)
	build.Race = e.Race
	return build
}

// The files that exhibits edit.
const (
	commitGo      = "raft/internal/core/commit.go"
	electionGo    = "raft/internal/core/election.go"
	nodeGo        = "raft/internal/core/node.go"
	replicationGo = "raft/internal/core/replication.go"
	snapshotGo    = "raft/internal/core/snapshot.go"
	applyGo       = "raft/apply.go"
	optionsGo     = "raft/options.go"
	raftGo        = "raft/raft.go"
	rpcGo         = "raft/rpc.go"
	storageGo     = "raft/storage.go"
	submitGo      = "kvraft/submit.go"
	serialGo      = "kvraft/machine/serial.go"
	sessionsGo    = "kvraft/machine/sessions.go"
	tableGo       = "kvraft/machine/snapshot.go"
	windowGo      = "kvraft/machine/window.go"
)

// losesEntries is how the loss of a committed entry can show.
var losesEntries = rules(record.LeaderCompleteness, record.StateMachineSafety)

// Lab names the part of the coursework that a bug is in.
func (e Exhibit) Lab() string {
	switch {
	case slices.ContainsFunc(membershipBugs, func(bug Exhibit) bool { return bug.Name == e.Name }):
		return "membership"
	case e.parts == nil:
		return "raft and kv"
	default:
		return e.parts[0]
	}
}
