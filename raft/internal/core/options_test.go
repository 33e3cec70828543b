package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPreVoteChangesNothingAtTheVoter(t *testing.T) {
	for name, tc := range map[string]struct {
		args      PreVoteArgs
		hasLeader bool
		granted   bool
	}{
		"it could win":             {PreVoteArgs{3, 1, 1, 1, false}, false, true},
		"there is a live leader":   {PreVoteArgs{3, 1, 1, 1, false}, true, false},
		"its log is behind":        {PreVoteArgs{3, 1, 0, 0, false}, false, false},
		"that term is not a later": {PreVoteArgs{2, 1, 1, 1, false}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeWith(2, 1)
			n.AppendEntries(AppendEntriesArgs{Term: 2})
			if !tc.hasLeader {
				n.SetClock(electionMin)
			}
			assert.Equal(t, RequestVoteReply{2, tc.granted}, n.PreVote(tc.args))
			assert.Equal(t, Nobody, n.votedFor)
			assert.False(t, n.mustSave())
		})
	}
}

func TestOnlyAMajorityOfPreVotesRaisesTheTerm(t *testing.T) {
	c := clusterWith(1, nil, nil, nil)
	c[0].config.PreVote = true
	assert.False(t, c.elect(0))
	assert.Equal(t, Term(1), c[0].currentTerm)
	assert.True(t, c.elect(0, 1))
	assert.Equal(t, Term(2), c[0].currentTerm)
}

func TestCheckQuorum(t *testing.T) {
	for name, tc := range map[string]struct {
		on        bool
		reachable []ID
		role      Role
	}{
		"off and alone":      {false, nil, Leader},
		"on and alone":       {true, nil, Follower},
		"on with a majority": {true, []ID{1}, Leader},
	} {
		t.Run(name, func(t *testing.T) {
			c := clusterWith(0, nil, nil, nil)
			c[0].config.CheckQuorum = tc.on
			require.True(t, c.elect(0, 1))
			for c[0].now < electionMax {
				c[0].BeginRead() // which must not put the check off
				c[0].SetClock(c[0].Deadline())
				c[0].Tick()
				c.drain(0, tc.reachable...)
			}
			assert.Equal(t, tc.role, c[0].role)
			assert.Equal(t, Term(1), c[0].currentTerm)
		})
	}
}

func TestANoOpCommitsTheEntriesOfEarlierTerms(t *testing.T) {
	for noOp, commit := range map[bool]Index{false: 0, true: 2} {
		c := clusterWith(1, []Term{1}, []Term{1}, nil)
		c[0].config.NoOpOnElection = noOp
		require.True(t, c.elect(0, 1))
		c.drain(0, 1, 2)
		assert.Equal(t, commit, c[0].commitIndex)
	}
}

func TestAReadNeedsAnswersToCallsMadeAfterIt(t *testing.T) {
	c := clusterWith(0, nil, nil, nil)
	require.True(t, c.elect(0, 1))
	_, ok := c[0].BeginRead()
	require.False(t, ok, "it has committed nothing in its term")
	c[0].Propose("x")
	c.drain(0, 1)

	c[0].Heartbeat()
	oldAnswer := c.withheld(1)
	read, ok := c[0].BeginRead()
	require.True(t, ok)
	oldAnswer()
	assert.False(t, c[0].Confirmed(read))
	c.drain(0, 1)
	assert.True(t, c[0].Confirmed(read))

	c[0].observeTerm(2)
	assert.False(t, c[0].Confirmed(read))
}
