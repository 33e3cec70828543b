package core

import (
	"math"
	"time"
)

// Never is the deadline of a node that has no timer running.
const Never = time.Duration(math.MaxInt64)

// SetClock tells the node the time. It fires no timer.
func (n *Node) SetClock(now time.Duration) { n.now = now }

// Deadline returns the time at which Tick next has something to do.
func (n *Node) Deadline() time.Duration {
	switch n.role {
	case Leader:
		return n.heartbeatDue
	case Follower:
		return n.electionDue
	default:
		return min(n.electionDue, n.heartbeatDue)
	}
}

// Tick fires the timer that is due, if any.
func (n *Node) Tick() {
	switch {
	case n.now < n.Deadline():
	case n.role == Leader && n.config.CheckQuorum && !n.HasQuorum():
		n.becomeFollower()
	case n.role == Leader:
		n.heartbeatDue = n.now + n.config.Heartbeat
		n.Heartbeat()
	case n.now >= n.electionDue:
		n.Campaign()
	default:
		n.requestVotes() // again: a request or its reply may have been lost
	}
}

// resetElectionTimer draws a new timeout each time, so that two candidates who
// split a vote are unlikely to collide again (§5.2).
func (n *Node) resetElectionTimer() {
	if n.config.ManualElections {
		n.electionDue = Never
		return
	}
	spread := n.config.ElectionMax - n.config.ElectionMin
	n.electionDue = n.now + n.config.ElectionMin + time.Duration(n.random.Int64N(int64(spread)))
}

// ElectionDue returns when the election timer runs out. A leader has none.
func (n *Node) ElectionDue() time.Duration {
	if n.role == Leader {
		return Never
	}
	return n.electionDue
}

// SetManualElections stops the election timer, or starts it afresh.
func (n *Node) SetManualElections(manual bool) {
	n.config.ManualElections = manual
	n.resetElectionTimer()
}
