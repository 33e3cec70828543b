package scenario

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

const (
	// maxRaftState is the size of Raft state at which a server should take a snapshot.
	maxRaftState = 1000
	// pastSnapshot is enough writes for the leanest log to outgrow that.
	pastSnapshot = 60
)

func kvScenarios() []Scenario {
	five := []int{5}
	return []Scenario{
		{Name: "basic", About: "one client reads what it wrote, and no snapshot is taken unasked", Basic: true, servers: five, play: onStore(oneClient)},
		{Name: "speed", About: "an operation does not wait for the next heartbeat", scheduling: plain, play: onStore(quickWrites)},
		{
			Name: "concurrent", About: "several clients at once see one order of events",
			Race: true, scheduling: jostled, play: trial{clerks: 5}.run,
		},
		{Name: "lossy", About: "a request that is resent takes effect once", servers: five, play: trial{clerks: 5, lossy: true}.run},
		{Name: "minority", About: "a majority serves clients, and a deposed leader does not", servers: five, Runs: 2, play: onStore(minority)},
		{Name: "partitions", About: "clients get on as the servers split this way and that", servers: five, play: trial{clerks: 5, partitions: true}.run},
		{Name: "restarts", About: "nothing is lost or repeated when all servers crash", servers: five, play: trial{clerks: 5, crashes: true}.run},
		{
			Name: "everything", About: "loss, partitions and crashes together, with many clients",
			servers: []int{7}, play: trial{clerks: 15, lossy: true, partitions: true, crashes: true}.run,
		},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, even under a new leader", Race: true, play: onStore(lostReply(0))},
		{Name: "slow-commit", About: "an entry commits long after its handler has given up", play: onStore(slowCommit)},
		{Name: "late-requests", About: "an old request that arrives again has no effect", Beyond: true, Runs: 2, play: onStore(lateRequests)},
		{Name: "frozen-leader", About: "old acknowledgements do not let a deposed leader serve a read", Runs: 3, play: onStore(frozenLeader)},
		{Name: "random", About: "histories are linearizable under any mix of faults", Runs: 3, Beyond: true, servers: anySize, play: onStore(randomStore(nil))},
		searching(3, 2, searchStore),
	}
}

func kvSnapshotScenarios() []Scenario {
	five := []int{5}
	scenarios := []Scenario{
		{Name: "install", About: "a server far behind catches up by snapshot, and then makes a majority", play: onStore(storeCatchUp)},
		{Name: "size", About: "the log and the snapshot both stay small", Basic: true, play: onStore(smallSnapshots)},
		{Name: "speed", About: "snapshots do not slow operations down", scheduling: plain, play: onStore(quickWrites)},
		{Name: "restarts", About: "the store comes back from its snapshot", Race: true, play: trial{clerks: 3, crashes: true, trimmed: true}.run},
		{Name: "many-clients", About: "the store comes back from its snapshot with twenty clients at work", servers: five, play: trial{clerks: 20, crashes: true, trimmed: true}.run},
		{Name: "lossy", About: "the store comes back from its snapshot while messages are lost", servers: five, play: trial{clerks: 5, lossy: true, crashes: true, trimmed: true}.run},
		{
			Name: "everything", About: "loss, partitions, crashes and snapshots together",
			servers: []int{7}, play: trial{clerks: 15, lossy: true, partitions: true, crashes: true, trimmed: true}.run,
		},
		{Name: "lost-reply", About: "a resent write is still known after a snapshot and a restart", play: onStore(lostReply(pastSnapshot))},
		{Name: "random", About: "histories are linearizable under any mix of faults", Runs: 3, Beyond: true, servers: anySize, play: onStore(randomStore(nil))},
		searching(2, 2, searchStore),
	}
	for i := range scenarios {
		scenarios[i].maxRaftState = maxRaftState
	}
	return scenarios
}

func oneClient(s *store) {
	c := s.newClerk()
	c.complete(s.read("k0"))
	for range 10 {
		key := choice.Pick(s.dice, "k0", "k1")
		c.complete(choice.Pick(s.dice, s.write, s.write, s.overwrite)(key))
		c.complete(s.read(key))
	}
	c.fill(pastSnapshot)
	for _, server := range s.Servers {
		if size := len(server.Disk().Snapshot); size > 0 {
			s.Fail(compaction.Broken([]string{server.Name}, "%s has saved a snapshot of %d bytes, although maxraftstate is -1", server.Name, size))
		}
	}
}

