// Package lab runs a cluster of any Raft, or any key/value service on top of
// one, in virtual time, and holds it to the rules of the paper at every event.
//
// A script drives the run from one goroutine:
//
//	result := lab.Run(lab.Config{Seed: 7, Servers: 3, Node: myRaft}, func(c *lab.Cluster) {
//		c.Await(5*time.Second, func() bool { return c.Leader() != nil })
//		c.Leader().Crash()
//		c.Advance(2 * time.Second)
//	})
//
// Time passes only inside [Cluster.Advance] and [Cluster.Await]. There the
// network is the scheduler: it delivers one packet, waits until every
// goroutine is quiet, and looks at what changed. All that happens goes into
// one record, whose running hash is the run's digest.
//
// The lab sees only what a user of the code could: Start, GetState, applyCh,
// the disk, the clerks' results, and packets between two nodes.
package lab

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/stack"
	"github.com/raftlab/raftlab/lab/record"
)

// Config describes a run.
type Config struct {
	Seed uint64
	// Choices, if set, is drawn from in place of the seed.
	Choices *Choices
	// Servers is the size of the first group. [Cluster.AddGroup] adds more.
	Servers int
	// Node starts a server: an [Implementation]'s Raft or its KV.
	Node     func(Boot) Node
	Contract Contract
	// SnapshotEvery makes the service of a bare Raft take a snapshot each so
	// many entries. MaxRaftState is the like for a key/value server, in bytes.
	// Zero means never.
	SnapshotEvery, MaxRaftState int

	// Sink receives the record, event by event. Without one, only the digest is kept.
	Sink func(record.Event)
	// KeepGoing lets the run outlive a broken invariant; see [Cluster.Checks].
	KeepGoing bool
	// WarnOnly lists the invariants whose breach is only a warning.
	WarnOnly []Rule
	// Code lets a deadlock be traced to the student's lines.
	Code Code
}

// Code says which source files are the student's.
type Code = stack.Code

// Result is how a run ended.
type Result struct {
	Status record.Status `json:"status"` // Pass, Fail or Inconclusive
	// Cause is the first check that failed, or else that was inconclusive.
	Cause     *record.Check  `json:"cause,omitempty"`
	Warnings  []record.Check `json:"warnings,omitempty"`
	Digest    string         `json:"digest"`
	Simulated time.Duration  `json:"simulated"`
	Faults    FaultCounts    `json:"faults"`
	// Events counts those in the digest.
	Events int `json:"events,omitempty"`
	// Held is [Cluster.Held] at the end of the run.
	Held []string `json:"held,omitempty"`
}

// FaultCounts says which faults really fired in a run.
type FaultCounts struct {
	Lost       int `json:"lost,omitempty"`
	Duplicated int `json:"duplicated,omitempty"`
	Held       int `json:"held,omitempty"`
	Crashes    int `json:"crashes,omitempty"`
	Partitions int `json:"partitions,omitempty"`
}

// String gives "3 lost, 0 duplicated, 1 held, 2 crashes, 0 partitions".
func (f FaultCounts) String() string {
	return fmt.Sprintf("%d lost, %d duplicated, %d held, %d crashes, %d partitions",
		f.Lost, f.Duplicated, f.Held, f.Crashes, f.Partitions)
}

// Run boots a cluster in a synctest bubble of its own, plays script on it, and
// shuts it down. It needs no *testing.T, and must not be called in a bubble.
func Run(config Config, script func(*Cluster)) (result Result) {
	play := func() {
		c := newCluster(config)
		c.play(script)
		result = c.result()
		// A worker just exits: on a closed network, a retry loop with no pause would spin.
		if !sim.Exact() {
			c.shutDown()
		}
	}
	if sim.Exact() {
		play()
		return result
	}
	defer func() {
		// A bubble panics about goroutines that outlive Kill. They are tolerated.
		if result.Status != "" {
			_ = recover()
		}
	}()
	// synctest uses its T only to report failures, and a run reports its own.
	synctest.Test(new(testing.T), func(*testing.T) { play() })
	return result
}

func (c *Cluster) play(script func(*Cluster)) {
	defer func() {
		if cause := recover(); cause != nil && cause != (stop{}) {
			panic(cause)
		}
	}()
	c.bootGroup(c.groups[0])
	script(c)
}

func (c *Cluster) result() Result {
	result := Result{Status: record.Pass, Simulated: c.Now(), Faults: c.faults, Held: c.Held()}
	for _, check := range c.checks {
		switch {
		case check.Status == record.Warn:
			result.Warnings = append(result.Warnings, check)
		case result.Status == record.Pass, result.Status == record.Inconclusive && check.Status == record.Fail:
			result.Status, result.Cause = check.Status, &check
		}
	}
	result.Digest, result.Events = c.recorder.digest.String(), c.recorder.seq
	c.Emit(record.Event{Kind: record.End, Text: result.Digest})
	c.recorder.sink = nil
	return result
}
