package kv

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

func kvScenarios() []scenario.Scenario {
	five := []int{5}
	return []scenario.Scenario{
		{Name: "basic", About: "one client reads what it wrote, and no snapshot is taken when maxraftstate is -1", Basic: true, Servers: five, Play: drive.OnStore(oneClient)},
		{Name: "speed", About: "an operation does not wait for the next heartbeat", Since: 2021, Scheduling: scenario.Plain, Play: drive.OnStore(quickWrites)},
		{
			Name: "concurrent", About: "several clients at once see one order of events",
			Race: true, Scheduling: scenario.Jostled, Play: trial{clerks: 5}.run,
		},
		{Name: "lossy", About: "a request that is resent takes effect once", Servers: five, Play: trial{clerks: 5, lossy: true}.run},
		{Name: "minority", About: "a majority serves clients, and a deposed leader does not", Servers: five, Runs: 2, Play: drive.OnStore(minority)},
		{Name: "partitions", About: "clients get answers while the network splits the servers in different ways", Servers: five, Play: trial{clerks: 5, partitions: true}.run},
		{Name: "restarts", About: "nothing is lost or repeated when all servers crash", Servers: five, Play: trial{clerks: 5, crashes: true}.run},
		{
			Name: "everything", About: "histories are linearizable with many clients, lost messages, partitions and crashes",
			Servers: []int{7}, Play: trial{clerks: 15, lossy: true, partitions: true, crashes: true}.run,
		},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, even under a new leader", Race: true, Play: drive.OnStore(lostReply(0))},
		{Name: "slow-commit", About: "a write takes effect once, even if its entry commits after its handler has given up", Beyond: true, Play: drive.OnStore(slowCommit)},
		{Name: "late-requests", About: "an old request that arrives again has no effect", Beyond: true, Runs: 2, Play: drive.OnStore(lateRequests)},
		{Name: "frozen-leader", About: "old acknowledgements do not let a deposed leader serve a read", Beyond: true, Runs: 3, Play: drive.OnStore(frozenLeader)},
		{Name: "random", About: "histories are linearizable under any mix of faults", Runs: 3, Beyond: true, Servers: drive.AnySize, Play: drive.OnStore(randomStore(nil))},
		scenario.Search(drive.SearchStore, &plan.KV, 20, 3),
	}
}

func kvSnapshotScenarios() []scenario.Scenario {
	five := []int{5}
	return []scenario.Scenario{
		{Name: "install", About: "a server far behind catches up by snapshot, and then makes a majority", Play: drive.OnStore(storeCatchUp)},
		{Name: "size", About: "the log and the snapshot both stay small", Basic: true, Play: drive.OnStore(smallSnapshots)},
		{Name: "speed", About: "snapshots do not slow operations down", Since: 2021, Scheduling: scenario.Plain, Play: drive.OnStore(quickWrites)},
		{Name: "restarts", About: "the store comes back from its snapshot", Race: true, Play: trial{clerks: 3, crashes: true, trimmed: true}.run},
		{Name: "many-clients", About: "the store comes back from its snapshot while twenty clients use it", Servers: five, Play: trial{clerks: 20, crashes: true, trimmed: true}.run},
		{Name: "lossy", About: "the store comes back from its snapshot while messages are lost", Servers: five, Play: trial{clerks: 5, lossy: true, crashes: true, trimmed: true}.run},
		{
			Name: "everything", About: "histories are linearizable with snapshots, lost messages, partitions and crashes",
			Servers: []int{7}, Play: trial{clerks: 15, lossy: true, partitions: true, crashes: true, trimmed: true}.run,
		},
		{Name: "lost-reply", About: "a resent write is still known after a snapshot and a restart", Play: drive.OnStore(lostReply(drive.PastSnapshot))},
		{Name: "random", About: "histories are linearizable under any mix of faults", Runs: 3, Beyond: true, Servers: drive.AnySize, Play: drive.OnStore(randomStore(nil))},
		scenario.Search(drive.SearchStore, &plan.KVSnapshots, 14, 3),
	}
}

func oneClient(s *drive.Store) {
	c := s.NewClerk()
	c.Complete(s.Read("k0"))
	for range 10 {
		key := choice.Pick(s.Dice, "k0", "k1")
		c.Complete(choice.Pick(s.Dice, s.Write, s.Write, s.Overwrite)(key))
		c.Complete(s.Read(key))
	}
	c.Fill(drive.PastSnapshot)
	for _, server := range s.Servers {
		if size := len(server.Disk().Snapshot); size > 0 {
			s.Fail(record.LogCompaction.Broken([]string{server.Name}, "%s has saved a snapshot of %d bytes, although maxraftstate is -1", server.Name, size))
		}
	}
}

