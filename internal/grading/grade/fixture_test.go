package grade

import (
	"archive/zip"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/rubric"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

// files is a submission: the content of each file by its name.
type files map[string]string

func load(tb testing.TB, folder string) files {
	tb.Helper()
	loaded, tree := files{}, os.DirFS(folder)
	require.NoError(tb, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(tree, name)
			loaded[name] = string(content)
		}
		return err
	}))
	return loaded
}

// classic is a correct solution as it would be handed in in 2024, without the course's files.
func classic(tb testing.TB) files {
	tb.Helper()
	return load(tb, "testdata/classic").with(load(tb, "testdata/raft").under("raft"))
}

// modern is the same for 2025.
func modern(tb testing.TB) files {
	tb.Helper()
	return load(tb, "testdata/modern").with(load(tb, "testdata/raft").under("raft1"))
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) without(name string) files {
	rest := maps.Clone(f)
	delete(rest, name)
	return rest
}

func (f files) renamed(rename func(string) string) files {
	moved := files{}
	for name, content := range f {
		moved[rename(name)] = content
	}
	return moved
}

func (f files) under(folder string) files {
	return f.renamed(func(name string) string { return path.Join(folder, name) })
}

// replacing edits every file. Each text to be replaced must be there.
func (f files) replacing(tb testing.TB, oldNew ...string) files {
	tb.Helper()
	edited := maps.Clone(f)
	for ; len(oldNew) > 0; oldNew = oldNew[2:] {
		found := false
		for name, content := range edited {
			found = found || strings.Contains(content, oldNew[0])
			edited[name] = strings.ReplaceAll(content, oldNew[0], oldNew[1])
		}
		require.True(tb, found, oldNew[0])
	}
	return edited
}

// doing makes a classic Raft run code as it starts. The code is on line 3 of raft/extra.go.
func (f files) doing(tb testing.TB, imports, code string) files {
	tb.Helper()
	return f.replacing(tb, "\treturn start(", "\textra(); return start(").
		with(files{"raft/extra.go": "package raft\nimport (" + imports + ")\nfunc extra() { " + code + " }\n"})
}

func (f files) save(tb testing.TB, folder string) string {
	tb.Helper()
	for name, content := range f {
		file := filepath.Join(folder, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(tb, os.WriteFile(file, []byte(content), 0o600))
	}
	return folder
}

func (f files) zipped(tb testing.TB) string {
	tb.Helper()
	var data strings.Builder
	archive := zip.NewWriter(&data)
	require.NoError(tb, archive.AddFS(os.DirFS(f.save(tb, tb.TempDir()))))
	require.NoError(tb, archive.Close())
	return data.String()
}

func newGrader(tb testing.TB) *Grader {
	tb.Helper()
	g, err := New(tb.Context(), runtime.GOMAXPROCS(0))
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, g.Close()) })
	return g
}

func (g *Grader) find(tb testing.TB, f files, kind submission.Kind) []submission.Source {
	tb.Helper()
	found, err := g.Find([]string{f.save(tb, tb.TempDir())}, kind)
	require.NoError(tb, err)
	return found.Sources
}

// ready builds a submission, for tests that run a few scenarios and no whole stage.
func ready(tb testing.TB, f files) *stack {
	tb.Helper()
	g := newGrader(tb)
	c, err := g.read(g.find(tb, f, submission.One)[0])
	require.NoError(tb, err)
	require.NoError(tb, c.makeWorkers(tb.Context(), scenario.Elections))
	return c.stackOf(scenario.Elections)
}

// only is the options for grading these stages, at 10 points each.
func only(stages ...string) Options {
	rules := rubric.Default()
	rules.Weights = map[string]float64{}
	for _, stage := range stages {
		rules.Weights[stage] = 10
	}
	return Options{Rubric: rules, Seed: 1, Seeds: 1, Progress: &listener{}}
}

// listener is a Progress that can interrupt.
type listener struct {
	onGraded context.CancelFunc
	resumed  chan string
}

func (*listener) Begin(int, int) {}
func (*listener) Step()          {}

func (l *listener) Graded(s *report.Submission, resumed bool) {
	if resumed {
		l.resumed <- s.Name
	}
	if l.onGraded != nil {
		l.onGraded()
	}
}

func (c *stack) replayed(t *testing.T, job suite.Job, shrinking bool) *Replayed {
	t.Helper()
	chosen, err := scenario.Find(job.Scenario)
	require.NoError(t, err)
	replayed, err := c.replay(t.Context(), chosen, job, shrinking)
	require.NoError(t, err)
	return replayed
}

func (c *stack) plain() *suite.Worker {
	worker, _ := c.workers.Plain() // it has been built
	return worker
}
