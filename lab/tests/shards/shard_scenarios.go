package shards

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// tinyRaftState makes nearly every entry cause a snapshot.
const tinyRaftState = 100

func shardScenarios() []scenario.Scenario {
	two, three := layout{groups: 2}, layout{groups: 3}
	twoTrimmed, threeTrimmed := layout{2, drive.MaxRaftState}, layout{3, drive.MaxRaftState}
	return []scenario.Scenario{
		{Name: "one-group", About: "the first group to join serves every shard", Practice: true, Play: layout{groups: 1}.play(oneGroup)},
		{Name: "basic", About: "values survive a join and a leave, after which the old group is not needed", Basic: true, Play: two.play(handOver)},
		{Name: "static", About: "a shard is served by its own group, and by no other", Play: two.play(staticShards)},
		{Name: "wrong-group", About: "a group refuses a shard that it has given away, and a clerk finds the new one", Play: two.play(wrongGroup)},
		{Name: "snapshots", About: "shards and configurations come back from snapshots, and the log stays small", Play: threeTrimmed.play(shardSnapshots)},
		{Name: "missed-changes", About: "a server, or a whole group, catches up on the configurations that it missed", Play: threeTrimmed.play(missedChanges)},
		{Name: "concurrent", About: "clients see one order of events while groups join and leave", Race: true, Scheduling: scenario.Jostled, Play: three.play(shardTrial{}.run)},
		{Name: "restarts", About: "nothing is lost or repeated when all groups crash between changes", Play: layout{3, 3 * tinyRaftState}.play(shardTrial{crashes: true}.run)},
		{Name: "lossy", About: "nothing is lost or repeated while messages are lost and shards move", Play: layout{3, tinyRaftState}.play(shardTrial{lossy: true}.run)},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, although its shard has moved", Play: twoTrimmed.play(replyLostBeforeMove)},
		{Name: "slow-requests", About: "a group refuses a request that was sent before its shard moved", Beyond: true, Play: two.play(slowRequests)},
		{Name: "late-transfer", About: "a transfer that arrives again, after its shard has moved on or come back, has no effect", Beyond: true, Play: two.play(lateTransfers)},
		{Name: "stale-messages", About: "a message about an earlier move of a shard is not mistaken for one about this move", Beyond: true, Play: two.play(staleMessages)},
		{Name: "behind-a-change", About: "a write that follows a change in the log does not run at the old group", Beyond: true, Play: two.play(requestsBehindChange)},
		{Name: "deposed-receiver", About: "a shard is not given up until its new group has committed it", Beyond: true, Play: two.play(deposedReceiver)},
		{Name: "crash-in-move", About: "a move survives a snapshot and a crash of either group at any point", Beyond: true, Play: layout{2, tinyRaftState}.play(crashInMove)},
		{Name: "minority", About: "a deposed leader neither serves a shard nor hands over a stale copy", Beyond: true, Play: two.play(deposedOwner)},
		{Name: "random", About: "histories are linearizable under any mix of faults and changes", Runs: 2, Beyond: true, Play: randomShards},
		scenario.Search(searchShards(1), &plan.ShardKV, 10, 3),
	}
}

// shutDown crashes a group that has no part in any move. It first has a moment to hear that its last is over.
func (s *shards) shutDown(g *group) {
	if s.mover == nil {
		s.Advance(time.Second)
	}
	s.Step("group %d is shut down", g.gid)
	s.crash(g.servers...)
}

func oneGroup(s *shards) {
	s.writeAll(s.NewClerk())
	s.readAll(s.Janitor)
}

func handOver(s *shards) {
	old, next := s.groups[0], s.groups[1]
	s.shift(next)
	s.readAll(s.Janitor)
	s.shift(old)
	s.readAll(s.Janitor)
	s.shutDown(old)
	s.readAll(s.Janitor)
}

