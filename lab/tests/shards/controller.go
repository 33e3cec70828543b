package shards

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func controllerScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "basic", About: "groups join and leave, and the shards are spread evenly", Basic: true, Play: onController(joinsAndLeaves)},
		{Name: "move", About: "a Move changes one shard, and the next Join evens them out again", Play: onController(movesHold)},
		{Name: "many-groups", About: "several groups join or leave at once, and may outnumber the shards", Play: onController(manyGroups)},
		{Name: "fewest-moves", About: "a Join or a Leave moves no more shards than it must", Play: onController(frugalMoves)},
		{Name: "history", About: "old configurations stay as they were, through changes and restarts; a number too high gives the latest", Play: onController(lastingHistory)},
		{Name: "replicas", About: "every server has made the same configurations", Play: onController(sameOnEveryReplica)},
		{Name: "concurrent", About: "changes from several clients each take effect once", Race: true, Scheduling: scenario.Jostled, Play: onController(manyAdmins(labrpc.Faults{}))},
		{Name: "lossy", About: "a change that is resent takes effect once", Play: onController(manyAdmins(labrpc.Unreliable()))},
		{Name: "lost-reply", About: "a change whose reply is lost does not undo a later one", Play: onController(lostChangeReply)},
		{Name: "minority", About: "a deposed leader does not report an old configuration as the latest", Beyond: true, Play: onController(staleController)},
		{Name: "random", About: "there is one history of configurations under any mix of faults", Runs: 2, Beyond: true, Play: onController(randomController)},
		scenario.Search(searchController, &plan.Controller, 10, 3),
	}
}

// onController makes a scenario of play, which ends by checking every configuration.
func onController(play func(*controller)) func(*drive.Run) {
	return func(r *drive.Run) {
		c := startController(r)
		if first := c.auditor.query(-1); first.Num != 0 || len(first.Groups) > 0 || loadsOf(first)[0] != len(first.Shards) {
			c.failAt(record.ConfigurationHistory, []*adminCall{c.auditor.open}, "before any change the latest is %s; it should be number 0, with no groups and every shard on 0", describeConfig(first))
		}
		play(c)
		c.Step("the faults end, and every configuration is read")
		c.Restore()
		c.apply(joining(999))
		c.reread()
	}
}

// joining gives each group servers whose names are in no order.
func joining(gids ...int) change {
	groups := map[int][]string{}
	for _, gid := range gids {
		groups[gid] = []string{fmt.Sprint("y", gid), fmt.Sprint("z", gid), fmt.Sprint("x", gid)}
	}
	return change{join: groups}
}

func leaving(gids ...int) change { return change{leave: gids} }

// apply makes changes one by one, and checks each.
func (c *controller) apply(changes ...change) {
	for _, next := range changes {
		c.auditor.start(next, nil).wait()
		c.audit()
	}
}

func (c *controller) latest() lab.ShardConfig { return c.numbered(c.audited) }

func (c *controller) reread(group ...*lab.Server) {
	for num := range c.audited + 1 {
		c.auditor.query(num, group...)
	}
}

// drawChange draws a Join of up to so many absent groups, or a Leave of present ones.
func drawChange(dice *rand.Rand, present, gids []int, atOnce int) change {
	absent := slices.DeleteFunc(slices.Clone(gids), func(gid int) bool { return slices.Contains(present, gid) })
	some := func(of []int) []int { return choice.Shuffled(dice, of)[:1+dice.IntN(min(atOnce, len(of)))] }
	if len(present) == 0 || len(absent) > 0 && dice.IntN(5) < 3 {
		return joining(some(absent)...)
	}
	return leaving(some(present)...)
}

// churn makes n random changes among the groups 1 to most.
func (c *controller) churn(n, most, atOnce int) {
	gids := make([]int, most)
	for i := range gids {
		gids[i] = i + 1
	}
	for range n {
		c.Move(func(dice *rand.Rand) { c.apply(drawChange(dice, gidsOf(c.latest()), gids, atOnce)) })
	}
}

func joinsAndLeaves(c *controller) {
	c.apply(joining(1), joining(2), joining(3), leaving(1), leaving(3), leaving(2), joining(4), joining(1))
}

// moving returns a Move of a shard to the other of two groups.
func (c *controller) moving(shard, a, b int) change {
	if c.latest().Shards[shard] == a {
		return change{shard: shard, gid: b}
	}
	return change{shard: shard, gid: a}
}

func movesHold(c *controller) {
	c.apply(joining(1), joining(2))
	for shard := range c.Impl.Sharded.Shards {
		c.apply(c.moving(shard, 1, 2))
	}
	for shard, gid := range c.latest().Shards {
		if gid != 1 {
			c.apply(change{shard: shard, gid: 1})
		}
	}
	c.apply(joining(3))
}

func manyGroups(c *controller) {
	c.apply(joining(1, 2), joining(3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13))
	for range 3 { // a group that has no shard must get those of one that leaves
		c.apply(leaving(c.latest().Shards[0]))
	}
	c.churn(12, 30, 8)
	if gids := gidsOf(c.latest()); len(gids) > 0 {
		c.apply(leaving(gids...))
	}
}

func frugalMoves(c *controller) {
	c.frugal = true
	c.apply(joining(5), joining(3), joining(7), joining(1), leaving(5), joining(9), joining(2), leaving(7))
	c.churn(20, 14, 3)
}

