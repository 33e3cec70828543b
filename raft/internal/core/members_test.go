package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type ids = []ID

// founded returns a cluster of which the first founders are voters. Server 0
// leads, and has committed an entry.
func founded(t *testing.T, founders, servers int) cluster {
	t.Helper()
	var c cluster
	for id := range ID(servers) {
		c = append(c, New(configOf(id, founders), Stable{VotedFor: Nobody}))
	}
	require.True(t, c.elect(0, c.all()...))
	c[0].Propose("x")
	c.settle(0, c.all()...)
	return c
}

func (c cluster) all() (all []ID) {
	for id := range ID(len(c)) {
		all = append(all, id)
	}
	return all
}

// settle lets a leader bring those that it can reach up to date.
func (c cluster) settle(leader ID, reachable ...ID) {
	for range 2 {
		c[leader].Heartbeat()
		c.drain(leader, reachable...)
	}
}

// change has server 0 begin a change, which then goes as far as it can.
func (c cluster) change(t *testing.T, voters, learners ids, reachable ...ID) Index {
	t.Helper()
	index, err := c[0].ProposeMembers(voters, learners)
	require.NoError(t, err)
	c.settle(0, reachable...)
	return index
}

// forgetLeader lets enough time pass that no server counts on a leader.
func (c cluster) forgetLeader() {
	for _, n := range c {
		n.SetClock(n.now + electionMax)
	}
}

func refusal(_ Index, err error) error { return err }

// joint returns {0,1,2} on its way to {2,3,4}, with the joint entry at server 0 alone.
func joint(t *testing.T) (cluster, Index) {
	t.Helper()
	c := founded(t, 3, 5)
	c.change(t, ids{0, 1, 2}, ids{3, 4}, c.all()...)
	return c, c.change(t, ids{2, 3, 4}, nil)
}

func TestOneServerGrowsToTwoByWayOfALearner(t *testing.T) {
	c := founded(t, 1, 2)
	require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{0, 1}, nil)), ErrNotCaughtUp)
	assert.Equal(t, c.change(t, ids{0}, ids{1}), c[0].commitIndex, "a learner holds up nothing")
	require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{0, 1}, nil)), ErrNotCaughtUp)

	c.settle(0, 1)
	index := c.change(t, ids{0, 1}, nil)
	assert.Equal(t, Members{Voters: ids{0, 1}}, c[0].members, "one voter more needs no joint configuration")
	assert.Less(t, c[0].commitIndex, index, "the new majority decides from the moment of the append")
	c.settle(0, 1)
	assert.Equal(t, index, c[1].commitIndex)
}

func TestALearnerThatHasFallenBehindOrSilentIsNotPromoted(t *testing.T) {
	for name, neglect := range map[string]func(cluster){
		"silent": cluster.forgetLeader,
		"behind": func(c cluster) {
			for range maxBatch + 1 {
				c[0].Propose("y")
			}
		},
	} {
		c := founded(t, 1, 2)
		c.change(t, ids{0}, ids{1}, 1)
		neglect(c)
		require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{0, 1}, nil)), ErrNotCaughtUp, name)
	}
}

func TestALearnerCountsForNothingAndNeverStands(t *testing.T) {
	c := founded(t, 3, 6)
	c.change(t, ids{0, 1, 2}, ids{3, 4}, c.all()...)
	index, _ := c[0].Propose("y")
	c.settle(0, 3, 4)
	assert.Equal(t, index, c[4].log.lastIndex())
	assert.Less(t, c[0].commitIndex, index)

	c.forgetLeader()
	assert.False(t, c.elect(1, 3, 4))
	for _, outsider := range (ids{3, 5}) {
		c[outsider].Tick()
		assert.Equal(t, Follower, c[outsider].role)
		assert.Greater(t, c[outsider].Deadline(), c[outsider].now, "or its driver would spin")
	}
}

func TestAVoterThatStillThinksItselfALearnerVotes(t *testing.T) {
	c := founded(t, 2, 3)
	c.change(t, ids{0, 1}, ids{2}, 1, 2)
	c.change(t, ids{0, 1, 2}, nil, 1)
	require.Equal(t, ids{2}, c[2].members.Learners)
	assert.True(t, c.elect(1, 2))
}

func TestACandidateThatAVoterHasNeverHeardOfCanWin(t *testing.T) {
	c := founded(t, 3, 4)
	c.change(t, ids{0, 1, 2}, ids{3}, 1, 3)
	c.change(t, ids{0, 1, 2, 3}, nil, 1, 3)
	c.forgetLeader()
	assert.True(t, c.elect(3, 1, 2))
}

func TestOneChangeAtATime(t *testing.T) {
	c := founded(t, 3, 3)
	c.change(t, ids{0, 1}, nil)
	require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{0}, nil)), ErrBusy)
	require.ErrorIs(t, refusal(c[1].ProposeMembers(ids{0}, nil)), ErrNotLeader)

	c, _ = joint(t)
	require.ErrorIs(t, refusal(c[0].ProposeMembers(ids{2, 3, 4}, nil)), ErrBusy)
}

func TestANewLeaderCommitsBeforeItChangesAnything(t *testing.T) {
	c := founded(t, 3, 3)
	require.True(t, c.elect(1, 2))
	for range 2 {
		require.ErrorIs(t, refusal(c[1].ProposeMembers(ids{1, 2}, nil)), ErrNewLeader)
	}
	assert.Equal(t, []Term{1, 2}, c[1].terms(), "one no-op")
	c.settle(1, 2)
	assert.NoError(t, refusal(c[1].ProposeMembers(ids{1, 2}, nil)))
}

