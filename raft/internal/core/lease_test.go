package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const lease = 300 * time.Millisecond

// leased returns three servers. At time 0, server 0 has taken out a lease.
func leased(t *testing.T) cluster {
	t.Helper()
	c := founded(t, 3, 3)
	for _, n := range c {
		n.config.Lease = lease
	}
	c.settle(0, 1, 2)
	require.True(t, c[0].HoldsLease())
	return c
}

func TestALeaseRunsFromTheSendingAndNotTheAnswer(t *testing.T) {
	c := leased(t)
	c[0].SetClock(time.Second)
	c[0].Heartbeat()
	answer := c.withheld(1)
	c[0].SetClock(time.Second + lease - 1)
	assert.False(t, c[0].HoldsLease())
	answer()
	assert.True(t, c[0].HoldsLease())
	c[0].SetClock(time.Second + lease)
	assert.False(t, c[0].HoldsLease())
}

func TestNobodyVotesOrStandsDuringALease(t *testing.T) {
	for name, before := range map[string]func(cluster){
		"as it is":        func(cluster) {},
		"after a restart": func(c cluster) { c.restart(1) },
	} {
		t.Run(name, func(t *testing.T) {
			c := leased(t)
			before(c)
			c[1].SetClock(electionMin - 1)
			c[2].SetClock(electionMin)
			c[1].Campaign()
			assert.False(t, c.elect(2, 0, 1))
			assert.Equal(t, Term(1), c[1].currentTerm)
			c[1].SetClock(electionMin)
			assert.True(t, c.elect(2, 1))
		})
	}
}

func TestANewLeaderHasNoLeaseUntilItCommits(t *testing.T) {
	c := leased(t)
	c.forgetLeader()
	require.True(t, c.elect(1, 2))
	c.settle(1, 2)
	assert.False(t, c[1].HoldsLease())
	c[1].Propose("y")
	c.settle(1, 2)
	assert.True(t, c[1].HoldsLease())
}

func TestATransferEndsLeasesForTheTerm(t *testing.T) {
	c := leased(t)
	require.NoError(t, c[0].TransferLeadership(1))
	c.drain(0) // for all that it knows, the TimeoutNow is only late
	c.forgetLeader()
	c.settle(0, 1, 2)
	assert.True(t, c[0].Leads(1))
	assert.False(t, c[0].HoldsLease())
}
