package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// figure7 is the leader's log, and then those of followers (a) to (f).
var figure7 = [][]Term{
	{1, 1, 1, 4, 4, 5, 5, 6, 6, 6},
	{1, 1, 1, 4, 4, 5, 5, 6, 6},
	{1, 1, 1, 4},
	{1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 6},
	{1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 7, 7},
	{1, 1, 1, 4, 4, 4, 4},
	{1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3},
}

func TestFigure7(t *testing.T) {
	for name, tc := range map[string]struct {
		follower ID
		votes    bool
		requests int // until it holds all of the leader's log
	}{
		"a: one entry missing":         {1, true, 2},
		"b: many missing":              {2, true, 2},
		"c: one extra":                 {3, false, 1},
		"d: extra, of a later term":    {4, false, 1},
		"e: missing and extra":         {5, true, 3},
		"f: two terms that never were": {6, true, 3},
	} {
		t.Run(name, func(t *testing.T) {
			c := clusterWith(7, figure7...)
			require.True(t, c.elect(0, 1, 2, 3, 4, 5, 6))
			assert.Equal(t, tc.votes, c[tc.follower].votedFor == 0)

			assert.Equal(t, tc.requests, c.drain(0, tc.follower))
			assert.Equal(t, figure7[0], c[tc.follower].terms()[:10])

			c[0].Propose("x") // extra entries stay until one conflicts
			c.drain(0, tc.follower)
			assert.Equal(t, []Term{1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 8}, c[tc.follower].terms())
		})
	}
}

// figure8 plays (a) to (c): S1 leads term 4, with its entry of term 2 on a majority.
func figure8(t *testing.T) cluster {
	t.Helper()
	c := clusterWith(1, []Term{1}, []Term{1}, []Term{1}, []Term{1}, []Term{1})
	require.True(t, c.elect(0, 1, 2, 3, 4))
	c[0].Propose("x")
	c.drain(0, 1)

	require.True(t, c.elect(4, 2, 3))
	c[4].Propose("y")
	c.restart(4)

	c.restart(0)
	require.True(t, c.elect(0, 1, 2))
	c.drain(0, 1, 2)
	require.Equal(t, Term(4), c[0].currentTerm)
	require.Equal(t, []Term{1, 2}, c[2].terms())
	return c
}

func TestFigure8(t *testing.T) {
	for name, tc := range map[string]struct {
		newEntry  bool
		commit    Index
		rivalWins bool
		log       []Term
	}{
		"d: an old entry on a majority can be overwritten": {false, 0, true, []Term{1, 3}},
		"e: under an entry of this term it cannot":         {true, 3, false, []Term{1, 2, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			c := figure8(t)
			if tc.newEntry {
				c[0].Propose("z")
				c.drain(0, 1, 2)
			}
			assert.Equal(t, tc.commit, c[0].commitIndex)

			assert.Equal(t, tc.rivalWins, c.elect(4, 1, 2, 3))
			c.drain(4, 1, 2, 3)
			assert.Equal(t, tc.log, c[1].terms())
		})
	}
}

func TestFigure13InstallSnapshot(t *testing.T) {
	// The follower is in term 3, with 1@1 2@1 3@2 4@2, and has applied 2.
	for name, tc := range map[string]struct {
		args      InstallSnapshotArgs
		installed bool
		log       []Term
	}{
		"an earlier term":             {InstallSnapshotArgs{2, Snapshot{Index: 9, Term: 2}}, false, []Term{1, 1, 2, 2}},
		"a stale snapshot":            {InstallSnapshotArgs{3, Snapshot{Index: 2, Term: 1}}, false, []Term{1, 1, 2, 2}},
		"a matching suffix stays":     {InstallSnapshotArgs{3, Snapshot{Index: 3, Term: 2}}, true, []Term{2}},
		"a conflicting suffix goes":   {InstallSnapshotArgs{3, Snapshot{Index: 3, Term: 3}}, true, nil},
		"a snapshot past the log too": {InstallSnapshotArgs{3, Snapshot{Index: 9, Term: 3}}, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeWith(3, 1, 1, 2, 2)
			n.commitIndex = 2
			n.TakeCommitted()

			assert.Equal(t, InstallSnapshotReply{3}, n.InstallSnapshot(tc.args))
			assert.Equal(t, tc.log, n.terms())
			assert.Equal(t, tc.installed, n.mustSave())
			require.Equal(t, tc.installed, n.HasCommitted())
			if tc.installed {
				assert.Equal(t, &tc.args.Snapshot, n.TakeCommitted().Snapshot)
			}
		})
	}
}

func TestCompactKeepsWhatTheServiceHasNotSeen(t *testing.T) {
	n := nodeWith(2, 1, 1, 2)
	n.commitIndex = 2
	n.TakeCommitted()

	n.Compact(3, []byte("not applied"))
	n.Compact(2, []byte("right"))
	n.Compact(1, []byte("late"))
	assert.Equal(t, Snapshot{Index: 2, Term: 1, Data: []byte("right")}, n.log.snapshot)
	assert.Equal(t, []Term{2}, n.terms())

	late := AppendEntriesArgs{Term: 2, Entries: entriesOf(1, 1, 2, 2)}
	assert.True(t, n.AppendEntries(late).Success, "a request may reach back into the snapshot")
	assert.Equal(t, []Term{2, 2}, n.terms())
}

func TestASaveSaysWhichEntriesAreUnchanged(t *testing.T) {
	n := nodeWith(3)
	kept := func(prev Index, prevTerm Term, terms ...Term) int {
		n.AppendEntries(AppendEntriesArgs{3, prev, prevTerm, entriesOf(terms...), 0})
		_, kept, _ := n.TakeUnsaved()
		return kept
	}
	assert.Equal(t, 0, kept(0, 0, 1, 1))
	assert.Equal(t, 2, kept(2, 1, 2))
	assert.Equal(t, 1, kept(1, 1, 3, 3))
}