func staticShards(s *shards) {
	s.shift(s.groups[1])
	down := choice.Pick(s.Dice, s.groups...)
	s.shutDown(down)
	var served, stranded []*lab.Operation
	for shard, key := range s.keys {
		if op := s.NewClerk().Start(s.Read(key)); s.owner(shard) == down {
			stranded = append(stranded, op)
		} else {
			served = append(served, op)
		}
	}
	for _, op := range served {
		s.MustReturn(op)
	}
	s.Advance(time.Second)
	for _, op := range stranded {
		if op.Returned {
			s.Fail(record.ShardOwnership.Broken([]string{op.Client.Name}, "%s got %v for %v, although that key's group, %d, is down", op.Client.Name, op.Output, op.Input, down.gid))
		}
	}
}

// crew returns a clerk for each shard, which has used it.
func (s *shards) crew() []*drive.Clerk {
	var crew []*drive.Clerk
	for _, key := range s.keys {
		c := s.NewClerk()
		c.Start(s.Read(key))
		crew = append(crew, c)
	}
	s.Drain()
	return crew
}

func among(clerks []*drive.Clerk) []string {
	var names []string
	for _, c := range clerks {
		names = append(names, c.Name)
	}
	return names
}

func fromClerks(clerks []*drive.Clerk) drive.Filter {
	return func(s *fault.Selector) { s.From = among(clerks) }
}
func toClerks(clerks []*drive.Clerk) drive.Filter {
	return func(s *fault.Selector) { s.To = among(clerks) }
}

// slowRequests reaches the old group even with a clerk that asks for the configuration each time.
func slowRequests(s *shards) {
	crew := s.crew()
	for _, operation := range []func(string) lin.Input{s.Read, s.Write} {
		s.Rounds(1, "requests reach the old group after a move", func(*rand.Rand) bool {
			stop := s.Intercept(labrpc.Hold, fromClerks(crew), drive.To(s.groupServers()...))
			for shard, c := range crew {
				c.Start(operation(s.keys[shard]))
			}
			s.Advance(drive.Heartbeat)
			held := stop()
			s.shift(s.groups[1])
			s.restart(slices.DeleteFunc(s.groupServers(), (*lab.Server).Up)...)
			s.Forward()
			s.Drain()
			s.readAll(s.Janitor)
			return held > 0
		})
	}
}

func wrongGroup(s *shards) {
	crew := s.crew()
	for _, operation := range []func(string) lin.Input{s.Read, s.Write} {
		s.Rounds(1, "clients that have not heard of a move go to the old group", func(dice *rand.Rand) bool {
			s.Play(fault.Cut{From: among(crew), To: s.ServerNames(), BothWays: true})
			s.shift(s.anyToggle(dice))
			for shard, c := range crew {
				c.Start(operation(s.keys[shard]))
			}
			s.Advance(2 * drive.Heartbeat)
			s.Heal()
			s.Drain()
			s.readAll(s.Janitor)
			return true
		})
	}
	s.Move(func(*rand.Rand) {
		s.Step("the old group is shut down for ever, so it cannot refuse")
		old, next := s.groups[0], s.groups[1]
		if !s.hasJoined(old) {
			old, next = next, old
		}
		if !s.hasJoined(next) {
			s.shift(next)
		}
		s.shift(old)
		s.shutDown(old)
		s.readAll(s.Janitor)
	})
}

func shardSnapshots(s *shards) {
	for _, g := range []int{1, 2, 0, 0, 1} {
		s.Move(func(*rand.Rand) { s.shift(s.groups[g]) })
	}
	for range drive.PastSnapshot / len(s.keys) {
		for _, key := range s.fillers {
			s.Janitor.Complete(s.Overwrite(key))
		}
	}
	s.MustBeTrimmedAmong(s.needed(), 8*drive.MaxRaftState)
	s.Step("every group restarts")
	s.restart(s.needed()...)
	s.readAll(s.Janitor)
	s.Move(func(dice *rand.Rand) { s.shift(s.anyToggle(dice)) })
}

