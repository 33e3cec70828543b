package raft

import (
	"cmp"
	"fmt"
	"time"

	"github.com/raftlab/raftlab/raft/internal/core"
)

// The timers that an [Options] leaves at zero.
const (
	defaultHeartbeat   = 100 * time.Millisecond
	defaultElectionMin = 400 * time.Millisecond
)

// Options tunes a server. The zero value is the Raft of the paper's figure 2.
type Options struct {
	// PreVote makes a server ask whether it could win before it raises its
	// term, so that one which was cut off does not depose a healthy leader.
	PreVote bool
	// CheckQuorum makes a leader step down when it has not heard from a
	// majority for the longest election timeout.
	CheckQuorum bool
	// NoOpOnElection makes a new leader append an entry with a nil command, so
	// that entries of earlier terms commit without waiting for a client.
	NoOpOnElection bool
	// ReadIndex enables [Raft.ReadIndex].
	ReadIndex bool
	// Lease, if above 0, lets [Raft.ReadIndex] answer with no message for this
	// long after a majority was last asked. It must be the same on all servers,
	// and below ElectionTimeout. Reads are then linearizable only while no clock
	// runs more than ElectionTimeout/Lease times as fast as the leader's.
	Lease time.Duration

	// Spares is how many of the last peers are not members at first. They wait
	// for [Raft.ChangeMembers] to bring them in. The number of the other peers
	// must be the same on every server, and at every start.
	Spares int

	// Heartbeat is the time between heartbeats: 100 ms by default.
	Heartbeat time.Duration
	// ElectionTimeout is the shortest election timeout: 400 ms by default.
	// Each timeout is drawn from between this and twice this.
	ElectionTimeout time.Duration
	// ManualElections turns the election timer off. See [Raft.Campaign].
	ManualElections bool
	// Seed decides the election timeouts, along with the server's number.
	// If it is 0, the time at which the server starts is used.
	Seed uint64

	// NoAssertions lets a server carry on where it would panic at a broken
	// invariant. It is for showing what a wrong design leads to, such as a
	// [Storage] that loses the vote.
	NoAssertions bool
	// Rules replaces [SafeRules], for the same purpose.
	Rules Rules
}

type (
	// Rules are four decisions on which Raft's safety rests. To break one,
	// embed [SafeRules] and replace that method.
	Rules = core.Rules
	// SafeRules are Raft's own.
	SafeRules = core.SafeRules
)

func (o Options) config(me, servers int) (core.Config, error) {
	heartbeat := cmp.Or(o.Heartbeat, defaultHeartbeat)
	timeout := cmp.Or(o.ElectionTimeout, defaultElectionMin)
	switch {
	case me < 0 || me >= servers:
		return core.Config{}, fmt.Errorf("there is no server %d in a cluster of %d", me, servers)
	case heartbeat < 0 || timeout <= heartbeat || timeout > time.Hour:
		return core.Config{}, fmt.Errorf("need 0 < heartbeat (%v) < election timeout (%v) <= 1h", heartbeat, timeout)
	case o.Lease < 0 || o.Lease >= timeout:
		return core.Config{}, fmt.Errorf("need 0 <= lease (%v) < election timeout (%v)", o.Lease, timeout)
	case o.Spares < 0 || o.Spares >= servers:
		return core.Config{}, fmt.Errorf("need 0 <= spares (%d) < servers (%d)", o.Spares, servers)
	}
	return core.Config{
		Me:              core.ID(me),
		Founders:        servers - o.Spares,
		Rules:           cmp.Or[Rules](o.Rules, SafeRules{}),
		Seed:            cmp.Or(o.Seed, uint64(time.Now().UnixNano())),
		Heartbeat:       heartbeat,
		ElectionMin:     timeout,
		ElectionMax:     2 * timeout,
		Lease:           o.Lease,
		ManualElections: o.ManualElections,
		PreVote:         o.PreVote,
		CheckQuorum:     o.CheckQuorum,
		NoOpOnElection:  o.NoOpOnElection,
	}, nil
}
