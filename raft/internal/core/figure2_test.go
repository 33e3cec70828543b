package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFigure2RequestVote(t *testing.T) {
	// The voter is in term 3, and its log ends with 3@2.
	for name, tc := range map[string]struct {
		votedFor ID
		args     RequestVoteArgs
		granted  bool
	}{
		"an earlier term":                      {Nobody, RequestVoteArgs{2, 1, 9, 2, false}, false},
		"an equal log":                         {Nobody, RequestVoteArgs{3, 1, 3, 2, false}, true},
		"a shorter log of the same term":       {Nobody, RequestVoteArgs{3, 1, 2, 2, false}, false},
		"a longer log of an earlier term":      {Nobody, RequestVoteArgs{3, 1, 9, 1, false}, false},
		"a shorter log of a later term":        {Nobody, RequestVoteArgs{4, 1, 1, 3, false}, true},
		"the vote is spent on another":         {2, RequestVoteArgs{3, 1, 3, 2, false}, false},
		"the same candidate asks again":        {1, RequestVoteArgs{3, 1, 3, 2, false}, true},
		"a later term brings a new vote":       {2, RequestVoteArgs{4, 1, 3, 2, false}, true},
		"a later term does not excuse the log": {2, RequestVoteArgs{4, 1, 2, 2, false}, false},
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeWith(3, 1, 2, 2)
			n.votedFor = tc.votedFor
			due := n.Deadline()
			n.SetClock(heartbeat)

			assert.Equal(t, RequestVoteReply{max(3, tc.args.Term), tc.granted}, n.RequestVote(tc.args))
			assert.Equal(t, tc.granted, n.votedFor == 1)
			assert.Equal(t, tc.granted, n.Deadline() != due, "only a granted vote resets the timer")
			assert.Equal(t, tc.granted || tc.args.Term > 3, n.mustSave())
		})
	}
}

func TestFigure2AppendEntries(t *testing.T) {
	// The follower is in term 3, with 1@1 2@2 3@2, and has committed 1.
	unchanged := []Term{1, 2, 2}
	accepted := AppendEntriesReply{Term: 3, Success: true}
	for name, tc := range map[string]struct {
		args   AppendEntriesArgs
		reply  AppendEntriesReply
		log    []Term
		commit Index
	}{
		"1: an earlier term":             {AppendEntriesArgs{2, 3, 2, entriesOf(2), 4}, AppendEntriesReply{Term: 3}, unchanged, 1},
		"2: no entry at prev":            {AppendEntriesArgs{3, 5, 3, entriesOf(3), 6}, AppendEntriesReply{3, false, 0, 4}, unchanged, 1},
		"2: another term at prev":        {AppendEntriesArgs{3, 3, 3, entriesOf(3), 4}, AppendEntriesReply{3, false, 2, 2}, unchanged, 1},
		"3: a conflict takes its tail":   {AppendEntriesArgs{3, 1, 1, entriesOf(3), 0}, accepted, []Term{1, 3}, 1},
		"3: a short request is none":     {AppendEntriesArgs{3, 0, 0, entriesOf(1, 2), 0}, accepted, unchanged, 1},
		"3: nor is a heartbeat":          {AppendEntriesArgs{3, 1, 1, nil, 0}, accepted, unchanged, 1},
		"4: only new entries are added":  {AppendEntriesArgs{3, 1, 1, entriesOf(2, 2, 3), 0}, accepted, []Term{1, 2, 2, 3}, 1},
		"5: commit follows the leader":   {AppendEntriesArgs{3, 3, 2, nil, 2}, accepted, unchanged, 2},
		"5: but not past what it proved": {AppendEntriesArgs{3, 1, 1, entriesOf(2), 3}, accepted, unchanged, 2},
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeWith(3, unchanged...)
			n.commitIndex = 1

			assert.Equal(t, tc.reply, n.AppendEntries(tc.args))
			assert.Equal(t, tc.log, n.terms())
			assert.Equal(t, tc.commit, n.commitIndex)
			assert.Equal(t, len(tc.log) != len(unchanged), n.mustSave())
		})
	}
}

func TestFigure2AnyLaterTermMakesAFollower(t *testing.T) {
	call := Call{To: 1}
	for name, hear := range map[string]func(*Node){
		"RequestVote":           func(n *Node) { n.RequestVote(RequestVoteArgs{Term: 9, CandidateID: 1}) },
		"AppendEntries":         func(n *Node) { n.AppendEntries(AppendEntriesArgs{Term: 9}) },
		"InstallSnapshot":       func(n *Node) { n.InstallSnapshot(InstallSnapshotArgs{Term: 9}) },
		"RequestVote reply":     func(n *Node) { n.RequestVoteReplied(call, RequestVoteArgs{}, RequestVoteReply{Term: 9}) },
		"PreVote reply":         func(n *Node) { n.PreVoteReplied(call, PreVoteArgs{}, RequestVoteReply{Term: 9}) },
		"AppendEntries reply":   func(n *Node) { n.AppendEntriesReplied(call, AppendEntriesArgs{}, AppendEntriesReply{Term: 9}) },
		"InstallSnapshot reply": func(n *Node) { n.InstallSnapshotReplied(call, InstallSnapshotArgs{}, InstallSnapshotReply{Term: 9}) },
	} {
		t.Run(name, func(t *testing.T) {
			c := clusterWith(1, []Term{1}, nil, nil)
			require.True(t, c.elect(0, 1))
			c[0].TakeUnsaved()
			hear(c[0])

			state, _, changed := c[0].TakeUnsaved()
			assert.Equal(t, Follower, c[0].role)
			assert.True(t, changed)
			assert.Equal(t, Term(9), state.Term)
			assert.Equal(t, Nobody, state.VotedFor)
		})
	}
}

