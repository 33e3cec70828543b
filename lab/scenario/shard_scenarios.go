package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

var ownership = lab.Rule{Name: "Shard Ownership"}

// tinyRaftState makes nearly every entry cause a snapshot.
const tinyRaftState = 100

func shardScenarios() []Scenario {
	two, three := layout{groups: 2}, layout{groups: 3}
	twoTrimmed, threeTrimmed := layout{2, maxRaftState}, layout{3, maxRaftState}
	return []Scenario{
		{Name: "basic", About: "values survive a join and a leave, after which the old group is not needed", Basic: true, play: two.play(handOver)},
		{Name: "static", About: "a shard is served by its own group, and by no other", play: two.play(staticShards)},
		{Name: "wrong-group", About: "a group refuses a shard that it has given away, and a clerk finds the new one", play: two.play(wrongGroup)},
		{Name: "snapshots", About: "shards and configurations come back from snapshots, and the log stays small", play: threeTrimmed.play(shardSnapshots)},
		{Name: "missed-changes", About: "a server, or a whole group, catches up on the configurations that it missed", play: threeTrimmed.play(missedChanges)},
		{Name: "concurrent", About: "clients see one order of events while groups join and leave", Race: true, scheduling: jostled, play: three.play(shardTrial{}.run)},
		{Name: "restarts", About: "nothing is lost or repeated when all groups crash between changes", play: layout{3, 3 * tinyRaftState}.play(shardTrial{crashes: true}.run)},
		{Name: "lossy", About: "nothing is lost or repeated while messages are lost and shards move", play: layout{3, tinyRaftState}.play(shardTrial{lossy: true}.run)},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, although its shard has moved", play: twoTrimmed.play(replyLostBeforeMove)},
		{Name: "late-transfer", About: "a transfer that arrives again, after its shard has moved on or come back, has no effect", Beyond: true, play: two.play(lateTransfers)},
		{Name: "stale-messages", About: "a message about an earlier move of a shard is not taken for one about this move", Beyond: true, play: two.play(staleMessages)},
		{Name: "behind-a-change", About: "a write that follows a change in the log does not run at the old group", Beyond: true, play: two.play(requestsBehindChange)},
		{Name: "deposed-receiver", About: "a shard is not given up until its new group has committed it", Beyond: true, play: two.play(deposedReceiver)},
		{Name: "crash-in-move", About: "a move survives a snapshot and a crash of either group at any point", Beyond: true, play: layout{2, tinyRaftState}.play(crashInMove)},
		{Name: "minority", About: "a deposed leader neither serves a shard nor hands over a stale copy", Beyond: true, play: two.play(deposedOwner)},
		{Name: "random", About: "histories are linearizable under any mix of faults and changes", Runs: 2, Beyond: true, play: randomShards},
	}
}

// shutDown crashes a group that has no part in any move. It first has a moment to hear that its last is over.
func (s *shards) shutDown(g *group) {
	if s.mover == nil {
		s.Advance(time.Second)
	}
	s.step("group %d is shut down", g.gid)
	s.crash(g.servers...)
}

func handOver(s *shards) {
	old, next := s.groups[0], s.groups[1]
	s.shift(next)
	s.readAll(s.janitor)
	s.shift(old)
	s.readAll(s.janitor)
	s.shutDown(old)
	s.readAll(s.janitor)
}

func staticShards(s *shards) {
	s.shift(s.groups[1])
	down := choice.Pick(s.dice, s.groups...)
	s.shutDown(down)
	var served, stranded []*lab.Operation
	for shard, key := range s.keys {
		if op := s.newClerk().start(s.read(key)); s.owner(shard) == down {
			stranded = append(stranded, op)
		} else {
			served = append(served, op)
		}
	}
	for _, op := range served {
		s.mustReturn(op)
	}
	s.Advance(time.Second)
	for _, op := range stranded {
		if op.Returned {
			s.Fail(ownership.Broken([]string{op.Client.Name}, "%s got %v for %v, although that key's group, %d, is down", op.Client.Name, op.Output, op.Input, down.gid))
		}
	}
}

// crew returns a clerk for each shard, which has used it.
func (s *shards) crew() []*clerk {
	var crew []*clerk
	for _, key := range s.keys {
		c := s.newClerk()
		c.start(s.read(key))
		crew = append(crew, c)
	}
	s.drain()
	return crew
}

func among(clerks []*clerk) []string {
	var names []string
	for _, c := range clerks {
		names = append(names, c.Name)
	}
	return names
}

func fromClerks(clerks []*clerk) filter { return func(s *fault.Selector) { s.From = among(clerks) } }
func toClerks(clerks []*clerk) filter   { return func(s *fault.Selector) { s.To = among(clerks) } }

