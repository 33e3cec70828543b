package kvraft_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// trio is three servers, of which the first leads.
type trio struct {
	net     *labrpc.Network
	servers [3]*kvraft.KVServer
	disks   [3]raftapi.Persister
}

// withTrio runs test in a bubble, which fails it if a goroutine outlives Kill.
func withTrio(t *testing.T, options kvraft.Options, test func(*testing.T, *trio)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &trio{net: labrpc.New(labrpc.Config{Latency: time.Millisecond})}
		defer c.net.Cleanup()
		for me := range c.servers {
			name := fmt.Sprint("n", me+1)
			kv, err := kvraft.NewServer(c.dial(name), me, raft.NewStorage(&c.disks[me]), options)
			require.NoError(t, err)
			defer kv.Kill()
			c.servers[me] = kv
			server := labrpc.MakeServer()
			server.AddService(labrpc.MakeService(kv))
			server.AddService(labrpc.MakeService(kv.Raft()))
			c.net.AddServer(name, server)
		}
		c.servers[0].Raft().Campaign()
		time.Sleep(20 * time.Millisecond)
		test(t, c)
	})
}

func (c *trio) dial(from string) []*labrpc.ClientEnd {
	return []*labrpc.ClientEnd{c.net.Dial(from, "n1"), c.net.Dial(from, "n2"), c.net.Dial(from, "n3")}
}

func (c *trio) submit(server int, request kvapi.Request) (reply kvapi.Reply) {
	c.servers[server].Submit(&request, &reply)
	return reply
}

// sessions counts them at a follower.
func (c *trio) sessions() (count int) {
	c.servers[2].Inspect(func(state *machine.State) { count = len(state.Sessions) })
	return count
}

var register = kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}}

func TestTheLogAndTheSnapshotStaySmall(t *testing.T) {
	withTrio(t, kvraft.Options{MaxRaftState: 1000}, func(t *testing.T, c *trio) {
		ck, began := kvraft.MakeClerk(c.dial("alice")), time.Now()
		for i := range 400 {
			ck.Put("x", fmt.Sprint(i))
			require.Equal(t, fmt.Sprint(i), ck.Get("x"))
		}
		assert.Less(t, time.Since(began)/800, 10*time.Millisecond, "in virtual time: no request waits for a heartbeat")
		for i := range c.disks {
			assert.Less(t, c.disks[i].RaftStateSize(), 1200)
			assert.InDelta(t, 60, c.disks[i].SnapshotSize(), 40)
		}
	})
}

func TestADeposedLeaderDoesNotPassOffAnothersResult(t *testing.T) {
	withTrio(t, kvraft.Options{Patience: time.Hour}, func(t *testing.T, c *trio) {
		c.net.Partition([]string{"n1"}, []string{"n2", "n3"})
		var waiting sync.WaitGroup
		for range 2 {
			waiting.Go(func() { assert.Equal(t, kvapi.Reply{Code: kvapi.LeadershipLost}, c.submit(0, register)) })
		}
		c.servers[1].Raft().Campaign()
		time.Sleep(20 * time.Millisecond)

		// An equal request, from another client, commits at the same index.
		assert.Equal(t, kvapi.Reply{Code: kvapi.OK, Session: 1}, c.submit(1, register))
		c.net.Heal()
		waiting.Wait()
	})
}

func TestNobodyWaitsForEver(t *testing.T) {
	withTrio(t, kvraft.Options{}, func(t *testing.T, c *trio) {
		ck := kvraft.MakeClerk(c.dial("alice"))
		ck.Append("x", "a")
		c.net.Partition([]string{"n1"}, []string{"n2", "n3"})
		assert.Equal(t, kvapi.Timeout, c.submit(0, register).Code)
		ck.Append("x", "b")

		c.net.Hold(labrpc.Link{From: "alice", To: "n1"})
		fresh := kvraft.MakeClerk(c.dial("alice"))
		assert.Equal(t, "ab", fresh.Get("x"))

		began := time.Now()
		time.AfterFunc(time.Millisecond, c.servers[0].Kill)
		assert.Equal(t, kvapi.Timeout, c.submit(0, register).Code)
		assert.Equal(t, time.Millisecond, time.Since(began))
	})
}

