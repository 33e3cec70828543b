package randomtest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

const (
	shardGroups = 3
	// settleIn allows for the configurations that pile up while a group is cut off.
	settleIn = 60 * time.Second
)

var (
	placementRule = record.Rule{Name: "Shard Placement"}
	// shardKeys are texts and then balances. Two are in one shard.
	shardKeys = []string{"0", "3", "5", "7", "9", "9b"}
)

// shardRun is one run of random faults and reconfiguration. Its seed picks the
// sizes of the groups, the reference's options, the rates of faults and every move.
type shardRun struct {
	*lab.Cluster
	dice    *rand.Rand
	design  reference.Design
	groups  map[int]*lab.Group
	servers map[*lab.Server]*shardkv.KVServer
	// stopped has the servers that the admin has shut down for good.
	stopped map[*lab.Server]bool
	mixers  []*fault.Mixer
	menu    []fault.Draw
	joined  []int
	configs int // how many the admin has made

	working  int // clients that have yet to stop
	closing  bool
	sessions map[kvapi.SessionID]string // whose each is
	tally    shardTally
}

// shardTally shows that the runs did what they are meant to.
type shardTally struct{ Completed, Unknown, Configs, Lost, Duplicated, Crashes, Partitions, Stopped, Replaced int }

func runShards(seed uint64, sink func(record.Event), total *shardTally, flaws ...string) lab.Result {
	choices := &lab.Choices{Seed: seed}
	s := &shardRun{
		dice: choices.Dice(choice.Schedule), tally: *total,
		groups: map[int]*lab.Group{}, servers: map[*lab.Server]*shardkv.KVServer{}, sessions: map[kvapi.SessionID]string{},
		stopped: map[*lab.Server]bool{},
	}
	s.design.Options.Raft.ReadIndex, s.design.Options.LeaderShortcut = choice.OneIn(s.dice, 2), choice.OneIn(s.dice, 2)
	s.design.Options.IdleLimit = choice.Pick(s.dice, 0, 0, 2*time.Second)
	for _, name := range flaws {
		flawed.ByName[name](&s.design)
	}
	result := lab.Run(lab.Config{
		Choices: choices, Servers: choice.Pick(s.dice, 1, 3), MaxRaftState: maxLogBytes, Sink: sink, Node: s.design.Sharded().Controller,
	}, s.play)
	*total = s.tally
	total.Configs += s.configs
	total.Lost += result.Faults.Lost
	total.Duplicated += result.Faults.Duplicated
	total.Crashes += result.Faults.Crashes
	total.Partitions += result.Faults.Partitions
	return result
}

func (s *shardRun) play(c *lab.Cluster) {
	s.Cluster = c
	s.mixer(c.Servers)
	for gid := 1; gid <= shardGroups; gid++ {
		s.addGroup(gid, reference.GroupName(gid))
	}
	everyone := s.mixer(slices.Concat(c.Servers, s.groups[1].Servers, s.groups[2].Servers, s.groups[3].Servers))
	hazards := (&randomRun{dice: s.dice}).hazards
	everyone.Try(fault.Chance{Faults: labrpc.Faults{Requests: hazards(), Replies: hazards()}})

	s.startAdmin()
	for i := range users {
		s.startUser(fmt.Sprint("c", i+1))
	}
	for c.Now() < faultsLast {
		c.Advance(choice.UpTo(s.dice, 500*time.Millisecond))
		choice.Pick(s.dice, s.menu...)(s.dice)
	}

	for _, mixer := range s.mixers {
		mixer.StopIntercepts()
		mixer.Restore(mixer.Servers)
	}
	everyone.Try(fault.Chance{})
	c.Advance(2 * time.Second)
	s.closing = true
	s.await("not every client returned", func() bool { return s.working == 0 })
	s.audit()
}

// mixer adds faults among these servers to the menu.
func (s *shardRun) mixer(servers []*lab.Server) *fault.Mixer {
	mixer := &fault.Mixer{Player: s.Moves(), Servers: lab.Names(servers...), Crashes: true, Repeatable: true}
	s.mixers, s.menu = append(s.mixers, mixer), append(s.menu, mixer.Menu(s.dice)...)
	return mixer
}

// addGroup starts servers with empty disks. Any that had the gid before run on.
func (s *shardRun) addGroup(gid int, name string) {
	s.groups[gid] = s.AddGroup(lab.GroupConfig{
		Name: name + "-", Servers: choice.Pick(s.dice, 1, 3, 3), MaxRaftState: choice.Pick(s.dice, 1, maxLogBytes, 0),
		Node: func(boot lab.Boot) (node lab.Node) {
			group := lab.ShardBoot{GID: gid}
			for _, controller := range s.Servers {
				group.Controllers = append(group.Controllers, boot.Dial(controller.Name))
			}
			server := s.Server(boot.Report.PeerName(boot.Me))
			if s.servers[server], node = s.design.StartGroup(boot, group, false); s.stopped[server] {
				node.Kill()
			}
			return node
		},
	})
	s.mixer(s.groups[gid].Servers)
}

