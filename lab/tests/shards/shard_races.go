package shards

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/labrpc"
)

// The schedules in this file each stall a move halfway, and let something
// else happen first: a request, an old message or an election.

// toNotice is time enough for a group to hear of a change, and begin on it.
const toNotice = 400 * time.Millisecond

func requestsBehindChange(s *shards) {
	crew := s.crew()
	write := func() {
		for shard, c := range crew {
			c.Start(s.Write(s.keys[shard]))
		}
	}
	s.Rounds(2, "no group can commit; a change gets into their logs, and writes follow it", func(*rand.Rand) bool {
		write() // so that each clerk knows its leader, and has any session that it needs
		s.Drain()
		var stops []func() int
		for _, g := range s.groups {
			stops = append(stops, s.Intercept(labrpc.Hold, drive.Replies, drive.From(g.servers...), drive.To(s.Elected(g.servers...))))
		}
		s.startToggle(s.groups[1])
		s.Advance(toNotice)
		write()
		s.Advance(4 * drive.RoundTrip)
		held := 0
		for _, stop := range stops {
			held += stop()
		}
		s.Forward()
		s.awaitChange()
		s.Drain()
		s.readAll(s.Janitor)
		return held > 0
	})
}

func deposedReceiver(s *shards) {
	s.Rounds(2, "the leader that is sent shards has been cut off from its group, which elects another", func(*rand.Rand) bool {
		receiver := s.groups[1]
		if s.hasJoined(receiver) {
			receiver = s.groups[0]
		}
		stop := s.interceptTransfers(labrpc.Drop)
		s.startToggle(s.groups[1])
		s.Advance(toNotice)
		leader := s.Elected(receiver.servers...)
		rest := drive.Without(receiver.servers, leader)
		s.Partition(lab.Names(leader), lab.Names(rest...))
		stalled := stop() > 0
		s.Advance(toNotice)
		s.Elected(rest...)
		s.Heal()
		s.awaitChange()
		s.writeAll(s.NewClerk())
		return stalled
	})
}

// staleMessages sends the same shards the same way twice, so that a message of
// the first move is wrong about nothing but which move it is.
func staleMessages(s *shards) {
	const most = 80
	stays, visitor := s.groups[0], s.groups[1]
	s.Rounds(1, "shards are awaited again; copies of their earlier transfers come first", func(*rand.Rand) bool {
		keep := s.interceptTransfers(labrpc.HoldCopy)
		s.shift(visitor)
		keep()
		copies := s.HeldPackets()
		s.shift(visitor)
		stall := s.interceptTransfers(labrpc.Drop)
		s.startToggle(visitor)
		s.Advance(toNotice)
		s.DeliverCopies(copies[:min(len(copies), most)]...)
		s.Advance(drive.Heartbeat)
		stall()
		s.awaitChange()
		s.readAll(s.Janitor)
		s.shift(visitor)
		return len(copies) > 0
	})
	if s.mover != nil { // which waits for each answer, and so has no second move under way
		return
	}
	s.Rounds(1, "a group hears that shards have arrived only when it is sending them again", func(*rand.Rand) bool {
		deaf := s.Intercept(labrpc.Drop, drive.Replies, drive.From(visitor.servers...), drive.To(stays.servers...))
		for range 2 {
			s.toggle(visitor)
			s.Advance(toNotice)
		}
		s.Play(fault.Cut{From: visitor.names(), To: s.ServerNames(), BothWays: true})
		s.toggle(visitor)
		s.Advance(toNotice)
		lost := deaf()
		s.Advance(toNotice)
		s.Heal()
		s.writeAll(s.NewClerk())
		return lost > 0
	})
}