func quickWrites(s *drive.Store) {
	// The course allows a third of a 100 ms heartbeat, on a network that takes no time.
	const writes, budget = 100, 100*time.Millisecond/3 + drive.RoundTrip
	c := s.NewClerk()
	c.Complete(s.Read("k0"))
	began, doubts := s.Now(), 0
	for range writes {
		if c.Complete(s.Write("k0")); c.Open.Output.Outcome != lin.OK {
			doubts++
		}
	}
	if doubts > writes/10 {
		s.Fail(record.Liveness.Broken([]string{c.Name}, "%d of %d Puts end in ErrMaybe on a perfect network; only a Put that was resent may return that", doubts, writes))
	}
	if mean := (s.Now() - began) / writes; mean > budget {
		s.Fail(record.Speed.Broken(nil, "a write takes %v on average, and the budget is %v; does a new entry wait for the next heartbeat, or does a loop or the clerk sleep?",
			mean.Round(time.Millisecond), budget.Round(time.Millisecond)))
	}
}

// trial is a workload under the course's own faults.
type trial struct {
	clerks                     int
	lossy, partitions, crashes bool
	trimmed                    bool // the log must stay small
}

func (t trial) run(r *drive.Run) {
	const rounds, operations = 3, 120
	drive.OnStore(func(s *drive.Store) {
		if t.lossy {
			s.SetFaults(labrpc.Unreliable())
		}
		s.Janitor.Complete(s.Read("k0"))
		w := drive.Workload{Clerks: t.clerks, Operations: operations / t.clerks}
		if t.partitions || t.crashes {
			w.Over = rounds * drive.Timeout
		}
		s.StartWorkload(w)
		for range rounds {
			s.Move(func(dice *rand.Rand) { t.round(s, dice) })
		}
		s.Heal()
		s.Drain()
		if t.trimmed {
			s.MustBeTrimmed(8 * drive.MaxRaftState)
		}
	})(r)
}

func (t trial) round(s *drive.Store, dice *rand.Rand) {
	if t.partitions {
		for range 2 {
			majority := choice.Shuffled(dice, s.Servers)[:s.Majority()]
			s.Split(majority...)
			s.Advance(choice.UpTo(dice, time.Second))
			s.Serves(majority)
		}
	}
	if t.crashes {
		s.Advance(time.Second + choice.UpTo(dice, time.Second))
		s.Heal()
		s.RestartAll()
		s.Serves(s.Servers)
	}
}

func randomStore(choose func(*rand.Rand, string) lin.Input) func(*drive.Store) {
	return func(s *drive.Store) {
		const moves = 30
		s.Janitor.Complete(s.Read("k0"))
		clerks := 2 + s.Dice.IntN(4)
		s.StartWorkload(drive.Workload{Clerks: clerks, Operations: 100 / clerks, Over: moves * drive.Heartbeat / 2, Choose: choose})
		s.PlayRandom(drive.RandomFaults{Moves: moves, Crashes: true, Meanwhile: s.Serves})
	}
}

func storeCatchUp(s *drive.Store) {
	c := s.NewClerk()
	c.Complete(s.Write("k0"))
	leader, followers := s.Settled()
	behind := followers[0]

	s.Step("%s misses %d writes", behind.Name, drive.PastSnapshot)
	s.Sides([]*lab.Server{behind})
	c.Complete(s.Write("k1"), leader, followers[1])
	c.Fill(drive.PastSnapshot, leader, followers[1])

	s.Step("the majority now needs it")
	s.Sides([]*lab.Server{followers[1]})
	c.Complete(s.Write("k0"), leader, behind)
	s.MustBeTrimmed(8 * drive.MaxRaftState)

	s.Step("it alone can lead next, so clients see its state")
	s.Sides([]*lab.Server{leader})
	c.Complete(s.Read("k1"), followers...)
}

func smallSnapshots(s *drive.Store) {
	const limit = 500
	c := s.Janitor // each client may take room in the snapshot
	for range 100 {
		c.Complete(s.Overwrite("k0"))
		c.Complete(s.Read("k0"))
	}
	s.MustBeTrimmed(8 * drive.MaxRaftState)
	for _, server := range s.Servers {
		if size := len(server.Disk().Snapshot); size == 0 || size > limit {
			s.Fail(record.LogCompaction.Broken([]string{server.Name}, "the snapshot of %s has %d bytes; for one short value and one client it should have 1 to %d",
				server.Name, size, limit))
		}
	}
}