func wrongGroup(s *shards) {
	crew := s.crew()
	for _, operation := range []func(string) lin.Input{s.read, s.write} {
		s.rounds(1, "clients that have not heard of a move go to the old group", func(dice *rand.Rand) bool {
			begin := func() {
				for shard, c := range crew {
					c.start(operation(s.keys[shard]))
				}
			}
			if s.mover == nil { // its clerks keep a configuration until it fails them
				s.play(fault.Cut{From: among(crew), To: s.names(), BothWays: true})
				s.shift(s.anyToggle(dice))
				begin()
			} else { // and these may ask for one each time
				stop := s.intercept(labrpc.Hold, fromClerks(crew), to(s.groupServers()...))
				begin()
				s.Advance(heartbeat)
				stop()
				s.shift(s.groups[1])
				s.restart(slices.DeleteFunc(s.groupServers(), (*server).Up)...)
				s.forward()
			}
			s.Advance(2 * heartbeat)
			s.Heal()
			s.drain()
			s.readAll(s.janitor)
			return true
		})
	}
	s.move(func(*rand.Rand) {
		s.step("the old group is gone for good, and so cannot refuse")
		old, next := s.groups[0], s.groups[1]
		if !s.hasJoined(old) {
			old, next = next, old
		}
		if !s.hasJoined(next) {
			s.shift(next)
		}
		s.shift(old)
		s.shutDown(old)
		s.readAll(s.janitor)
	})
}

func shardSnapshots(s *shards) {
	for _, g := range []int{1, 2, 0, 0, 1} {
		s.move(func(*rand.Rand) { s.shift(s.groups[g]) })
	}
	for range pastSnapshot / len(s.keys) {
		for _, key := range s.fillers {
			s.janitor.complete(s.overwrite(key))
		}
	}
	s.mustBeTrimmedAmong(s.needed(), 8*maxRaftState)
	s.step("every group restarts")
	s.restart(s.needed()...)
	s.readAll(s.janitor)
	s.move(func(dice *rand.Rand) { s.shift(s.anyToggle(dice)) })
}

func missedChanges(s *shards) {
	s.shift(s.groups[1])
	s.move(func(dice *rand.Rand) {
		s.step("one server of each group misses three changes, and is then needed")
		var absent, relieved []*server
		for _, g := range s.groups {
			order := choice.Shuffled(dice, g.servers)
			absent, relieved = append(absent, order[0]), append(relieved, order[1])
		}
		s.crash(absent...)
		s.toggle(s.groups[2], s.groups[0])
		s.shift(s.groups[1])
		s.restoreAll()
		s.Advance(2 * heartbeat)
		s.crash(relieved...)
		s.shift(s.groups[0])
		s.restoreAll()
	})
	s.move(func(dice *rand.Rand) {
		down := s.owner(dice.IntN(len(s.keys)))
		s.step("group %d is down while its shards are to leave and come back", down.gid)
		s.crash(down.servers...)
		if s.mover == nil {
			s.toggle(down, s.anyToggle(dice), down)
		} else { // which cannot finish even one
			s.startToggle(down)
		}
		s.Advance(2 * heartbeat)
		s.restart(down.servers...)
		s.awaitChange()
		s.writeAll(s.newClerk())
	})
}

// shardTrial is a workload under the course's own faults, while groups join and leave.
type shardTrial struct{ lossy, crashes bool }

func (t shardTrial) run(s *shards) {
	const changes, apart = 6, 400 * time.Millisecond
	if t.lossy {
		s.setFaults(labrpc.Unreliable())
	}
	s.startWorkload(workload{clerks: 6, operations: 20, over: changes * apart / 2, choose: s.anyShard})
	for i := range changes {
		s.move(func(dice *rand.Rand) {
			s.toggle(s.anyToggle(dice))
			s.Advance(choice.UpTo(dice, apart))
			if t.crashes && i%2 == 1 {
				s.restart(s.needed()...)
			}
		})
	}
	s.setFaults(s.base)
}

func randomShards(r *run) {
	layout{3, choice.Pick(r.dice, 0, tinyRaftState, maxRaftState)}.play(func(s *shards) {
		const moves = 24
		var mixers []*fault.Mixer
		for _, g := range s.groups {
			mixers = append(mixers, &fault.Mixer{Player: s.Moves(), Servers: g.names(), Crashes: true, ClerksOnce: s.impl.Versioned})
		}
		faults := fault.DrawFaults(s.dice)
		if s.mover == nil {
			mixers = append(mixers, &fault.Mixer{Player: s.Moves(), Servers: s.names(), Crashes: true})
			s.setFaults(faults)
		} else { // every client calls the single server too
			s.setFaults(drawLosses(s.dice))
			s.play(fault.Chance{From: lab.Names(s.groupServers()...), Faults: faults})
		}
		var menu []fault.Draw
		for _, mixer := range mixers {
			menu = append(menu, mixer.Menu(s.dice)...)
		}
		s.startWorkload(workload{clerks: 5, operations: 16, over: moves * heartbeat / 2, choose: s.anyShard})
		for i := range moves {
			s.move(func(dice *rand.Rand) {
				if i%3 == 0 && !s.changing() {
					s.toggleInTheDark(dice)
				}
			})
			s.move(func(dice *rand.Rand) { choice.Pick(dice, menu...)(dice) })
			s.move(func(dice *rand.Rand) { choice.Pick(dice, mixers...).Wait(dice) })
		}
		s.step("the faults end")
		for _, mixer := range mixers {
			mixer.StopIntercepts()
		}
		s.setFaults(s.base)
	})(r)
}

// toggleInTheDark is startToggle amid faults, when the controller need not answer a query.
func (s *shards) toggleInTheDark(dice *rand.Rand) {
	if s.mover == nil && s.finishChange != nil {
		s.finishChange, s.config = nil, s.controller.auditor.open.change.after(s.config)
	}
	s.startToggle(s.anyToggle(dice))
}
