package scenario

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/lab/internal/choice"
)

// crowd is how many calls of Submit wait at once.
const crowd = 20

func rsmScenarios() []Scenario {
	return []Scenario{
		{Name: "basic", About: "Submit returns what DoOp did, and every replica does the same", Basic: true, play: onCounters(oneByOne(10))},
		{Name: "concurrent", About: "calls of Submit that overlap each get their own result", Race: true, scheduling: jostled, play: onCounters(allAtOnce)},
		{Name: "deposed", About: "calls on a leader that is cut off fail, and return once it hears of the new one", Runs: 2, play: onCounters(deposed)},
		{Name: "restart", About: "a restart replays the log, and old entries answer no new call", play: onCounters(replayed)},
		{Name: "snapshot", About: "the log stays small, and a snapshot restores the machine", maxRaftState: maxRaftState, play: onCounters(restored)},
		{
			Name: "random", About: "all replicas run one order under any mix of faults",
			Runs: 2, Beyond: true, servers: anySize, maxRaftState: maxRaftState, play: onCounters(randomCounters),
		},
	}
}

func onCounters(play func(*counters)) func(*run) {
	return func(r *run) {
		r.counters.increment()
		play(r.counters)
		r.counters.finish()
	}
}

func oneByOne(n int) func(*counters) {
	return func(c *counters) {
		for range n {
			c.increment()
		}
	}
}

func (c *counters) submitMany(s *server, n int) []*submitted {
	calls := make([]*submitted, n)
	for i := range calls {
		calls[i] = c.submit(s)
	}
	return calls
}

func allAtOnce(c *counters) {
	for range 3 {
		leader, _ := c.settled()
		c.mustReturn(c.submitMany(leader, crowd), "it was called on the leader")
	}
}

func deposed(c *counters) {
	// With few new entries, most calls must notice the new term. With many,
	// each sees another request commit at its index.
	for _, entries := range []int{1, crowd + 1} {
		c.rounds(1, "the leader is cut off with calls waiting, and the rest moves on", func(*rand.Rand) bool {
			leader, followers := c.settled()
			c.split(leader)
			leading, stranded := leader.Leads(), c.submitMany(leader, crowd)
			for range entries {
				c.increment(followers...)
			}
			for _, call := range stranded {
				if call.ok {
					c.Fail(majorityCommit.Broken([]string{leader.Name}, "on %s, Submit returns OK although that server can reach no other", leader.Name))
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
	c.restartAll()
	c.increment()

	leader, _ := c.settled()
	c.split(leader)
	stranded := c.submitMany(leader, crowd)
	c.Advance(20 * time.Millisecond)
	if kill := c.present[leader.Index].kill; kill != nil {
		c.step("%s is killed with calls waiting", leader.Name)
		leader.Go(kill, func() {})
		c.mustReturn(stranded, "Kill was called on its Raft")
	}

	c.step("all restart, and the stranded entries may yet commit")
	c.Heal()
	c.restartAll()
	c.tryToElect(timeout, leader, c.except(leader)...)
	c.Heal()
	c.mustReturn(c.submitMany(c.elected(), crowd), "it was called on the leader")
}

func restored(c *counters) {
	_, followers := c.settled()
	behind := followers[0]
	c.step("%s misses %d requests", behind.Name, pastSnapshot)
	c.split(behind)
	for range pastSnapshot {
		c.increment(c.except(behind)...)
	}
	c.Heal()
	oneByOne(pastSnapshot)(c)
	c.mustBeTrimmed(2 * maxRaftState)
	c.restartAll()
}

func randomCounters(c *counters) {
	c.playRandom(randomFaults{
		moves: 30, crashes: true,
		meanwhile: func(group []*server) { c.increment(group...) },
		work: func(dice *rand.Rand) {
			for _, s := range c.Servers {
				if s.Leads() {
					c.submitMany(s, choice.Pick(dice, 0, 1, 1, 3))
				}
			}
		},
	})
}