// stopIfAllowed shuts an absent group down for good, if the controller says that it may.
func (s *shardRun) stopIfAllowed(cl *lab.Client, admin *shardkv.Admin, gid int, next func()) {
	var mayStop bool
	cl.Go(func() { mayStop, _ = admin.MayStop(s.Context(), gid) }, func() { // it fails only when the run is over
		if mayStop {
			for _, server := range s.groups[gid].Servers {
				s.stopped[server] = true
				s.servers[server].Kill()
			}
			s.tally.Stopped++
			s.replace(gid)
		}
		next()
	})
}

func (s *shardRun) replace(gid int) {
	s.tally.Replaced++
	s.addGroup(gid, fmt.Sprintf("%s.%d", reference.GroupName(gid), len(s.mixers)))
}

// repeat has a client pause and act, until the run closes. Act calls next when it is done.
func (s *shardRun) repeat(cl *lab.Client, longestPause time.Duration, mayStop func() bool, act func(next func())) {
	s.working++
	var next func()
	next = func() {
		if s.closing && mayStop() {
			s.working--
			return
		}
		pause := 1 + choice.UpTo(s.dice, longestPause)
		cl.Go(func() { time.Sleep(pause) }, func() { act(next) })
	}
	act(next)
}

// startAdmin lets even the last group leave, but ends with some group there.
func (s *shardRun) startAdmin() {
	cl := s.NewClient("admin")
	asker, admin := shardkv.MakeAdmin(cl.Ends), adapt.ControllerClerk(shardkv.MakeAdmin)(cl.ClerkBoot())
	hasLeft := map[int]bool{}
	s.repeat(cl, choice.Pick(s.dice, 300*time.Millisecond, 2*time.Second), func() bool { return len(s.joined) > 0 }, func(next func()) {
		gid, shard := 1+s.dice.IntN(shardGroups), shardapi.ShardOf(choice.Pick(s.dice, shardKeys...))
		change := func() { admin.Move(s.Context(), shard, gid) }
		if at := slices.Index(s.joined, gid); at < 0 {
			if hasLeft[gid] && choice.OneIn(s.dice, 2) {
				hasLeft[gid] = false
				s.stopIfAllowed(cl, asker, gid, next)
				return
			}
			if hasLeft[gid] && len(s.joined) > 0 && choice.OneIn(s.dice, 4) { // the old servers may still be handing over
				s.replace(gid)
			}
			s.joined = append(s.joined, gid)
			change = func() { admin.Join(s.Context(), map[int][]string{gid: lab.Names(s.groups[gid].Servers...)}) }
		} else if choice.OneIn(s.dice, 2) {
			s.joined, hasLeft[gid] = slices.Delete(s.joined, at, at+1), true
			change = func() { admin.Leave(s.Context(), []int{gid}) }
		}
		s.configs++
		cl.Go(change, next)
	})
}

func (s *shardRun) startUser(name string) {
	cl := s.NewClient(name)
	clerk, written := shardkv.MakeClerk(cl.ClerkBoot().Shuffled, cl.Dial), 0
	s.repeat(cl, 100*time.Millisecond, func() bool { return true }, func(next func()) {
		written++
		which := s.dice.IntN(len(shardKeys))
		command := kvapi.Command{Op: kvapi.Append, Key: shardKeys[which], Value: name + "." + strconv.Itoa(written) + " "}
		switch {
		case choice.OneIn(s.dice, 3):
			command = kvapi.Command{Op: kvapi.Get, Key: command.Key}
		case which >= len(shardKeys)/2:
			command = kvapi.Command{Op: choice.Pick(s.dice, kvapi.Add, kvapi.Withdraw), Key: command.Key, Amount: 1 + s.dice.Int64N(1000)}
		}
		s.do(cl, clerk, command, choice.UpTo(s.dice, 10*time.Second), next)
	})
}

func (s *shardRun) do(cl *lab.Client, clerk *shardkv.Clerk, command kvapi.Command, patience time.Duration, then func()) *lab.Operation {
	op := cl.Call(reference.Input(command))
	var output linearizability.Output
	cl.Go(func() {
		ctx, cancel := context.WithTimeout(s.Context(), patience)
		defer cancel()
		output = adapt.Output(clerk.Do(ctx, command))
	}, func() {
		if op.Return(output, ""); output.Outcome == linearizability.OK {
			s.tally.Completed++
		} else {
			s.tally.Unknown++
		}
		s.checkSession(cl.Name, clerk.For(command.Key))
		then()
	})
	return op
}

