package scenario

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// The schedules in this file each lead a store to one spot where a plausible
// service repeats a write, loses one, or serves a stale read.

func minority(s *store) {
	reader, writers := s.newClerk(), []*clerk{s.newClerk(), s.newClerk(), s.newClerk()}
	for _, c := range append(writers, reader) {
		c.complete(s.write("k0"))
	}
	leader, followers := s.settled()
	few, many := []*server{leader, followers[0]}, followers[1:]

	s.step("the leader is left in a minority, with four clients")
	s.sides(few, append(writers, reader)...)
	var stranded []*lab.Operation
	for i, c := range writers {
		stranded = append(stranded, c.start(s.write([]string{"k1", "k2", "k3"}[i])))
	}
	s.janitor.complete(s.write("k0"), many...)
	stranded = append(stranded, reader.start(s.read("k0")))
	s.Advance(time.Second)
	s.janitor.fill(10, many...) // over the indexes of the stranded entries

	for _, op := range stranded {
		if op.Returned {
			s.Fail(lab.Rule{Name: majorityCommit.Name, Section: lab.Linearizability.Section}.Broken([]string{leader.Name, op.Client.Name},
				"%s got %v for %v, although it can reach only %s and %s, and that is no majority",
				op.Client.Name, op.Output, op.Input, leader.Name, followers[0].Name))
		}
	}
}

// lostReply lets a write run and loses the answer. Before the clerk gets
// through again, the key and the cluster move on.
func lostReply(filler int) func(*store) {
	return func(s *store) {
		c := s.newClerk()
		upsets := []func(){
			func() {},
			func() { s.elected().Restart() },
			s.restartAll,
		}
		for _, upset := range upsets {
			s.rounds(1, "a write runs, and its reply is lost", func(dice *rand.Rand) bool {
				c.complete(s.read("k0"))
				s.janitor.complete(s.read("k0"))
				deaf := s.intercept(labrpc.Drop, toClient(c.Client))
				op := c.start(choice.Pick(dice, s.write, s.write, s.overwrite)("k0"))
				s.Advance(heartbeat)
				s.cutOff(c.Client, s.Servers)
				lost := deaf()

				s.janitor.complete(s.read("k0"))
				ran := strings.HasSuffix(s.janitor.open.Output.Value, op.Input.Value)
				s.janitor.complete(s.write("k0"))
				s.janitor.fill(filler)
				upset()
				s.Heal()
				s.mustReturn(op)
				s.janitor.complete(s.read("k0"))
				return ran && lost > 0
			})
		}
	}
}

func slowCommit(s *store) {
	c := s.newClerk()
	s.rounds(2, "the followers' answers are held for seconds while a client waits", func(*rand.Rand) bool {
		c.complete(s.read("k0"))
		leader, _ := s.settled()
		stop := s.intercept(labrpc.Hold, replies, to(leader))
		op := c.start(s.write("k0"))
		s.Advance(timeout + heartbeat)
		waited := stop() > 0 && !op.Returned
		s.deliverLate(s.held()...)
		s.mustReturn(op)
		return waited
	})
}

func lateRequests(s *store) {
	c := s.newClerk()
	c.complete(s.read("k0"))
	if s.impl.Versioned { // its clerk may assume that this never happens
		s.rounds(1, "a request is slow, but arrives only once", func(*rand.Rand) bool {
			stop := s.intercept(labrpc.Hold, fromClient(c.Client))
			op := c.start(s.write("k0"))
			s.janitor.complete(s.write("k0"))
			slowed := stop()
			s.deliverLate(s.held()...)
			s.mustReturn(op)
			return slowed > 0
		})
		return
	}
	s.rounds(2, "copies of a client's requests arrive with them, and again after later ones", func(dice *rand.Rand) bool {
		stop := s.intercept(labrpc.Duplicate, fromClient(c.Client))
		c.complete(s.write("k0"))
		doubled := stop()
		stop = s.intercept(labrpc.HoldCopy, fromClient(c.Client))
		for _, write := range []func(string) lin.Input{s.overwrite, s.write, s.write} {
			c.complete(write("k0"))
		}
		kept := stop()
		c.complete(s.read("k0"))
		for _, p := range choice.Shuffled(dice, s.held()) {
			s.deliverLate(p)
			s.Advance(heartbeat / 2)
			s.janitor.complete(s.read("k0"))
		}
		c.complete(s.write("k0"))
		return doubled > 0 && kept > 0
	})
}

func frozenLeader(s *store) {
	reader := s.newClerk()
	s.rounds(2, "a deposed leader gets a read, and then the answers to its old heartbeats", func(*rand.Rand) bool {
		s.Heal()
		s.janitor.complete(s.write("k0"))
		leader, followers := s.settled()
		reader.complete(s.read("k0"))
		stop := s.intercept(labrpc.Hold, replies, to(leader))
		s.Await(heartbeat, func() bool { return len(s.held()) >= len(followers) })
		stop()

		s.sides([]*server{leader}, reader)
		s.janitor.complete(s.write("k0"), followers...)
		op := reader.start(s.read("k0"))
		s.Advance(roundTrip)
		fired := leader.Leads() && len(s.held()) > 0
		s.deliverLate(s.held()...)
		s.Advance(heartbeat)
		s.Heal()
		s.drain()
		return fired && op.Returned
	})
}
