package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

func moverScenarios() []Scenario {
	two, three := layout{groups: 2}, layout{groups: 3}
	return []Scenario{
		{Name: "basic", About: "a change waits for a group that is down, and ends once that is back", Basic: true, play: two.play(blockedChange)},
		{Name: "deletion", About: "a group deletes the shards that it has given away", scheduling: plain, play: layout{2, maxRaftState}.play(moverDeletes)},
		{Name: "availability", About: "shards that do not move are served while a move is stuck", play: two.play(unaffectedShards)},
		{Name: "recovery", About: "a new controller finishes the change of one that was cut off", play: two.play(takeOver(false))},
		{Name: "comeback", About: "a controller that comes back after its change was finished does no harm", play: two.play(takeOver(true))},
		{Name: "rivals", About: "of several configurations offered under one number, one takes effect", Race: true, scheduling: jostled, play: three.play(rivals(labrpc.Faults{}))},
		{Name: "lossy-rivals", About: "one rival wins, and no other moves a shard, while messages are lost", Runs: 2, play: three.play(rivals(labrpc.Unreliable()))},
	}
}

// mover is a client with the controller's library in it.
type mover struct {
	*lab.Client
	shards  *shards
	boot    lab.ClerkBoot
	library lab.Mover
}

func (s *shards) newMover(name string) *mover {
	if name == "" {
		s.clients++
		name = fmt.Sprintf("admin%d", s.clients)
	}
	client := s.NewClient(name)
	return &mover{Client: client, shards: s, boot: client.ClerkBoot()}
}

// start makes a call and then a query, and does not wait.
func (m *mover) start(what string, call func(lab.Mover)) (t *task, latest *lab.ShardConfig) {
	latest = new(lab.ShardConfig)
	return m.shards.startTask(m.Client, what, func() {
		if m.library == nil {
			m.library = m.shards.impl.Sharded.Mover(m.boot)
		}
		call(m.library)
		*latest = m.library.Query()
	}, nil), latest
}

// offer begins a change to the next configuration. As in the course, the controller has just asked for the latest.
func (m *mover) offer(wanted change) (t *task, next lab.ShardConfig, latest *lab.ShardConfig) {
	next = wanted.after(m.shards.config)
	t, latest = m.start(fmt.Sprintf("ChangeConfigTo(%d), a %v", next.Num, wanted), func(library lab.Mover) {
		library.Query()
		library.ChangeConfigTo(next)
	})
	return t, next, latest
}

// expect waits for a call, after which the latest configuration must be one of some.
func (s *shards) expect(t *task, latest *lab.ShardConfig, g *group, allowed ...lab.ShardConfig) {
	s.finishTask(t, g.servers)
	if !slices.ContainsFunc(allowed, func(c lab.ShardConfig) bool { return c.Num == latest.Num && sameAssignment(c, *latest) }) {
		breach := oneChange.Broken([]string{t.client.Name}, "after %s, Query gives %s\nit should give %s", t.what, describeConfig(*latest), describeConfig(allowed[0]))
		for _, other := range allowed[1:] {
			breach.Detail += "\nor " + describeConfig(other)
		}
		breach.Evidence = []record.Clue{t.began, t.end}
		s.Fail(breach)
	}
}

func (m *mover) initConfig() {
	s := m.shards
	first := toggling(s.groups[0], s.config).after(lab.ShardConfig{Shards: make([]int, len(s.keys))})
	t, latest := m.start("InitConfig", func(library lab.Mover) { library.InitConfig(first) })
	s.expect(t, latest, &group{servers: s.Servers}, first)
	s.adopt(first)
}

// wake starts a group that is about to join, if it has been shut down.
func (s *shards) wake(g *group) {
	if !s.hasJoined(g) && !slices.ContainsFunc(g.servers, (*server).Up) {
		s.restart(g.servers...)
	}
}

// startByMover is startToggle. As in the course, a group is shut down as soon as it has left.
func (s *shards) startByMover(g *group) {
	s.wake(g)
	t, next, latest := s.mover.offer(toggling(g, s.config))
	s.changing = func() bool { return !t.done }
	s.finishChange = func() {
		s.expect(t, latest, g, next)
		if s.adopt(next); !s.hasJoined(g) {
			s.crash(g.servers...)
		}
	}
}