func missedChanges(s *shards) {
	s.shift(s.groups[1])
	s.Move(func(dice *rand.Rand) {
		s.Step("one server of each group misses three changes, and is then needed")
		var absent, relieved []*lab.Server
		for _, g := range s.groups {
			order := choice.Shuffled(dice, g.servers)
			absent, relieved = append(absent, order[0]), append(relieved, order[1])
		}
		s.crash(absent...)
		s.toggle(s.groups[2], s.groups[0])
		s.shift(s.groups[1])
		s.restoreAll()
		s.Advance(2 * drive.Heartbeat)
		s.crash(relieved...)
		s.shift(s.groups[0])
		s.restoreAll()
	})
	s.Move(func(dice *rand.Rand) {
		down := s.owner(dice.IntN(len(s.keys)))
		s.Step("group %d is down while its shards are to leave and come back", down.gid)
		s.crash(down.servers...)
		if s.mover == nil {
			s.toggle(down, s.anyToggle(dice), down)
		} else { // which cannot finish even one
			s.startToggle(down)
		}
		s.Advance(2 * drive.Heartbeat)
		s.restart(down.servers...)
		s.awaitChange()
		s.writeAll(s.NewClerk())
	})
}

// shardTrial is a workload under the course's own faults, while groups join and leave.
type shardTrial struct{ lossy, crashes bool }

func (t shardTrial) run(s *shards) {
	const changes, apart = 6, 400 * time.Millisecond
	if t.lossy {
		s.setFaults(labrpc.Unreliable())
	}
	s.StartWorkload(drive.Workload{Clerks: 6, Operations: 20, Over: changes * apart / 2, Choose: s.anyShard})
	for i := range changes {
		s.Move(func(dice *rand.Rand) {
			s.toggle(s.anyToggle(dice))
			s.Advance(choice.UpTo(dice, apart))
			if t.crashes && i%2 == 1 {
				s.restart(s.needed()...)
			}
		})
	}
	s.setFaults(s.Base)
}

func randomShards(r *drive.Run) {
	layout{3, choice.Pick(r.Dice, 0, tinyRaftState, drive.MaxRaftState)}.play(func(s *shards) {
		const moves = 24
		var mixers []*fault.Mixer
		for _, g := range s.groups {
			mixers = append(mixers, &fault.Mixer{Player: s.Moves(), Servers: g.names(), Crashes: true, ClerksOnce: s.Impl.Versioned})
		}
		faults := fault.DrawFaults(s.Dice)
		if s.mover == nil {
			mixers = append(mixers, &fault.Mixer{Player: s.Moves(), Servers: s.ServerNames(), Crashes: true})
			s.setFaults(faults)
		} else { // every client calls the single server too
			s.setFaults(drive.DrawLosses(s.Dice))
			s.Play(fault.Chance{From: lab.Names(s.groupServers()...), Faults: faults})
		}
		var menu []fault.Draw
		for _, mixer := range mixers {
			menu = append(menu, mixer.Menu(s.Dice)...)
		}
		s.StartWorkload(drive.Workload{Clerks: 5, Operations: 16, Over: moves * drive.Heartbeat / 2, Choose: s.anyShard})
		for i := range moves {
			s.Move(func(dice *rand.Rand) {
				if i%3 == 0 && !s.changing() {
					s.toggleInTheDark(dice)
				}
			})
			s.Move(func(dice *rand.Rand) { choice.Pick(dice, menu...)(dice) })
			s.Move(func(dice *rand.Rand) { choice.Pick(dice, mixers...).Wait(dice) })
		}
		s.Step("the faults end")
		for _, mixer := range mixers {
			mixer.StopIntercepts()
		}
		s.setFaults(s.Base)
	})(r)
}

// toggleInTheDark is startToggle amid faults, when the controller need not answer a query.
func (s *shards) toggleInTheDark(dice *rand.Rand) {
	if s.mover == nil && s.finishChange != nil {
		s.finishChange, s.config = nil, s.controller.auditor.open.change.after(s.config)
	}
	s.startToggle(s.anyToggle(dice))
}