func TestFigure2ATimeoutStartsAnElection(t *testing.T) {
	n := nodeWith(3, 1, 2)
	due := n.Deadline()
	require.True(t, electionMin <= due && due < electionMax)
	n.SetClock(due - 1)
	n.Tick()
	require.Equal(t, Follower, n.role)

	n.SetClock(due)
	n.Tick()
	args := RequestVoteArgs{Term: 4, CandidateID: 0, LastLogIndex: 2, LastLogTerm: 2}
	assert.Equal(t, []Call{{1, 1, n.now, args}, {2, 2, n.now, args}}, n.TakeCalls())
	assert.Equal(t, ID(0), n.votedFor)
	assert.True(t, n.mustSave())

	n.RequestVoteReplied(Call{To: 1}, args, RequestVoteReply{Term: 4})
	n.SetClock(n.Deadline())
	n.Tick()
	assert.Equal(t, []Call{{2, 3, n.now, args}}, n.TakeCalls(), "it asks again those that have not answered")

	n.SetClock(due + electionMax)
	n.Tick()
	assert.Equal(t, Term(5), n.currentTerm)
}

func TestFigure2ACandidateYieldsToALeaderAndKeepsItsVote(t *testing.T) {
	n := nodeWith(0)
	n.Campaign()
	n.AppendEntries(AppendEntriesArgs{Term: 1})
	assert.Equal(t, Follower, n.role)
	assert.False(t, n.RequestVote(RequestVoteArgs{Term: 1, CandidateID: 2}).VoteGranted)
}

func TestFigure2ItTakesAMajority(t *testing.T) {
	for servers := 1; servers <= 7; servers++ {
		for reached := range servers {
			var peers []ID
			for id := range ID(reached) {
				peers = append(peers, id+1)
			}
			majority := 2*(reached+1) > servers
			assert.Equal(t, majority, clusterWith(0, make([][]Term, servers)...).elect(0, peers...), "%d+1 votes of %d", reached, servers)

			c := clusterWith(0, make([][]Term, servers)...)
			require.True(t, c.elect(0, 1, 2, 3, 4, 5, 6))
			c[0].Propose("x")
			c.drain(0, peers...)
			assert.Equal(t, majority, c[0].commitIndex == 1, "%d+1 copies of %d", reached, servers)
		}
	}
}

func TestAVoteCountsOnceAndInItsOwnTerm(t *testing.T) {
	c := clusterWith(0, make([][]Term, 5)...)
	c[0].Campaign()
	oldVote := c.withheld(1)
	c[0].Campaign()
	vote := c.withheld(2)
	vote()
	vote()
	oldVote()
	assert.Equal(t, Candidate, c[0].role)
}

func TestAReplyAcknowledgesOnlyItsOwnRequest(t *testing.T) {
	c := clusterWith(0, nil, nil, nil)
	require.True(t, c.elect(0, 1))
	c[0].Propose("x")
	ack := c.withheld(1)
	c[0].Propose("y")
	ack()
	assert.Equal(t, Index(1), c[0].commitIndex)

	c.drain(0, 1)
	ack()
	assert.Equal(t, Index(2), c[0].followers[1].matchIndex, "a late copy takes nothing back")
}

func TestAReplyFromAnEarlierReignIsIgnored(t *testing.T) {
	c := clusterWith(0, nil, nil, nil)
	require.True(t, c.elect(0, 1))
	c[0].Propose("x")
	ack := c.withheld(1)
	c[0].observeTerm(2)
	require.True(t, c.elect(0, 2))
	ack()
	assert.Zero(t, c[0].followers[1].matchIndex)
}

func TestEntriesAreBatchedAndALostBatchIsSentAgain(t *testing.T) {
	c := clusterWith(0, nil, nil)
	require.True(t, c.elect(0, 1))
	c.drain(0, 1)
	for range maxBatch + 10 {
		c[0].Propose("x")
	}
	assert.Len(t, c[0].TakeCalls(), 1, "the first entry goes at once, and the others wait for its reply")

	c[0].Heartbeat()
	assert.Equal(t, 3, c.drain(0, 1), "the heartbeat, a full batch and the rest")
	assert.Equal(t, Index(maxBatch+10), c[0].commitIndex)
}
