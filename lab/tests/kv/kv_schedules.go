package kv

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// The schedules in this file each lead a store to one spot where a plausible
// service repeats a write, loses one, or serves a stale read.

func minority(s *drive.Store) {
	reader, writers := s.NewClerk(), []*drive.Clerk{s.NewClerk(), s.NewClerk(), s.NewClerk()}
	for _, c := range append(writers, reader) {
		c.Complete(s.Write("k0"))
	}
	leader, followers := s.Settled()
	few, many := []*lab.Server{leader, followers[0]}, followers[1:]

	s.Step("the leader is left in a minority, with four clients")
	s.Sides(few, append(writers, reader)...)
	var stranded []*lab.Operation
	for i, c := range writers {
		stranded = append(stranded, c.Start(s.Write([]string{"k1", "k2", "k3"}[i])))
	}
	s.Janitor.Complete(s.Write("k0"), many...)
	stranded = append(stranded, reader.Start(s.Read("k0")))
	s.Advance(time.Second)
	s.Janitor.Fill(10, many...) // over the indexes of the stranded entries

	for _, op := range stranded {
		if op.Returned {
			s.Fail(record.MajorityCommit.Broken([]string{leader.Name, op.Client.Name},
				"%s got %v for %v, although it can reach only %s and %s, and that is not a majority",
				op.Client.Name, op.Output, op.Input, leader.Name, followers[0].Name))
		}
	}
}

// lostReply lets a write run and loses the answer. Before the clerk gets
// through again, the key and the cluster move on.
func lostReply(filler int) func(*drive.Store) {
	return func(s *drive.Store) {
		c := s.NewClerk()
		upsets := []func(){
			func() {},
			func() { s.Elected().Restart() },
			s.RestartAll,
		}
		for _, upset := range upsets {
			s.Rounds(1, "a write runs, and its reply is lost", func(dice *rand.Rand) bool {
				c.Complete(s.Read("k0"))
				s.Janitor.Complete(s.Read("k0"))
				deaf := s.Intercept(labrpc.Drop, drive.ToClient(c.Client))
				op := c.Start(choice.Pick(dice, s.Write, s.Write, s.Overwrite)("k0"))
				s.Advance(drive.Heartbeat)
				s.CutOff(c.Client, s.Servers)
				lost := deaf()

				s.Janitor.Complete(s.Read("k0"))
				ran := strings.HasSuffix(s.Janitor.Open.Output.Value, op.Input.Value)
				s.Janitor.Complete(s.Write("k0"))
				s.Janitor.Fill(filler)
				upset()
				s.Heal()
				s.MustReturn(op)
				s.Janitor.Complete(s.Read("k0"))
				return ran && lost > 0
			})
		}
	}
}

func slowCommit(s *drive.Store) {
	c := s.NewClerk()
	s.Rounds(2, "the followers' answers are held for seconds while a client waits", func(*rand.Rand) bool {
		c.Complete(s.Read("k0"))
		leader, _ := s.Settled()
		stop := s.Intercept(labrpc.Hold, drive.Replies, drive.To(leader))
		op := c.Start(s.Write("k0"))
		s.Advance(drive.Timeout + drive.Heartbeat)
		waited := stop() > 0 && !op.Returned
		s.DeliverLate(s.HeldPackets()...)
		s.MustReturn(op)
		return waited
	})
}

func lateRequests(s *drive.Store) {
	c := s.NewClerk()
	c.Complete(s.Read("k0"))
	if s.Impl.Versioned { // its clerk may assume that this never happens
		s.Rounds(1, "a request is slow, but arrives only once", func(*rand.Rand) bool {
			stop := s.Intercept(labrpc.Hold, drive.FromClient(c.Client))
			op := c.Start(s.Write("k0"))
			s.Janitor.Complete(s.Write("k0"))
			slowed := stop()
			s.DeliverLate(s.HeldPackets()...)
			s.MustReturn(op)
			return slowed > 0
		})
		return
	}
	s.Rounds(2, "copies of a client's requests arrive with them, and again after later ones", func(dice *rand.Rand) bool {
		stop := s.Intercept(labrpc.Duplicate, drive.FromClient(c.Client))
		c.Complete(s.Write("k0"))
		doubled := stop()
		stop = s.Intercept(labrpc.HoldCopy, drive.FromClient(c.Client))
		for _, write := range []func(string) lin.Input{s.Overwrite, s.Write, s.Write} {
			c.Complete(write("k0"))
		}
		kept := stop()
		c.Complete(s.Read("k0"))
		for _, p := range choice.Shuffled(dice, s.HeldPackets()) {
			s.DeliverLate(p)
			s.Advance(drive.Heartbeat / 2)
			s.Janitor.Complete(s.Read("k0"))
		}
		c.Complete(s.Write("k0"))
		return doubled > 0 && kept > 0
	})
}

func frozenLeader(s *drive.Store) {
	reader := s.NewClerk()
	s.Rounds(2, "a deposed leader gets a read, and then the answers to its old heartbeats", func(*rand.Rand) bool {
		s.Heal()
		s.Janitor.Complete(s.Write("k0"))
		leader, followers := s.Settled()
		reader.Complete(s.Read("k0"))
		stop := s.Intercept(labrpc.Hold, drive.Replies, drive.To(leader))
		s.Await(drive.Heartbeat, func() bool { return len(s.HeldPackets()) >= len(followers) })
		stop()

		s.Sides([]*lab.Server{leader}, reader)
		s.Janitor.Complete(s.Write("k0"), followers...)
		op := reader.Start(s.Read("k0"))
		s.Advance(drive.RoundTrip)
		fired := leader.Leads() && len(s.HeldPackets()) > 0
		s.DeliverLate(s.HeldPackets()...)
		s.Advance(drive.Heartbeat)
		s.Heal()
		s.Drain()
		return fired && op.Returned
	})
}
