package worker

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// calibrate is a gentle run of the bare Raft, from which the diagnosis learns what the student's
// fields mean. It makes the term, the vote, the last index, the commit index and the snapshot's index
// all differ, and change at different times. Its verdict counts for nothing.
func calibrate(impl lab.Implementation, options scenario.Options) lab.Result {
	if impl.Raft == nil {
		return lab.Result{Status: record.Skipped, Digest: "-"}
	}
	config := lab.Config{Seed: options.Seed, Servers: 3, Node: impl.Raft, Contract: impl.Contract, Sink: options.Sink, Code: options.Code}
	if impl.Snapshots {
		config.SnapshotEvery = 4 + int(options.Seed%2)
	}
	return lab.Run(config, func(c *lab.Cluster) {
		if leader := grow(c, c.Servers, 3); leader == nil {
			return
		}
		for round := range 2 {
			// The leader is left behind, with entries that never commit. Then it must catch up.
			old := c.Leader(c.Servers...)
			if old == nil {
				return
			}
			others := drive.Without(c.Servers, old)
			c.Partition(lab.Names(old), lab.Names(others...))
			for range 1 + round {
				old.Propose()
			}
			if grow(c, others, 3+round) == nil {
				return
			}
			if round == 1 {
				old.Restart()
			}
			c.Heal()
			c.Advance(time.Second / 2)
			grow(c, c.Servers, 1)
		}
		refuseVotes(c)
	})
}

// refuseVotes has a follower fall behind, and then ask another for its vote.
func refuseVotes(c *lab.Cluster) {
	leader := c.Leader(c.Servers...)
	if leader == nil {
		return
	}
	followers := drive.Without(c.Servers, leader)
	c.Partition(lab.Names(followers[0]), lab.Names(leader, followers[1]))
	grow(c, []*lab.Server{leader, followers[1]}, 4)
	term := followers[0].Term()
	c.Await(2*time.Second, func() bool { return followers[0].Term() > term })
	c.Advance(100 * time.Millisecond) // so that its timer runs out before the other's
	c.Partition(lab.Names(leader), lab.Names(followers...))
	c.Await(4*time.Second, followers[1].Leads)
	grow(c, followers, 2)
}

// grow adds entries one by one, and says each time when all have applied it. It returns nil if there is no leader.
// Of code that never applies anything it says so all the same, since its commit index may still move.
func grow(c *lab.Cluster, group []*lab.Server, entries int) (leader *lab.Server) {
	for range entries {
		if !c.Await(4*time.Second, func() bool { return slices.ContainsFunc(group, (*lab.Server).Leads) }) {
			return nil
		}
		leader = c.Leader(group...)
		proposal := leader.Propose()
		applied := c.Await(time.Second, func() bool { return proposal.AppliedBy(group...) })
		if leader.Leads() && (applied || !proposal.Committed() && c.LastApplied() == 0) {
			c.Advance(20 * time.Millisecond)
			c.Emit(record.Event{Kind: record.Note, Node: leader.Name, Members: lab.Names(group...), Text: wire.AtRest})
		}
	}
	return leader
}
