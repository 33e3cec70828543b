package raft_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

func TestChangeMembersReplacesTheOnlyServer(t *testing.T) {
	withTrio(t, raft.Options{Spares: 2}, func(t *testing.T, c *trio) {
		require.NoError(t, c.rafts[0].ChangeMembers(t.Context(), []int{2, 1}))
		for _, want := range []any{
			nil,
			raftapi.Members{Voters: []int{0}, Learners: []int{1, 2}},
			raftapi.Members{Voters: []int{1, 2}, Outgoing: []int{0}},
			raftapi.Members{Voters: []int{1, 2}},
		} {
			assert.Equal(t, want, (<-c.applied[2]).Command)
		}
		time.Sleep(20 * time.Millisecond)
		assert.True(t, leads(c.rafts[1]), "with no election timeout in between")
		require.ErrorIs(t, c.rafts[0].ChangeMembers(t.Context(), []int{1, 2}), raft.ErrNotLeader)
	})
}

func TestANewcomerThatIsDownNeverGetsAVote(t *testing.T) {
	withTrio(t, raft.Options{Spares: 1}, func(t *testing.T, c *trio) {
		c.rafts[2].Kill()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		require.ErrorIs(t, c.rafts[0].ChangeMembers(ctx, []int{0, 1, 2}), raft.ErrNotCaughtUp)
		assert.Equal(t, raftapi.Members{Voters: []int{0, 1}, Learners: []int{2}}, c.rafts[1].Status().Members)
	})
}

func TestAConfigurationThatMakesNoSenseIsRefused(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		for want, m := range map[string]raftapi.Members{
			"at least one voter":         {Learners: []int{0}},
			"no server 3 among 3":        {Voters: []int{0, 3}},
			"no server -1":               {Voters: []int{0}, Learners: []int{-1}},
			"both a voter and a learner": {Voters: []int{0, 1}, Learners: []int{1}},
		} {
			_, _, err := c.rafts[0].ProposeMembers(m.Voters, m.Learners)
			require.ErrorContains(t, err, want)
		}
		assert.Empty(t, c.rafts[0].Status().Entries)
	})
}

func TestTransferLeadership(t *testing.T) {
	withTrio(t, raft.Options{PreVote: true}, func(t *testing.T, c *trio) {
		require.NoError(t, c.rafts[0].TransferLeadership(2))
		time.Sleep(20 * time.Millisecond)
		assert.True(t, leads(c.rafts[2]))
		assert.False(t, leads(c.rafts[0]))
	})
}

func TestALeaseLastsByTheLeadersOwnClock(t *testing.T) {
	for rate, stillHeld := range map[float64]bool{1: false, 0.25: true} {
		withTrio(t, raft.Options{Lease: 300 * time.Millisecond}, func(t *testing.T, c *trio) {
			c.rafts[0].Start("x")
			<-c.applied[0]
			c.rafts[0].SetClockRate(rate)
			c.net.Partition([]string{"n1"}, []string{"n2", "n3"})
			read := func() error {
				ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
				defer cancel()
				_, err := c.rafts[0].ReadIndex(ctx)
				return err
			}
			time.Sleep(250 * time.Millisecond)
			require.NoError(t, read())
			time.Sleep(750 * time.Millisecond)
			assert.Equal(t, stillHeld, read() == nil, "at rate %v", rate)
		})
	}
}

func TestTimersFollowTheClocksRate(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.rafts[0].SetClockRate(3)
		calls := c.net.GetTotalCount()
		time.Sleep(time.Second)
		assert.Equal(t, 2*30, c.net.GetTotalCount()-calls)
		assert.Panics(t, func() { c.rafts[0].SetClockRate(0) })
	})
}
