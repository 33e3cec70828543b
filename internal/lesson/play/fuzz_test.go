package play_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/narrate"
	"github.com/raftlab/raftlab/internal/lesson/play"
	"github.com/raftlab/raftlab/lab/record"
)

func scripts(tb testing.TB) (texts [][]byte) {
	tb.Helper()
	paths, err := filepath.Glob("../../../traces/lessons/*/*.trace")
	require.NoError(tb, err)
	for _, path := range append(paths, "../../../traces/testdata/version-1.trace", "../../../traces/testdata/version-2.trace") {
		text, err := os.ReadFile(path)
		require.NoError(tb, err)
		texts = append(texts, text)
	}
	return texts
}

func FuzzParse(f *testing.F) {
	for _, text := range scripts(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if script, err := play.Parse(text); err != nil {
			require.NotEmpty(t, err.Message)
			require.LessOrEqual(t, err.Line, 1+bytes.Count(text, []byte("\n"))+bytes.Count(text, []byte("\r")))
		} else {
			require.NotNil(t, script)
		}
	})
}

// moves is what a curious reader might try, in any order.
var moves = strings.Split(`elect n1;elect n2;campaign n2 n3;restart n1;restart n3;restart all;snapshot all;wait 700ms;heal;heal;`+
	`partition n1 | n2 n3;partition n3 | n1 n2;cut n2 to n1;freeze n2;resume n2;hold every entries;hold next request;`+
	`hold next reply;lose next reply;copy next message;duplicate every message;release;propose x at n1;expire alice;quota 1;`+
	`alice add b 1 at n1;alice add b 2 at n2;alice get b at n3;alice read b at n1;alice close at n1;alice status 1 at n2;`+
	`retry alice at n1;restart alice;bob append s x at n1;bob append s y at n2;retry bob at n2;restart bob;`+
	`members n1 n2 n3 learners n4 n5;members n2 n3 n4;members n1 n2;members n1 n2 n3 n4;transfer n2;transfer n4;elect n4;tear n3;clock n1 2`, ";")

// FuzzPlay keeps those of its moves that can happen. No order of them may
// panic or hang, differ on a second run, or break a rule of the right design.
func FuzzPlay(f *testing.F) {
	f.Add([]byte{18, 25, 1, 31, 16, 33, 34, 21, 5, 0, 28})
	f.Add([]byte{13, 17, 33, 33, 33, 36, 35, 14, 21, 6, 4, 23, 25})
	f.Add([]byte{37, 44, 25, 38, 1, 42, 45, 5, 43, 26})
	fuzzSteps(f, "version 2\ncluster 3 spares 2\nwith read-index\nelect n1\nregister alice\nregister bob window 2\n", moves)
}

// FuzzPlayWithGroups is the same for a sharded store.
func FuzzPlayWithGroups(f *testing.F) {
	f.Add([]byte{11, 1, 5, 4, 16, 6, 18, 12, 7, 20, 14})
	fuzzSteps(f, "version 2\ncluster 1\ngroups 2 of 2\nelect n1\nelect g1-1\nelect g2-1\njoin g1 g2\npoll g1 g2\nclient alice\n", strings.Split(
		`join g1;move shard 8 to g1;move shard 8 to g2;leave g1 g2;poll g1;poll g2;hand-over g2;hand-over g1;restart g1-1;elect g1-2;snapshot all;`+
			`alice add b 1 at g2;alice add b 2 at g1;retry alice;alice read b;hold next request;copy next request;lose next reply;release;`+
			`restart alice;wait 1100ms;alice close;expire alice;restart admin;freeze g2-1;resume g2-1`, ";"))
}

func fuzzSteps(f *testing.F, opening string, moves []string) {
	f.Helper()
	f.Fuzz(func(t *testing.T, choices []byte) {
		text := opening
		for _, choice := range choices[:min(len(choices), 24)] {
			longer := text + moves[int(choice)%len(moves)] + "\n"
			if _, broken := run(t, longer); broken != "Impossible Step" {
				require.Empty(t, broken, longer)
				text = longer
			}
		}
		first, _ := run(t, text)
		second, _ := run(t, text)
		require.Equal(t, narrate.Text(first), narrate.Text(second))
		require.Equal(t, first.Events[len(first.Events)-1], second.Events[len(second.Events)-1], text)
	})
}

func run(t *testing.T, text string) (played *record.Record, broken string) {
	t.Helper()
	script, err := play.Parse([]byte(text))
	require.Nil(t, err)
	played = script.Play("fuzz")
	for _, e := range played.Events {
		if e.Kind == record.Checked && e.Check.Status == record.Fail {
			return played, e.Check.Name
		}
	}
	return played, ""
}
