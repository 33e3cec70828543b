package core

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// soundLeader leads term 3 with the log 1 1 2 3, of which one entry is committed.
func soundLeader(t *testing.T) *Node {
	t.Helper()
	c := clusterWith(2, []Term{1, 1, 2}, nil, nil)
	n := c[0]
	n.commitThrough(1)
	n.AssertInvariants()
	require.True(t, c.elect(0, 1))
	n.Propose("x")
	n.AssertInvariants()
	require.True(t, n.mustSave())
	return n
}

func TestEachInvariantCanFail(t *testing.T) {
	for invariant, damage := range map[string]func(n *Node){
		"the term never falls":                func(n *Node) { n.currentTerm-- },
		"a vote stands":                       func(n *Node) { n.votedFor = 1 },
		"a candidate or leader has voted":     func(n *Node) { n.currentTerm++; n.votedFor = Nobody },
		"the commit index never falls":        func(n *Node) { n.commitIndex = 0 },
		"a committed entry is never replaced": func(n *Node) { n.log.truncateAfter(0); n.log.append(entriesOf(3)...) },
		"the commit index is within the log":  func(n *Node) { n.commitThrough(5) },
		"only committed entries are applied":  func(n *Node) { n.lastApplied = 2 },
		"a snapshot covers only committed":    func(n *Node) { n.log.compact(Snapshot{Index: 2, Term: 1}) },
		"no entry is from a term":             func(n *Node) { n.log.append(entriesOf(4)...) },
		"terms never fall along the log":      func(n *Node) { n.log.append(entriesOf(2, 3)...); n.persist() },
		"a leader only appends":               func(n *Node) { n.log.truncateAfter(3) },
		"a leader commits only by an entry":   func(n *Node) { n.commitThrough(3) },
		"nextIndex is past matchIndex":        func(n *Node) { n.followers[1].matchIndex = 4 },
		"nextIndex is at most one past":       func(n *Node) { n.followers[1].nextIndex = 6 },
		"a leader steps down once":            func(n *Node) { n.members.Voters = []ID{1, 2} },
		"a change to the persistent state":    func(n *Node) { n.log.append(entriesOf(3)...) },
	} {
		t.Run(invariant, func(t *testing.T) {
			n := soundLeader(t)
			damage(n)
			defer func() { assert.Contains(t, fmt.Sprint(recover()), "broke the invariant that "+invariant) }()
			n.AssertInvariants()
		})
	}
}

func TestAssertingAllocatesNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, soundLeader(t).AssertInvariants))
}
