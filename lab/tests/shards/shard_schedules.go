package shards

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// The schedules in this file each lead a move to one spot where a plausible
// store repeats a write, loses one, or has two owners of a shard.

// replyLostBeforeMove has a clerk for each shard, as the controller chooses which ones move.
func replyLostBeforeMove(s *shards) {
	crew := s.crew()
	for round := range 3 {
		s.Rounds(1, "writes run and their replies are lost; the shards move before they are resent", func(*rand.Rand) bool {
			// Each group then knows an older request of each clerk, which must not replace the newer.
			for _, g := range s.groups {
				if shard := slices.Index(s.config.Shards, g.gid); shard >= 0 {
					for _, c := range crew {
						c.Start(s.Overwrite(s.fillers[shard]))
					}
					s.Drain()
				}
			}
			for shard, c := range crew { // so that it knows the leader
				c.Start(s.Read(s.keys[shard]))
			}
			s.Drain()
			deaf := s.Intercept(labrpc.Drop, drive.From(s.groupServers()...), toClerks(crew))
			for shard, c := range crew {
				c.Start(s.Write(s.keys[shard]))
			}
			s.Advance(drive.Heartbeat)
			s.Play(fault.Cut{From: among(crew), BothWays: true})
			lost := deaf()

			s.shift(s.groups[1])
			if round == 2 {
				s.restart(s.needed()...)
			}
			s.Heal()
			s.Drain()
			s.readAll(s.Janitor)
			return lost > 0
		})
	}
}

// interceptTransfers is intercept for the calls that move shards.
func (s *shards) interceptTransfers(fate labrpc.Fate) (stop func() (caught int)) {
	var stops []func() int
	for _, filters := range s.transfers() {
		stops = append(stops, s.Intercept(fate, filters...))
	}
	return func() (caught int) {
		for _, stop := range stops {
			caught += stop()
		}
		return caught
	}
}

func lateTransfers(s *shards) {
	const most = 80
	s.Rounds(4, "shards move and are written; copies of all transfers so far then arrive", func(dice *rand.Rand) bool {
		stop := s.interceptTransfers(labrpc.HoldCopy)
		s.shift(s.groups[1])
		s.Advance(drive.Heartbeat) // for any word that the old copy can go
		kept := stop()
		copies := choice.Shuffled(dice, s.HeldPackets())
		s.DeliverCopies(copies[:min(len(copies), most)]...)
		s.Advance(drive.Heartbeat)
		s.readAll(s.Janitor)
		return kept > 0
	})
}

func crashInMove(s *shards) {
	s.Rounds(1, "a move is stalled while both groups take snapshots and restart", func(*rand.Rand) bool {
		stop := s.interceptTransfers(labrpc.Drop)
		s.startToggle(s.groups[1])
		s.Advance(2 * drive.Heartbeat)
		for _, key := range s.fillers { // those that are served
			s.NewClerk().Start(s.Overwrite(key))
		}
		s.Advance(drive.Heartbeat)
		s.restart(s.groupServers()...)
		stalled := stop() > 0
		s.awaitChange()
		s.Drain()
		s.writeAll(s.NewClerk())
		return stalled
	})
	s.Rounds(4, "a group crashes just as it answers a transfer, or is answered", func(dice *rand.Rand) bool {
		answers, victims := 1+choice.Pick(dice, 0, 0, 1, 2, dice.IntN(12)), choice.Pick(dice, s.groups[0].servers, s.groups[1].servers, s.groupServers())
		stop := s.Observe(func(e *record.Event) {
			if e.Kind == record.Sent && e.Message.ReplyTo != 0 && s.isTransfer(e.Peer, e.Node) {
				answers--
			}
		})
		s.startToggle(s.anyToggle(dice))
		fired := s.Await(time.Second, func() bool { return answers <= 0 })
		stop()
		s.Advance(choice.Pick(dice, 0, 0, drive.RoundTrip/4, drive.RoundTrip/2))
		s.restart(victims...)
		s.awaitChange()
		s.writeAll(s.NewClerk())
		return fired
	})
}

func (s *shards) isTransfer(caller, callee string) bool {
	return slices.ContainsFunc(s.transfers(), func(filters []drive.Filter) bool {
		calls := drive.Selector(filters)
		return slices.Contains(calls.From, caller) && slices.Contains(calls.To, callee)
	})
}

func deposedOwner(s *shards) {
	old, next := s.groups[0], s.groups[1]
	crew := s.crew()
	leader := s.Elected(old.servers...)
	s.Step("%s is cut off from its group, and keeps its clients; the others take writes, and give up shards", leader.Name)
	writer := s.NewClerk()
	rest := append(lab.Names(drive.Without(old.servers, leader)...), writer.Name)
	s.Partition(append(among(crew), leader.Name), rest)
	s.Play(fault.Cut{From: among(crew), To: lab.Names(next.servers...), BothWays: true})
	s.writeAll(writer)
	// A call to the deposed leader may block for as long as it is parted, so the move need not end.
	s.startToggle(next)
	s.Advance(time.Second)
	for shard, c := range crew {
		c.Start(s.Read(s.keys[shard]))
	}
	s.Advance(2 * drive.Heartbeat)
	s.Heal()
	s.Drain()
}
