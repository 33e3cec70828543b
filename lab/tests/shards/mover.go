package shards

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func moverScenarios() []scenario.Scenario {
	two, three := layout{groups: 2}, layout{groups: 3}
	return []scenario.Scenario{
		{Name: "basic", About: "a change waits for a group that is down, and ends once that is back", Basic: true, Play: two.play(blockedChange)},
		{Name: "deletion", About: "a group deletes the shards that it has given away", Scheduling: scenario.Plain, Play: layout{2, drive.MaxRaftState}.play(moverDeletes)},
		{Name: "availability", About: "shards that do not move are served while a move is stuck", Play: two.play(unaffectedShards)},
		{Name: "recovery", About: "a new controller finishes the change of one that was cut off", Play: two.play(takeOver(false))},
		{Name: "comeback", About: "a controller that comes back after its change was finished does no harm", Play: two.play(takeOver(true))},
		{Name: "rivals", About: "of several configurations offered under one number, one takes effect", Race: true, Scheduling: scenario.Jostled, Play: three.play(rivals(labrpc.Faults{}))},
		{Name: "lossy-rivals", About: "one rival wins, and no other moves a shard, while messages are lost", Runs: 2, Play: three.play(rivals(labrpc.Unreliable()))},
		scenario.Search(searchShards(2), &plan.Mover, 3, 2),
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
		s.Clients++
		name = fmt.Sprintf("admin%d", s.Clients)
	}
	client := s.NewClient(name)
	return &mover{Client: client, shards: s, boot: client.ClerkBoot()}
}

// start makes a call and then a query, and does not wait.
func (m *mover) start(what string, call func(lab.Mover)) (t *drive.Task, latest *lab.ShardConfig) {
	latest = new(lab.ShardConfig)
	return m.startThen(what, call, func(got lab.ShardConfig) { *latest = got }), latest
}

// startThen is start, and hands the query's answer to then.
func (m *mover) startThen(what string, call func(lab.Mover), then func(latest lab.ShardConfig)) *drive.Task {
	var latest lab.ShardConfig
	return m.shards.StartTask(m.Client, what, func() {
		if m.library == nil {
			m.library = m.shards.Impl.Sharded.Mover(m.boot)
		}
		call(m.library)
		latest = m.library.Query()
	}, func() { then(latest) })
}

// offer begins a change to the next configuration. As in the course, the controller has just asked for the latest.
func (m *mover) offer(wanted change) (t *drive.Task, next lab.ShardConfig, latest *lab.ShardConfig) {
	next = wanted.after(m.shards.config)
	t, latest = m.start(fmt.Sprintf("ChangeConfigTo(%d), a %v", next.Num, wanted), func(library lab.Mover) {
		library.Query()
		library.ChangeConfigTo(next)
	})
	return t, next, latest
}

// expect waits for a call, after which the latest configuration must be one of some.
func (s *shards) expect(t *drive.Task, latest *lab.ShardConfig, g *group, allowed ...lab.ShardConfig) {
	s.FinishTask(t, g.servers)
	s.mustBeAmong(t, *latest, allowed...)
}

func (s *shards) mustBeAmong(t *drive.Task, latest lab.ShardConfig, allowed ...lab.ShardConfig) {
	if !slices.ContainsFunc(allowed, func(c lab.ShardConfig) bool { return c.Num == latest.Num && sameAssignment(c, latest) }) {
		breach := record.ConfigurationChange.Broken([]string{t.Client.Name}, "after %s, Query gives %s\nit should give %s", t.What, describeConfig(latest), describeConfig(allowed[0]))
		for _, other := range allowed[1:] {
			breach.Add("or %s", describeConfig(other))
		}
		breach.Evidence = []record.Clue{t.Began, t.End}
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
	if !s.hasJoined(g) && !slices.ContainsFunc(g.servers, (*lab.Server).Up) {
		s.restart(g.servers...)
	}
}

// startByMover is startToggle. As in the course, a group is shut down as soon as it has left.
func (s *shards) startByMover(g *group) {
	s.wake(g)
	t, next, latest := s.mover.offer(toggling(g, s.config))
	s.changing = func() bool { return !t.Done }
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
		s.Step("group %d is down as a change begins", first.gid)
		s.crash(first.servers...)
		s.startToggle(toggled)
		if s.Await(drive.Timeout, func() bool { return !s.changing() }) {
			s.Fail(record.ConfigurationChange.Broken([]string{s.mover.Name}, "ChangeConfigTo has returned although group %d, which has a part in the change, is down", first.gid))
		}
		s.restart(first.servers...)
		s.awaitChange()
		s.writeAll(s.NewClerk())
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
	s.Advance(drive.Heartbeat)
	budget := max(size, largest(s.groups[0])) + size/3
	s.shift(s.groups[1])
	for range drive.PastSnapshot / len(s.keys) {
		for _, key := range s.fillers {
			s.Janitor.Complete(s.Overwrite(key))
		}
	}
	s.mustShrink(budget, func() int { return largest(s.groups[0]) + largest(s.groups[1]) },
		"the snapshots of the two groups have %d bytes together, and the budget is %d; is a shard deleted once it has been installed elsewhere?")
}

// takeOver cuts a controller off after some of its calls have been answered.
func takeOver(comesBack bool) func(*shards) {
	return func(s *shards) {
		s.succeed(s.groups[0], s.config)
		s.StartWorkload(drive.Workload{Clerks: 3, Operations: 20, Over: 2 * drive.Timeout, Choose: s.anyShard})
		s.Rounds(4, "a controller is cut off in the middle of a change, and another takes over", func(dice *rand.Rand) bool {
			g, old, before := s.groups[1], s.mover, s.config
			s.wake(g)
			s.Elected(g.servers...)
			t, next, latest := old.offer(toggling(g, before))
			// Once it has called a group, the change must be known to any successor.
			calls := 1 + dice.IntN(2*len(s.keys))
			stop := s.Observe(func(e *record.Event) {
				if drive.IsCall(e) && s.isTransfer(e.Node, e.Peer) {
					calls--
				}
			})
			s.Await(drive.Patience, func() bool { return calls <= 0 || t.Done })
			stop()
			s.Advance(choice.Pick(dice, 0, drive.RoundTrip/4))
			s.Play(fault.Cut{From: []string{old.Name}, BothWays: true})
			interrupted := !t.Done

			s.succeed(g, next)
			s.writeAll(s.NewClerk())
			if !comesBack {
				old.Crash()
				s.Heal()
				return interrupted
			}
			if choice.OneIn(dice, 2) {
				s.shift(g)
				s.wake(g)
			}
			s.Step("%s comes back", old.Name)
			s.Heal()
			s.expect(t, latest, g, s.config, next)
			s.succeed(g, s.config)
			s.readAll(s.Janitor)
			return interrupted
		})
	}
}

func rivals(network labrpc.Faults) func(*shards) {
	return func(s *shards) {
		s.shift(s.groups[1])
		s.setFaults(network)
		s.Rounds(4, "controllers offer different configurations under one number", func(dice *rand.Rand) bool {
			var begin []func()
			var tasks []*drive.Task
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
				s.Advance(choice.Pick(dice, 0, 0, drive.RoundTrip/2, 2*drive.RoundTrip))
			}
			for _, t := range tasks {
				s.FinishTask(t, s.owner(0).servers)
			}
			// A winner that is in doubt may leave its change to the next controller.
			s.succeed(s.owner(0), offers...)
			s.writeAll(s.NewClerk())
			return true
		})
		s.setFaults(s.Base)
	}
}