// succeed has a new controller take over, after which the latest configuration must be one of some.
func (s *shards) succeed(g *group, allowed ...lab.ShardConfig) {
	s.mover = s.newMover("")
	t, latest := s.mover.start("InitController", lab.Mover.InitController)
	s.expect(t, latest, g, allowed...)
	s.adopt(*latest)
}

func blockedChange(s *shards) {
	first, second := s.groups[0], s.groups[1]
	for _, toggled := range []*group{second, second} { // shards leave the first group, and come back
		s.step("group %d is down as a change begins", first.gid)
		s.crash(first.servers...)
		s.startToggle(toggled)
		if s.Await(timeout, func() bool { return !s.changing() }) {
			s.Fail(oneChange.Broken([]string{s.mover.Name}, "ChangeConfigTo has returned although group %d, which has a part in the change, is down", first.gid))
		}
		s.restart(first.servers...)
		s.awaitChange()
		s.writeAll(s.newClerk())
	}
}

// moverDeletes allows for a third of what has moved.
func moverDeletes(s *shards) {
	size := s.storeBulk(3)
	largest := func(g *group) (size int) {
		for _, server := range g.servers {
			size = max(size, len(server.Disk().Snapshot))
		}
		return size
	}
	s.Advance(heartbeat)
	budget := max(size, largest(s.groups[0])) + size/3
	s.shift(s.groups[1])
	for range pastSnapshot / len(s.keys) {
		for _, key := range s.fillers {
			s.janitor.complete(s.overwrite(key))
		}
	}
	s.mustShrink(budget, func() int { return largest(s.groups[0]) + largest(s.groups[1]) },
		"the snapshots of the two groups have %d bytes together, and the budget is %d; is a shard deleted once it has been installed elsewhere?")
}

// takeOver cuts a controller off after some of its calls have been answered.
func takeOver(comesBack bool) func(*shards) {
	return func(s *shards) {
		s.succeed(s.groups[0], s.config)
		s.startWorkload(workload{clerks: 3, operations: 20, over: 2 * timeout, choose: s.anyShard})
		s.rounds(4, "a controller is cut off in the middle of a change, and another takes over", func(dice *rand.Rand) bool {
			g, old, before := s.groups[1], s.mover, s.config
			s.wake(g)
			s.elected(g.servers...)
			t, next, latest := old.offer(toggling(g, before))
			// Once it has called a group, the change must be known to any successor.
			calls := 1 + dice.IntN(2*len(s.keys))
			stop := s.Observe(func(e *record.Event) {
				if isCall(e) && s.isTransfer(e.Node, e.Peer) {
					calls--
				}
			})
			s.Await(patience, func() bool { return calls <= 0 || t.done })
			stop()
			s.Advance(choice.Pick(dice, 0, roundTrip/4))
			s.play(fault.Cut{From: []string{old.Name}, BothWays: true})
			interrupted := !t.done

			s.succeed(g, next)
			s.writeAll(s.newClerk())
			if !comesBack {
				old.Crash()
				s.Heal()
				return interrupted
			}
			if choice.OneIn(dice, 2) {
				s.shift(g)
				s.wake(g)
			}
			s.step("%s comes back", old.Name)
			s.Heal()
			s.expect(t, latest, g, s.config, next)
			s.succeed(g, s.config)
			s.readAll(s.janitor)
			return interrupted
		})
	}
}

func rivals(network labrpc.Faults) func(*shards) {
	return func(s *shards) {
		s.shift(s.groups[1])
		s.setFaults(network)
		s.rounds(4, "controllers offer different configurations under one number", func(dice *rand.Rand) bool {
			var begin []func()
			var tasks []*task
			var offers []lab.ShardConfig
			for _, g := range s.groups {
				if s.wake(g); s.hasJoined(g) && len(s.config.Groups) == 1 {
					continue
				}
				s.succeed(g, s.config)
				rival := s.mover
				begin = append(begin, func() {
					t, next, _ := rival.offer(toggling(g, s.config))
					tasks, offers = append(tasks, t), append(offers, next)
				})
			}
			for _, offer := range choice.Shuffled(dice, begin) {
				offer()
				s.Advance(choice.Pick(dice, 0, 0, roundTrip/2, 2*roundTrip))
			}
			for _, t := range tasks {
				s.finishTask(t, s.owner(0).servers)
			}
			// A winner that is in doubt may leave its change to the next controller.
			s.succeed(s.owner(0), offers...)
			s.writeAll(s.newClerk())
			return true
		})
		s.setFaults(s.base)
	}
}
