package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASuccessorCatchesUpAndThenStands(t *testing.T) {
	c := leased(t)
	c[1].config.PreVote = true
	index, _ := c[0].Propose("y")
	require.NoError(t, c[0].TransferLeadership(1))
	_, accepted := c[0].Propose("z")
	assert.False(t, accepted)
	require.ErrorIs(t, c[0].TransferLeadership(2), ErrBusy)
	require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{0, 1}, nil)), ErrBusy)

	c.drain(0, 2)
	assert.Equal(t, Follower, c[1].role)
	c.settle(0, 1)
	c.drain(1, 2)
	assert.True(t, c[1].Leads(2), "neither pre-vote nor the lease stood in its way")
	assert.Equal(t, index, c[1].log.lastIndex())
}

func TestATransferThatDoesNotFinishIsGivenUp(t *testing.T) {
	c := founded(t, 3, 3)
	require.NoError(t, c[0].TransferLeadership(1))
	c.drain(0)
	c[0].SetClock(electionMax)
	_, accepted := c[0].Propose("y")
	assert.True(t, accepted)
	c.settle(0, 1, 2)
	assert.Equal(t, Follower, c[1].role)
}

func TestOnlyALeaderHandsOverAndOnlyToAnotherVoter(t *testing.T) {
	c := founded(t, 3, 5)
	c.change(t, ids{0, 1, 2}, ids{3}, c.all()...)
	for _, to := range (ids{0, 3, 4, -1}) {
		require.ErrorIs(t, c[0].TransferLeadership(to), ErrNotVoter)
	}
	require.ErrorIs(t, c[1].TransferLeadership(2), ErrNotLeader)
}

func TestATimeoutNowOfAnEarlierTermIsIgnored(t *testing.T) {
	n := nodeWith(2)
	n.TimeoutNow(TimeoutNowArgs{Term: 1})
	assert.Equal(t, Follower, n.role)
}

func TestANewcomerTakesOverInAJointConfiguration(t *testing.T) {
	c, _ := joint(t)
	require.NoError(t, c[0].TransferLeadership(3))
	c.settle(0, 3)
	c.drain(3, c.all()...)
	c.settle(3, c.all()...)
	assert.True(t, c[3].Leads(2))
	assert.Equal(t, Members{Voters: ids{2, 3, 4}}, c[4].members)
}
