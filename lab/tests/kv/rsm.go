package kv

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// crowd is how many calls of Submit wait at once.
const crowd = 20

func rsmScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "basic", About: "Submit returns what DoOp did, and every replica does the same", Basic: true, Build: onCounters(oneByOne(10))},
		{Name: "concurrent", About: "calls of Submit that overlap each get their own result", Race: true, Scheduling: scenario.Jostled, Build: onCounters(allAtOnce)},
		{Name: "deposed", About: "calls on a leader that is cut off fail, and return once it hears of the new one", Runs: 2, Build: onCounters(deposed)},
		{Name: "restart", About: "a restart replays the log, and old entries answer no new call", Build: onCounters(replayed)},
		{Name: "snapshot", About: "the log stays small, and a snapshot restores the machine", MaxRaftState: drive.MaxRaftState, Build: onCounters(restored)},
		{
			Name: "random", About: "all replicas run one order under any mix of faults",
			Runs: 2, Beyond: true, Servers: drive.AnySize, MaxRaftState: drive.MaxRaftState, Build: onCounters(randomCounters),
		},
		counterSearchScenario(),
	}
}

func onCounters(play func(*counters)) func(*drive.Run) (func(lab.Boot) lab.Node, func()) {
	return func(r *drive.Run) (func(lab.Boot) lab.Node, func()) {
		c := newCounters(r)
		return c.start, func() {
			c.increment()
			play(c)
			c.finish()
		}
	}
}

func oneByOne(n int) func(*counters) {
	return func(c *counters) {
		for range n {
			c.increment()
		}
	}
}

func (c *counters) submitMany(s *lab.Server, n int) []*submitted {
	calls := make([]*submitted, n)
	for i := range calls {
		calls[i] = c.submit(s)
	}
	return calls
}

func allAtOnce(c *counters) {
	for range 3 {
		leader, _ := c.Settled()
		c.mustReturn(c.submitMany(leader, crowd), "it was called on the leader")
	}
}

func deposed(c *counters) {
	// With few new entries, most calls must notice the new term. With many,
	// each sees another request commit at its index.
	for _, entries := range []int{1, crowd + 1} {
		c.Rounds(1, "the leader is cut off with calls waiting, and the rest moves on", func(*rand.Rand) bool {
			leader, followers := c.Settled()
			c.Split(leader)
			leading, stranded := leader.Leads(), c.submitMany(leader, crowd)
			for range entries {
				c.increment(followers...)
			}
			for _, call := range stranded {
				if call.ok {
					c.Fail(record.MajorityCommit.Broken([]string{leader.Name}, "on %s, Submit returns OK although that server can reach no other", leader.Name))
				}
			}
			c.Heal()
			c.mustReturn(stranded, "the server could hear of the new leader")
			return leading
		})
	}
}

func replayed(c *counters) {
	oneByOne(crowd)(c)
	c.RestartAll()
	c.increment()

	leader, _ := c.Settled()
	c.Split(leader)
	stranded := c.submitMany(leader, crowd)
	c.Advance(20 * time.Millisecond)
	if kill := c.present[leader.Index].kill; kill != nil {
		c.Step("%s is killed with calls waiting", leader.Name)
		leader.Go(kill, func() {})
		c.mustReturn(stranded, "Kill was called on its Raft")
	}

	c.Step("all restart, and the stranded entries may yet commit")
	pair := []*lab.Server{leader, c.Except(leader)[0]} // the longer log wins
	c.Only(pair...)
	c.RestartAll()
	c.Elected(pair...)
	c.Heal()
	c.mustReturn(c.submitMany(c.Elected(), crowd), "it was called on the leader")
}

func restored(c *counters) {
	_, followers := c.Settled()
	behind := followers[0]
	c.Step("%s misses %d requests", behind.Name, drive.PastSnapshot)
	c.Split(behind)
	for range drive.PastSnapshot {
		c.increment(c.Except(behind)...)
	}
	c.Heal()
	oneByOne(drive.PastSnapshot)(c)
	c.MustBeTrimmed(2 * drive.MaxRaftState)
	c.RestartAll()
}

func randomCounters(c *counters) {
	c.PlayRandom(drive.RandomFaults{
		Moves: 30, Crashes: true,
		Meanwhile: func(group []*lab.Server) { c.increment(group...) },
		Work: func(dice *rand.Rand) {
			for _, s := range c.Servers {
				if s.Leads() {
					c.submitMany(s, choice.Pick(dice, 0, 1, 1, 3))
				}
			}
		},
	})
}
