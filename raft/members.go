package raft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// The name is part of the stored state.
func init() { labgob.RegisterName("raft.members", core.Members{}) }

// The reasons for which a leader refuses a change or a transfer for now.
var (
	// ErrBusy means that an earlier change or transfer is not finished.
	ErrBusy = core.ErrBusy
	// ErrNewLeader means that the leader has yet to commit an entry of its own
	// term. It has one under way.
	ErrNewLeader = core.ErrNewLeader
	// ErrNotCaughtUp means that a new voter is not a learner that has caught up.
	ErrNotCaughtUp = core.ErrNotCaughtUp
)

var _ raftapi.Reconfigurable = (*Raft)(nil)

// ProposeMembers implements [raftapi.Reconfigurable]. It takes one step, and
// [Raft.ChangeMembers] takes all that are needed.
func (rf *Raft) ProposeMembers(voters, learners []int) (index, term int, err error) {
	if err := rf.checkMembers(voters, learners); err != nil {
		return 0, 0, err
	}
	err = ErrNotLeader
	rf.step(func() {
		var at core.Index
		at, err = rf.node.ProposeMembers(convert[core.ID](voters), convert[core.ID](learners))
		index, term = int(at), int(rf.node.Term())
	})
	return index, term, err
}

func (rf *Raft) checkMembers(voters, learners []int) error {
	if len(voters) == 0 {
		return errors.New("raft: a cluster needs at least one voter")
	}
	for _, server := range slices.Concat(voters, learners) {
		if server < 0 || server >= len(rf.peers) {
			return fmt.Errorf("raft: there is no server %d among %d peers", server, len(rf.peers))
		}
		if slices.Contains(voters, server) && slices.Contains(learners, server) {
			return fmt.Errorf("raft: server %d cannot be both a voter and a learner", server)
		}
	}
	return nil
}

// changePoll is how often ChangeMembers looks whether it can take its next step.
const changePoll = 10 * time.Millisecond

// ChangeMembers makes these servers the voters, with no learners, and returns
// once that is committed. Newcomers first catch up as learners. After an error
// the change may be partly done, and may yet finish: call it again, at the leader.
func (rf *Raft) ChangeMembers(ctx context.Context, voters []int) error {
	if err := rf.checkMembers(voters, nil); err != nil {
		return err
	}
	change := memberChange{voters: convert[core.ID](slices.Compact(slices.Sorted(slices.Values(voters))))}
	for {
		err := ErrNotLeader
		rf.step(func() { err = change.advance(rf.node) })
		if err == nil || errors.Is(err, ErrNotLeader) {
			return err
		}
		select {
		case <-time.After(changePoll):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		}
	}
}

// memberChange is one call of ChangeMembers.
type memberChange struct {
	voters   []core.ID
	proposed bool // until then, a match may be the stale view of a deposed leader
}

// advance returns nil if the change is done. Otherwise it takes the next step
// if it can, and returns what there is to wait for.
func (c *memberChange) advance(node *core.Node) error {
	now, index := node.Members()
	if c.proposed && index <= node.CommitIndex() && slices.Equal(now.Voters, c.voters) && len(now.Outgoing)+len(now.Learners) == 0 {
		return nil
	}
	_, err := node.ProposeMembers(c.voters, nil)
	c.proposed = c.proposed || err == nil
	newcomers := slices.DeleteFunc(slices.Clone(c.voters), func(id core.ID) bool { return slices.Contains(now.Voters, id) })
	if errors.Is(err, ErrNotCaughtUp) && !slices.Equal(now.Learners, newcomers) {
		_, err = node.ProposeMembers(now.Voters, newcomers)
	}
	return cmp.Or(err, ErrBusy)
}

// TransferLeadership begins to hand over to another voter, and returns at once.
// Start is refused until that server has stood, or for the longest election
// timeout. GetState tells how it went.
func (rf *Raft) TransferLeadership(to int) error {
	err := ErrNotLeader
	rf.step(func() { err = rf.node.TransferLeadership(core.ID(to)) })
	return err
}

// forService gives a configuration the type that a service knows.
func forService(command any) any {
	if members, isChange := command.(core.Members); isChange {
		return exportMembers(members)
	}
	return command
}

func exportMembers(m core.Members) raftapi.Members {
	return raftapi.Members{Voters: convert[int](m.Voters), Outgoing: convert[int](m.Outgoing), Learners: convert[int](m.Learners)}
}

func convert[To, From ~int](servers []From) (converted []To) {
	for _, server := range servers {
		converted = append(converted, To(server))
	}
	return converted
}