func lastingHistory(c *controller) {
	c.apply(joining(1), joining(2), joining(3))
	c.apply(c.moving(0, 1, 2), leaving(1))
	for _, s := range c.Servers {
		c.Move(func(*rand.Rand) {
			s.Crash()
			c.reread(c.Except(s)...)
			s.Restart()
		})
	}
	c.Move(func(*rand.Rand) { c.RestartAll() })
	c.auditor.query(farAhead)
}

func sameOnEveryReplica(c *controller) {
	c.apply(joining(1, 2, 3), joining(4, 5, 6, 7), leaving(2, 5))
	c.churn(6, 14, 4)
	c.Rounds(2, "another server leads, and is asked for every configuration", func(*rand.Rand) bool {
		leader, followers := c.Settled()
		leader.Crash()
		c.reread(followers...)
		leader.Restart()
		return true
	})
}

// startAdmins has each of some clients make changes to groups of its own, and
// ask for the latest configuration. It returns a wait for them all.
func (c *controller) startAdmins(clients, changes int, pause time.Duration) (wait func()) {
	var admins []*admin
	left := map[*admin]int{}
	for i := range clients {
		a, gids, own := c.newAdmin(), []int{10*i + 11, 10*i + 12, 10*i + 13}, lab.ShardConfig{}
		var plan []*rand.Rand // one die for each change
		for range changes {
			c.Move(func(dice *rand.Rand) { plan = append(plan, dice) })
		}
		admins, left[a] = append(admins, a), len(plan)
		var next func()
		next = func() {
			if left[a] == 0 {
				return
			}
			dice := plan[len(plan)-left[a]]
			wanted, delay := drawChange(dice, gidsOf(own), gids, 2), choice.UpTo(dice, 1+pause)
			own = wanted.after(own)
			a.Go(func() { time.Sleep(delay) }, func() {
				a.start(wanted, func() { a.ask(-1, func() { left[a]--; next() }) })
			})
		}
		next()
	}
	return func() {
		for _, a := range admins {
			c.awaitIdle(a, func() bool { return left[a] > 0 })
		}
	}
}

// awaitIdle waits for an admin, so long as each of its calls takes no more than the patience.
func (c *controller) awaitIdle(a *admin, isBusy func() bool) {
	for isBusy() {
		watch, call, deadline := c.Watch(c.Servers...), a.open, c.Now()+drive.Patience
		for !c.Await(2*drive.Heartbeat, func() bool { return !isBusy() || a.open != call }) {
			if c.Now() > deadline {
				c.Fail(watch.Unfinished(a.Client))
			}
			c.auditor.query(-1) // a server may learn that an entry was lost only by seeing another at its index
		}
	}
}

func manyAdmins(network labrpc.Faults) func(*controller) {
	return func(c *controller) {
		c.SetFaults(network)
		c.startAdmins(8, 3, 0)()
		c.SetFaults(c.Base)
	}
}

func lostChangeReply(c *controller) {
	a := c.newAdmin()
	c.apply(joining(1))
	// A clerk may open a session before its first change. If that reply were lost, the change would never be sent.
	a.start(joining(2), nil).wait()
	c.audit()
	upsets := []func(){func() {}, func() { c.Elected().Restart() }, c.RestartAll}
	for i, upset := range upsets {
		c.Rounds(1, "a change runs and its reply is lost; it is undone before it is resent", func(dice *rand.Rand) bool {
			a.query(-1)
			wanted, undo := joining(10+i), leaving(10+i)
			if choice.OneIn(dice, 2) {
				wanted, undo = c.moving(i, 1, 2), change{shard: i, gid: c.latest().Shards[i]}
			}
			old := c.latest()
			deaf := c.Intercept(labrpc.Drop, drive.ToClient(a.Client))
			a.start(wanted, nil)
			c.Advance(drive.Heartbeat)
			c.CutOff(a.Client, c.Servers)
			deaf()
			ran := wanted.explains(old, c.auditor.query(-1))
			if ran {
				c.auditor.start(undo, nil).wait()
			}
			upset()
			c.Heal()
			a.wait()
			c.audit()
			return ran
		})
	}
}

func staleController(c *controller) {
	a := c.newAdmin()
	c.apply(joining(1))
	leader, followers := c.Settled()
	a.query(-1)
	c.Step("the leader is left alone with a client, while the others make a configuration")
	c.Partition([]string{leader.Name, a.Name}, append(lab.Names(followers...), c.auditor.Name))
	c.auditor.start(joining(2), nil).wait(followers...)
	a.ask(-1, nil)
	c.Advance(time.Second)
	c.Heal()
	for range 3 { // over the indexes of any stranded entries
		c.auditor.query(-1)
	}
	for deadline := c.Now() + drive.Patience; !c.Await(2*drive.Heartbeat, func() bool { return a.open.Done }) && c.Now() < deadline; {
		c.auditor.query(-1)
	}
	a.wait()
}

func randomController(c *controller) {
	const moves = 16
	wait := c.startAdmins(3, 6, 2*drive.Heartbeat)
	c.PlayRandom(drive.RandomFaults{Moves: moves, Crashes: true, Meanwhile: func(group []*lab.Server) {
		a := c.newAdmin()
		c.CutOff(a.Client, c.Except(group...))
		a.query(-1, group...)
	}})
	wait()
}