func quickWrites(s *store) {
	// The course allows a third of a 100 ms heartbeat, on a network that takes no time.
	const writes, budget = 100, 100*time.Millisecond/3 + roundTrip
	c := s.newClerk()
	c.complete(s.read("k0"))
	began, doubts := s.Now(), 0
	for range writes {
		if c.complete(s.write("k0")); c.open.Output.Outcome != lin.OK {
			doubts++
		}
	}
	if doubts > writes/10 {
		s.Fail(lab.Liveness.Broken([]string{c.Name}, "%d of %d Puts end in ErrMaybe on a perfect network; only one that was resent may", doubts, writes))
	}
	if mean := (s.Now() - began) / writes; mean > budget {
		s.Fail(speed.Broken(nil, "a write takes %v on average, and the budget is %v; does Start wait for a heartbeat, or a loop or the clerk sleep?",
			mean.Round(time.Millisecond), budget.Round(time.Millisecond)))
	}
}

// trial is a workload under the course's own faults.
type trial struct {
	clerks                     int
	lossy, partitions, crashes bool
	trimmed                    bool // the log must stay small
}

func (t trial) run(r *run) {
	const rounds, operations = 3, 120
	onStore(func(s *store) {
		if t.lossy {
			s.setFaults(labrpc.Unreliable())
		}
		s.janitor.complete(s.read("k0"))
		w := workload{clerks: t.clerks, operations: operations / t.clerks}
		if t.partitions || t.crashes {
			w.over = rounds * timeout
		}
		s.startWorkload(w)
		for range rounds {
			s.move(func(dice *rand.Rand) { t.round(s, dice) })
		}
		s.Heal()
		s.drain()
		if t.trimmed {
			s.mustBeTrimmed(8 * maxRaftState)
		}
	})(r)
}

func (t trial) round(s *store, dice *rand.Rand) {
	if t.partitions {
		for range 2 {
			majority := choice.Shuffled(dice, s.Servers)[:s.majority()]
			s.split(majority...)
			s.Advance(choice.UpTo(dice, time.Second))
			s.serves(majority)
		}
	}
	if t.crashes {
		s.Advance(time.Second + choice.UpTo(dice, time.Second))
		s.Heal()
		s.restartAll()
		s.serves(s.Servers)
	}
}

func randomStore(choose func(*rand.Rand, string) lin.Input) func(*store) {
	return func(s *store) {
		const moves = 30
		s.janitor.complete(s.read("k0"))
		clerks := 2 + s.dice.IntN(4)
		s.startWorkload(workload{clerks: clerks, operations: 100 / clerks, over: moves * heartbeat / 2, choose: choose})
		s.playRandom(randomFaults{moves: moves, crashes: true, meanwhile: s.serves})
	}
}

func storeCatchUp(s *store) {
	c := s.newClerk()
	c.complete(s.write("k0"))
	leader, followers := s.settled()
	behind := followers[0]

	s.step("%s misses %d writes", behind.Name, pastSnapshot)
	s.sides([]*server{behind})
	c.complete(s.write("k1"), leader, followers[1])
	c.fill(pastSnapshot, leader, followers[1])

	s.step("the majority now needs it")
	s.sides([]*server{followers[1]})
	c.complete(s.write("k0"), leader, behind)
	s.mustBeTrimmed(8 * maxRaftState)

	s.step("it is made to lead, so that clients see its state")
	if s.tryToElect(campaign, behind, followers[1]) {
		s.sides([]*server{leader})
	}
}

func smallSnapshots(s *store) {
	const limit = 500
	c := s.janitor // each client may take room in the snapshot
	for range 100 {
		c.complete(s.overwrite("k0"))
		c.complete(s.read("k0"))
	}
	s.mustBeTrimmed(8 * maxRaftState)
	for _, server := range s.Servers {
		if size := len(server.Disk().Snapshot); size == 0 || size > limit {
			s.Fail(compaction.Broken([]string{server.Name}, "the snapshot of %s has %d bytes; for one short value and one client it should have 1 to %d",
				server.Name, size, limit))
		}
	}
}