func TestEveryServerRefusesAMalformedRequestBeforeTheLog(t *testing.T) {
	withTrio(t, kvraft.Options{}, func(t *testing.T, c *trio) {
		huge := kvapi.Command{Op: kvapi.Put, Value: strings.Repeat("v", kvapi.MaxValueBytes+1)}
		for server := range c.servers {
			assert.Equal(t, kvapi.Malformed, c.submit(server, kvapi.Request{Session: 1, Seq: 1, Command: huge}).Code)
		}
		assert.Empty(t, c.servers[0].Raft().Status().Entries)

		c.servers[0].Raft().Start("not a request at all")
		assert.Equal(t, kvapi.OK, c.submit(0, register).Code)
	})
}

func TestReadsTakeALogSlotOnlyWithoutReadIndex(t *testing.T) {
	for readIndex, slots := range map[bool]int{false: 4, true: 2} {
		withTrio(t, kvraft.Options{Raft: raft.Options{ReadIndex: readIndex}}, func(t *testing.T, c *trio) {
			ck, err := kvraft.NewClerk(kvraft.Retrying(c.dial("alice")), kvraft.ClerkOptions{SessionlessReads: true})
			require.NoError(t, err)
			ck.Put("x", "1")
			assert.Equal(t, "1", ck.Get("x"))
			_, err = ck.Status(t.Context(), ck.Session(), 2)
			require.ErrorIs(t, err, kvapi.NotSoFar)
			assert.Len(t, c.servers[0].Raft().Status().Entries, slots)
		})
	}
}

func TestASessionExpiresAfterTheIdleLimitAndNotBefore(t *testing.T) {
	withTrio(t, kvraft.Options{IdleLimit: 4 * time.Second}, func(t *testing.T, c *trio) {
		time.Sleep(10 * time.Second)
		c.submit(0, register)
		time.Sleep(4 * time.Second)
		assert.Equal(t, 1, c.sessions())
		time.Sleep(1200 * time.Millisecond)
		assert.Zero(t, c.sessions())
	})
}

func TestANewLeaderStartsEveryIdleClockAfresh(t *testing.T) {
	withTrio(t, kvraft.Options{IdleLimit: 4 * time.Second}, func(t *testing.T, c *trio) {
		c.submit(0, register)
		time.Sleep(3 * time.Second)
		c.servers[1].Raft().Campaign()
		time.Sleep(4 * time.Second)
		assert.Equal(t, 1, c.sessions())
		time.Sleep(3 * time.Second)
		assert.Zero(t, c.sessions())
	})
}

func TestACancelledRequestOnACutOffClusterIsUnknown(t *testing.T) {
	withTrio(t, kvraft.Options{}, func(t *testing.T, c *trio) {
		ck := kvraft.MakeClerk(c.dial("alice"))
		ck.Put("b", "100")
		c.net.Cut(labrpc.Link{To: "alice"})
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		_, err := ck.Do(ctx, deposit(10))
		require.ErrorIs(t, err, kvapi.ErrOutcomeUnknown)
		require.ErrorIs(t, err, context.DeadlineExceeded)

		c.net.Heal()
		assert.Equal(t, "110", ck.Get("b"))
	})
}

func TestAServerDoesNotStartFromADamagedSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := raftapi.MakePersister()
		state := raft.Stable{VotedFor: raft.Nobody}
		state.Snapshot.Index, state.Snapshot.Data = 3, []byte("junk")
		require.NoError(t, raft.NewStorage(disk).Save(state, 0))

		_, err := kvraft.NewServer(make([]*labrpc.ClientEnd, 1), 0, raft.NewStorage(disk), kvraft.Options{})
		require.ErrorContains(t, err, "is not a kv snapshot")
		assert.Panics(t, func() { kvraft.StartKVServer(make([]*labrpc.ClientEnd, 1), 0, disk, -1) })
	})
}

func TestAClerkAndItsSessionFollowTheClusterToNewServers(t *testing.T) {
	withTrio(t, kvraft.Options{Raft: raft.Options{Spares: 2}, MaxRaftState: 1}, func(t *testing.T, c *trio) {
		ends, listed := c.dial("alice"), time.Now().Add(5*time.Second)
		ck, err := kvraft.NewClerk(kvraft.RetryingAmong(func() []*labrpc.ClientEnd {
			if time.Now().Before(listed) {
				return ends[:1]
			}
			return ends[1:]
		}), kvraft.ClerkOptions{})
		require.NoError(t, err)
		ck.Append("x", "A")
		session := ck.Session()

		require.NoError(t, c.servers[0].Raft().ChangeMembers(t.Context(), []int{1, 2}))
		ck.Append("x", "B")
		assert.Equal(t, "AB", ck.Get("x"))
		assert.Equal(t, session, ck.Session())
	})
}
