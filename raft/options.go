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
}

func (o Options) config(me, servers int) (core.Config, error) {
	heartbeat := cmp.Or(o.Heartbeat, defaultHeartbeat)
	timeout := cmp.Or(o.ElectionTimeout, defaultElectionMin)
	switch {
	case me < 0 || me >= servers:
		return core.Config{}, fmt.Errorf("there is no server %d in a cluster of %d", me, servers)
	case heartbeat < 0 || timeout <= heartbeat || timeout > time.Hour:
		return core.Config{}, fmt.Errorf("need 0 < heartbeat (%v) < election timeout (%v) <= 1h", heartbeat, timeout)
	}
	return core.Config{
		Me:              core.ID(me),
		Servers:         servers,
		Seed:            cmp.Or(o.Seed, uint64(time.Now().UnixNano())),
		Heartbeat:       heartbeat,
		ElectionMin:     timeout,
		ElectionMax:     2 * timeout,
		ManualElections: o.ManualElections,
		PreVote:         o.PreVote,
		CheckQuorum:     o.CheckQuorum,
		NoOpOnElection:  o.NoOpOnElection,
	}, nil
}
