package lab_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
)

var bareRaft = reference.Implementation(raft.Options{}).Raft

// Echo is a plain server.
type Echo struct{}

func (Echo) Say(word string, reply *string) { *reply = word }

func TestGroupsAreJudgedApartAndAPlainServerNeedsNoRaft(t *testing.T) {
	var kinds []record.MessageKind
	config := lab.Config{Seed: 1, Servers: 3, Node: bareRaft, Sink: func(e record.Event) {
		if e.Kind == record.Sent && e.Peer == "echo" {
			kinds = append(kinds, e.Message.Kind)
		}
	}}
	result := lab.Run(config, func(c *lab.Cluster) {
		var dial func(string) *labrpc.ClientEnd
		second := c.AddGroup(lab.GroupConfig{Name: "m", Servers: 3, Node: func(boot lab.Boot) lab.Node {
			dial = boot.Dial
			return bareRaft(boot)
		}})
		c.AddServer("echo", func(lab.Boot) lab.Node { return lab.Node{Services: []any{Echo{}}} }).Restart()

		// Each group leads term 1, and has a command of its own at index 1.
		for _, servers := range [][]*lab.Server{c.Servers, second.Servers} {
			require.True(t, c.Await(5*time.Second, func() bool { return c.Leader(servers...) != nil }))
			p := c.Leader(servers...).Propose()
			require.True(t, c.Await(time.Second, func() bool { return p.AppliedBy(servers...) }))
		}
		assert.Equal(t, []int{1, 1}, []int{c.LastApplied(), second.LastApplied()})

		var heard string
		second.Servers[2].Go(func() { dial("echo").Call("Echo.Say", "hello", &heard) }, func() {})
		c.Advance(time.Second)
		assert.Equal(t, "hello", heard)
	})
	assert.Equal(t, record.Pass, result.Status, result.Cause)
	assert.Equal(t, []record.MessageKind{record.Request}, kinds)
}

func TestTheRecordHoldsTheGroupTheSavesAndSlowApplies(t *testing.T) {
	var told []string
	saves := 0
	lab.Run(lab.Config{Seed: 1, Servers: 2, Node: bareRaft, Sink: func(e record.Event) {
		if told = append(told, e.Sentence().String()); e.Kind == record.Save && e.Disk.StateBytes > 0 {
			saves++
		}
	}}, func(c *lab.Cluster) {
		c.Servers[1].SlowApplies(time.Millisecond)
		c.Advance(2 * time.Second)
	})
	assert.Subset(t, told, []string{"a group of 2: n1 n2", "move: slow-applies n2 1ms"})
	assert.GreaterOrEqual(t, saves, 2, "each has saved its vote")
}

func TestRecordedChoicesReplayUnderAnotherSeed(t *testing.T) {
	digest := func(choices *lab.Choices) string {
		s := new(stage)
		return lab.Run(lab.Config{Choices: choices, Servers: 3, Node: s.boot}, func(c *lab.Cluster) {
			s.Cluster = c
			s.ping(1)
		}).Digest
	}
	first := &lab.Choices{Seed: 1, Drawn: choice.Tape{}}
	want := digest(first)
	assert.NotEqual(t, want, digest(&lab.Choices{Seed: 2}))
	assert.Equal(t, want, digest(&lab.Choices{Seed: 2, Replay: first.Drawn}))
}
