package grade

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/starter"
)

func untouchedStarter(t *testing.T) files {
	t.Helper()
	written, err := starter.New()
	require.NoError(t, err)
	all := files{}
	for name, content := range written {
		all[name] = string(content)
	}
	return all
}

func readOne(t *testing.T, g *Grader, f files) *candidate {
	t.Helper()
	c, err := g.read(g.find(t, f, submission.One)[0])
	require.NoError(t, err)
	return c
}

func TestTheReferenceIsKnownByItsHashes(t *testing.T) {
	t.Parallel()
	reference := untouchedStarter(t)
	for _, folder := range []string{"raft", "kvraft", "kvsrv", "shardkv"} {
		reference = reference.with(load(t, "../../../"+folder).under(folder))
	}
	c := readOne(t, newGrader(t), reference)
	for _, work := range c.work {
		assert.Contains(t, referenceHashes, work.Hash, "the reference has changed, so add this line to reference.txt:\n%s %s", work.Hash, folderOf(work))
	}
	var graded report.Submission
	c.noteCode(&graded)
	require.Len(t, graded.Flags, 1)
	assert.Regexp(t, `^the code in raft, kvraft, kvsrv, shardkv, raft/internal/core, .*kvraft/rsm.* is identical to the reference's$`, graded.Flags[0])
}

func TestOnlyTheStudentsOwnFilesAreSources(t *testing.T) {
	t.Parallel()
	g := newGrader(t)
	begun := untouchedStarter(t)
	begun["raft/raft.go"] += "// begun\n"
	written, err := readOne(t, g, begun).ownFiles()
	require.NoError(t, err)
	assert.Equal(t, []string{"raft/raft.go"}, slices.Collect(maps.Keys(written)))

	own := files{"raft/extra.go": "package raft\nimport _ \"6.5840/notes\"\nfunc broken( {", "notes/notes.go": "package notes"}
	courses := files{"raft/persister.go": "package raft\ntype Persister struct{}", "raft/a_test.go": "package raft", "labrpc/labrpc.go": "package labrpc", "mr/worker.go": "package mr"}
	written, err = readOne(t, g, classic(t).with(own).with(courses)).ownFiles()
	require.NoError(t, err)
	for name, content := range own.with(files{"kvraft/server.go": classic(t)["kvraft/server.go"]}) {
		assert.Equal(t, content, string(written[name]), name)
	}
	for name := range courses {
		assert.NotContains(t, written, name)
	}
}

func TestCopiesAreFlaggedAndSkeletonsAreNot(t *testing.T) {
	t.Parallel()
	disguised := classic(t).replacing(t, "\nfunc ", "\n// My own work.\n\nfunc  ").renamed(func(name string) string { return strings.Replace(name, "raft/", "raft/my_", 1) })
	class := classic(t).under("ada").with(disguised.under("bob")).with(classic(t).doing(t, "", "").under("cy")).with(quitters(t, "dee", "eve"))
	g, options := newGrader(t), only("elections")
	options.Test, options.Undiagnosed = "elections/first-leader", true
	var sources sync.Map
	options.OnSources = func(name string, own map[string][]byte) error {
		sources.Store(name, len(own))
		return nil
	}
	graded, err := g.Grade(t.Context(), g.find(t, class, submission.Class), options)
	require.NoError(t, err)

	graded.FlagCopies() // as a merge does again
	flags := map[string][]string{}
	for _, s := range graded.Submissions {
		count, _ := sources.Load(s.Name)
		assert.NotZero(t, count, s.Name)
		if len(s.Flags) > 0 {
			flags[s.Name] = s.Flags
		}
	}
	assert.Equal(t, map[string][]string{
		"ada": {"identical code: raft is also handed in by bob"}, "bob": {"identical code: raft is also handed in by ada"},
	}, flags)
}