func (s *shardRun) checkSession(name string, clerk *kvraft.Clerk) {
	id := clerk.Session()
	if other := s.sessions[id]; id != 0 && other != "" && other != name {
		s.Fail(record.SessionContract.Broken(nil, "%s and %s were both given the id %v", other, name, id))
	}
	s.sessions[id] = name
}

func (s *shardRun) await(failure string, done func() bool) {
	if !s.Await(settleIn, done) {
		s.Fail(record.Liveness.Broken(nil, "%s within %v of the last fault", failure, settleIn))
	}
}

// audit reads every key, and then looks for anything that a group should not have kept.
func (s *shardRun) audit() {
	cl := s.NewClient("auditor")
	clerk := shardkv.MakeClerk(cl.Ends, cl.Dial)
	for _, key := range shardKeys {
		op := s.do(cl, clerk, kvapi.Command{Op: kvapi.Get, Key: key}, 2*settleIn, func() {})
		s.await("the last read did not return", func() bool { return op.Returned })
	}
	if check := s.CheckHistory(); check.Status != record.Pass {
		s.Fail(check)
	}
	s.await("the groups did not finish their moves", func() bool {
		for _, group := range s.groups {
			for _, server := range group.Servers {
				if p := s.servers[server].Placement(); p.Config.Num < s.configs || !p.Settled() || len(p.Outbox) > 0 || server.Applied() < group.LastApplied() {
					return false
				}
			}
		}
		return true
	})
	latest := s.servers[s.groups[1].Servers[0]].Placement().Config
	for gid := 1; gid <= shardGroups; gid++ {
		states := map[string]bool{}
		for _, server := range s.groups[gid].Servers {
			states[s.auditReplica(server, latest)] = true
		}
		if len(states) > 1 {
			s.Fail(placementRule.Broken(nil, "the replicas of group %d have applied the same log, and differ", gid))
		}
	}
}

func (s *shardRun) auditReplica(server *lab.Server, latest shardapi.Config) (fingerprint string) {
	p, shards := s.servers[server].Placement(), []int(nil)
	if p.Config.Num != s.configs || p.Config.Shards != latest.Shards {
		s.Fail(placementRule.Broken(nil, "after %d changes %s has %v, and another has %v", s.configs, server.Name, p.Config, latest))
	}
	s.servers[server].Inspect(func(state *machine.State) {
		for key := range maps.Keys(state.Data) {
			shards = append(shards, shardapi.ShardOf(key))
		}
		for id := range state.Sessions {
			shards = append(shards, int(id%shardapi.NShards))
		}
		fingerprint = reference.Fingerprint(state)
	})
	if slices.ContainsFunc(shards, func(shard int) bool { return latest.Shards[shard] != p.GID }) {
		s.Fail(placementRule.Broken(nil, "%s keeps part of a shard that has left", server.Name))
	}
	return fingerprint
}

func TestRandomFaultsAndReconfiguration(t *testing.T) {
	var total shardTally
	eachSeed(func(seed uint64) {
		result := runShards(seed, nil, &total)
		require.Equal(t, record.Pass, result.Status, "-first-seed %d -seeds 1\n%v", seed, result.Cause)
	})
	t.Logf("%d seeds: %+v", *seeds, total)
	for _, count := range []int{total.Completed, total.Configs, total.Lost, total.Duplicated, total.Crashes, total.Partitions, total.Replaced} {
		assert.Positive(t, count)
	}
}

func TestAShardedSeedRepeats(t *testing.T) {
	for seed := range 1 + *seeds/10 {
		seed += *firstSeed
		plain, recorded := runShards(seed, nil, new(shardTally)), runShards(seed, func(record.Event) {}, new(shardTally))
		require.Equal(t, plain.Digest, recorded.Digest, "seed %d", seed)
	}
}

func TestReconfigurationFindsEachFlaw(t *testing.T) {
	if *seeds < manySeeds {
		t.Skip("it needs the seeds of make soak")
	}
	for _, flaws := range [][]string{
		{"move-without-table", "implicit-sessions"}, {"serve-before-transfer"}, {"unnumbered-transfer"}, {"rebalance-in-map-order"},
	} {
		failed := 0
		eachSeed(func(seed uint64) {
			if runShards(seed, nil, new(shardTally), flaws...).Status == record.Fail {
				failed++
			}
		})
		t.Logf("%s fails %d seeds of %d", flaws[0], failed, *seeds)
		assert.Positive(t, failed, flaws[0])
	}
}
