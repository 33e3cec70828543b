package raft_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// trio is three servers, of which the first leads. Nobody reads their apply
// channels unless a test does.
type trio struct {
	net     *labrpc.Network
	rafts   [3]*raft.Raft
	disks   [3]raftapi.Persister
	applied [3]chan raftapi.ApplyMsg
}

// withTrio runs test in a bubble, which fails it if a goroutine outlives Kill.
func withTrio(t *testing.T, options raft.Options, test func(*testing.T, *trio)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &trio{net: labrpc.New(labrpc.Config{Latency: time.Millisecond})}
		defer c.net.Cleanup()
		for me := range c.rafts {
			var peers []*labrpc.ClientEnd
			for peer := range c.rafts {
				peers = append(peers, c.net.Dial(name(me), name(peer)))
			}
			c.applied[me] = make(chan raftapi.ApplyMsg)
			rf, err := raft.New(peers, me, raft.NewStorage(&c.disks[me]), c.applied[me], options)
			require.NoError(t, err)
			defer rf.Kill()
			c.rafts[me] = rf
			server := labrpc.MakeServer()
			server.AddService(labrpc.MakeService(rf))
			c.net.AddServer(name(me), server)
		}
		c.rafts[0].Campaign()
		time.Sleep(20 * time.Millisecond)
		require.True(t, leads(c.rafts[0]))
		test(t, c)
	})
}

func name(server int) string { return fmt.Sprint("n", server+1) }

func leads(rf *raft.Raft) bool {
	_, isLeader := rf.GetState()
	return isLeader
}

func TestItIsSparingWithCallsAndBytes(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		calls := c.net.GetTotalCount()
		time.Sleep(time.Second)
		assert.Equal(t, 2*10, c.net.GetTotalCount()-calls, "ten heartbeats a second to each follower")

		calls = c.net.GetTotalCount()
		for i := range 12 {
			c.rafts[0].Start(i)
		}
		for range 12 {
			<-c.applied[0]
		}
		assert.Equal(t, 2*2, c.net.GetTotalCount()-calls, "the first entry at once, and the rest in one batch")

		bytes := c.net.GetTotalBytes()
		for range 10 {
			c.rafts[0].Start(strings.Repeat("x", 5000))
			<-c.applied[0]
		}
		assert.InEpsilon(t, 2*10*5000, c.net.GetTotalBytes()-bytes, 0.2, "each entry about once to each follower")
	})
}

func TestTheReaderMayTakeSnapshotsAndBeSlow(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.net.Partition([]string{"n1", "n2"}, []string{"n3"})
		c.rafts[2].Freeze()
		for i := 1; i <= 95; i++ {
			c.rafts[0].Start(i)
			time.Sleep(50 * time.Millisecond)
			require.Equal(t, raftapi.ApplyMsg{CommandValid: true, Command: i, CommandIndex: i}, <-c.applied[0])
			if i%10 == 0 {
				c.rafts[0].Snapshot(i, []byte{byte(i)})
			}
			require.Less(t, c.rafts[0].PersistBytes(), 400)
		}

		c.net.Heal()
		assert.Equal(t, raftapi.ApplyMsg{SnapshotValid: true, Snapshot: []byte{90}, SnapshotTerm: 1, SnapshotIndex: 90}, <-c.applied[2])
		assert.Equal(t, 91, (<-c.applied[2]).CommandIndex)
		assert.Equal(t, []byte{90}, c.disks[2].ReadSnapshot())
	})
}

func TestNothingRunsOnAfterKill(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.rafts[0].Start("committed, and never read")
		time.Sleep(time.Second)
		c.net.Hold(labrpc.Link{})
		c.rafts[0].Start("in flight")
		synctest.Wait()

		for _, rf := range c.rafts {
			rf.Kill()
		}
		calls, disk := c.net.GetTotalCount(), c.disks[0].ReadRaftState()
		_, _, accepted := c.rafts[0].Start("too late")
		time.Sleep(time.Minute)

		assert.False(t, accepted)
		assert.False(t, leads(c.rafts[0]))
		assert.Equal(t, calls, c.net.GetTotalCount())
		assert.Equal(t, disk, c.disks[0].ReadRaftState())
	})
}

func TestAKilledFollowerAcknowledgesNothing(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.rafts[1].Kill()
		c.rafts[2].Kill()
		time.Sleep(time.Second)
		assert.False(t, c.rafts[0].HasQuorum())
	})
}

func TestAFrozenServerKeepsTheRestOfItsTimeout(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.net.Partition([]string{"n1", "n2"}, []string{"n3"})
		c.rafts[2].Freeze()
		time.Sleep(time.Minute)
		c.rafts[2].Resume()
		time.Sleep(300 * time.Millisecond)
		assert.Equal(t, "follower", c.rafts[2].Status().Role)
		time.Sleep(500 * time.Millisecond)
		assert.Equal(t, "candidate", c.rafts[2].Status().Role)
	})
}

func TestReadIndex(t *testing.T) {
	withTrio(t, raft.Options{ReadIndex: true}, func(t *testing.T, c *trio) {
		_, err := c.rafts[1].ReadIndex(t.Context())
		require.ErrorIs(t, err, raft.ErrNotLeader)
		_, err = c.rafts[0].ReadIndex(t.Context())
		require.ErrorIs(t, err, raft.ErrNoReadIndex)

		c.rafts[0].Start("x")
		<-c.applied[0]
		index, err := c.rafts[0].ReadIndex(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 1, index)

		c.net.Partition([]string{"n1"}, []string{"n2", "n3"})
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		_, err = c.rafts[0].ReadIndex(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(time.Second, c.net.Heal)
		_, err = c.rafts[0].ReadIndex(t.Context())
		require.ErrorIs(t, err, raft.ErrNotLeader)
	})
}

func TestReadIndexIsOffByDefault(t *testing.T) {
	withTrio(t, raft.Options{}, func(t *testing.T, c *trio) {
		c.rafts[0].Start("x")
		<-c.applied[0]
		_, err := c.rafts[0].ReadIndex(t.Context())
		assert.ErrorIs(t, err, raft.ErrNoReadIndex)
	})
}

func TestNewRefusesWhatMakesNoSense(t *testing.T) {
	for want, tc := range map[string]struct {
		me      int
		options raft.Options
	}{
		"no server 3 in a cluster of 3":             {me: 3},
		"heartbeat (1s) < election timeout (400ms)": {options: raft.Options{Heartbeat: time.Second}},
		"lease (400ms) < election timeout (400ms)":  {options: raft.Options{Lease: 400 * time.Millisecond}},
		"spares (3) < servers (3)":                  {options: raft.Options{Spares: 3}},
		"heartbeat (-1ns)":                          {options: raft.Options{Heartbeat: -1}},
	} {
		_, err := raft.New(make([]*labrpc.ClientEnd, 3), tc.me, raft.NewStorage(raftapi.MakePersister()), nil, tc.options)
		assert.ErrorContains(t, err, want)
	}
}