func TestAJointConfigurationNeedsBothMajorities(t *testing.T) {
	for name, tc := range map[string]struct {
		reachable ids
		enough    bool
	}{
		"only the old": {ids{1, 2}, false},
		"only the new": {ids{3, 4}, false},
		"both":         {ids{2, 3}, true},
	} {
		t.Run(name, func(t *testing.T) {
			c, index := joint(t)
			c.settle(0, tc.reachable...)
			assert.Equal(t, tc.enough, c[0].commitIndex >= index)

			c, _ = joint(t)
			c.restart(0)
			c.forgetLeader()
			assert.Equal(t, tc.enough, c.elect(0, tc.reachable...))
		})
	}
}

func TestTwoVotersComeAndGoTogether(t *testing.T) {
	c := founded(t, 1, 3)
	c.change(t, ids{0}, ids{1, 2}, 1, 2)
	for _, voters := range []ids{{0, 1, 2}, {0}} {
		index := c.change(t, voters, nil, 1, 2)
		assert.Equal(t, index+1, c[0].commitIndex, "a joint entry, and then the new one")
		assert.Equal(t, Members{Voters: voters}, c[0].members)
	}
}

func TestTheNextLeaderFinishesAJointChange(t *testing.T) {
	c, index := joint(t)
	c[0].Heartbeat()
	c.drain(0, 1, 2)
	require.True(t, c.elect(2, 1, 3))
	c.settle(2, 1, 3)
	assert.Equal(t, Members{Voters: ids{2, 3, 4}}, c[2].members)
	assert.Equal(t, index+2, c[2].commitIndex)
}

func TestDemotedVotersVoteUntilTheJointConfigurationEnds(t *testing.T) {
	c := founded(t, 3, 3)
	index := c.change(t, ids{0}, ids{1, 2})
	assert.Less(t, c[0].commitIndex, index)
	progress := c[0].followers[1]
	c.settle(0, 1)
	assert.Equal(t, Members{Voters: ids{0}, Learners: ids{1, 2}}, c[0].members)
	assert.Same(t, progress, c[0].followers[1])

	c.change(t, ids{0, 1}, ids{2}, 1)
	assert.Equal(t, Members{Voters: ids{0, 1}, Learners: ids{2}}, c[1].members)
}

func TestRepeatsAndOrderMeanNothing(t *testing.T) {
	c := founded(t, 3, 5)
	for range 2 {
		c.change(t, ids{2, 0, 1, 0}, ids{4, 3, 4}, 1)
		assert.Equal(t, Members{Voters: ids{0, 1, 2}, Learners: ids{3, 4}}, c[1].members)
	}
}

func TestARemovedLeaderLeadsUncountedAndThenHandsOver(t *testing.T) {
	c := founded(t, 3, 3)
	index := c.change(t, ids{1, 2}, nil, 1)
	assert.Equal(t, Leader, c[0].role)
	assert.Less(t, c[0].commitIndex, index, "it and one other are no majority of {1,2}")

	c.settle(0, 1, 2)
	assert.Equal(t, index, c[2].commitIndex)
	_, accepted := c[0].Propose("y")
	assert.False(t, accepted)
	c[0].Campaign()
	assert.Equal(t, Follower, c[0].role)
	c.drain(1, 2)
	assert.Equal(t, Leader, c[1].role)
}

func TestAServerThatIsBeingRemovedStandsIfItMust(t *testing.T) {
	c := founded(t, 2, 2)
	c.change(t, ids{1}, nil)
	c.restart(0)
	c.forgetLeader()
	require.False(t, c.elect(1, 0), "it lacks the entry, so it needs a vote that it cannot get")
	require.False(t, c.elect(0), "its own vote does not count")
	require.True(t, c.elect(0, 1))
	c.settle(0, 1)
	assert.Equal(t, Leader, c[1].role)
}

func TestARemovedServerDoesNotDisrupt(t *testing.T) {
	c := founded(t, 3, 3)
	c[0].Heartbeat()
	lateAck := c.withheld(2)
	c.change(t, ids{0, 1}, nil, 1, 2)
	lateAck()
	assert.Empty(t, c[0].TakeCalls())

	assert.False(t, c.elect(2, 0, 1))
	assert.True(t, c[0].Leads(1))
	assert.Equal(t, Term(1), c[1].currentTerm)
}

func TestAConfigurationThatIsOverwrittenIsUndone(t *testing.T) {
	for name, replace := range map[string]func(leader *Node){
		"by entries":    func(*Node) {},
		"by a snapshot": func(leader *Node) { leader.TakeCommitted(); leader.Compact(leader.commitIndex, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			c := founded(t, 3, 3)
			c.change(t, ids{0, 1}, nil)
			require.True(t, c.elect(1, 2))
			c[1].Propose("y")
			c.settle(1, 2)
			replace(c[1])
			c.settle(1, 0)
			assert.Equal(t, Members{Voters: ids{0, 1, 2}}, c[0].members)
			assert.Equal(t, ids{1, 2}, c[0].peers)
		})
	}
}

func TestASnapshotHoldsTheConfigurationOfItsOwnIndex(t *testing.T) {
	c, index := joint(t)
	c[0].TakeCommitted()
	c[0].Compact(index-1, nil)
	assert.Equal(t, Members{Voters: ids{0, 1, 2}, Learners: ids{3, 4}}, c[0].log.snapshot.Members)
	c.restart(0)
	assert.True(t, c[0].members.isJoint())
}

func TestANewcomerLearnsTheConfigurationFromASnapshot(t *testing.T) {
	c := founded(t, 1, 2)
	index := c.change(t, ids{0}, ids{1})
	c[0].TakeCommitted()
	c[0].Compact(index, nil)
	c.settle(0, 1)
	require.Empty(t, c[1].log.entries)
	assert.Equal(t, c[0].members, c[1].members)
	c.restart(1)
	assert.Equal(t, c[0].members, c[1].members)
}
