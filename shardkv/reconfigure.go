package shardkv

import (
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
)

// Only a leader does what is in this file, and all that comes of it is entries
// in a log. Whatever fails is tried again at the next poll, by whoever leads
// then, from what the log says is left to do.

// The odd nanosecond keeps polls from sharing an instant with heartbeats, whose
// order would then be the scheduler's choice, even in virtual time.
const pollEvery = 100*time.Millisecond + time.Nanosecond

func (s *KVServer) reconfigure() {
	for rsm.Pause(s.replica.Alive(), pollEvery) {
		if !s.replica.Leads() {
			continue
		}
		s.inBackground(group.Receipt{}, func() {
			s.catchUp()
			// The pause lets the entries that were committed with it be applied too.
			for s.Advance() && rsm.Pause(s.replica.Alive(), time.Millisecond) {
				s.sendAll()
			}
			s.report()
		})
		s.sendAll()
	}
}

// sendAll sends side by side, so that a group which is down holds up only its own shards.
func (s *KVServer) sendAll() {
	for _, out := range s.Placement().Outbox {
		s.inBackground(out.Receipt(), func() { _ = s.Send(out) })
	}
}

// inBackground starts work unless it is under way. A transfer's work is known
// by its receipt, and that of following the controller by the zero receipt.
func (s *KVServer) inBackground(id group.Receipt, work func()) {
	if _, underWay := s.underWay.LoadOrStore(id, true); !underWay {
		go func() {
			defer s.underWay.Delete(id)
			work()
		}()
	}
}

// Advance commits the next configuration, if the group is ready for one and the
// controller has it. It reports whether it did.
func (s *KVServer) Advance() bool {
	p := s.Placement()
	if !p.Settled() {
		return false
	}
	answer, _ := s.ask(controller.ReadConfig{Num: p.Config.Num + 1})
	next := answer.Config
	return next.Num > p.Config.Num && (s.options.Manual || s.prepare(next)) && s.commit(group.NextConfig(next))
}

// Send offers a shard to its new owner, and returns that group's answer, or ""
// if none came. Until the answer is OK, this group has the only sure copy.
func (s *KVServer) Send(out group.Outgoing) kvapi.Code {
	reply, _ := receiveRPC.Round(s.replica.Alive(), s.peers.group(out.To, out.Servers), out.Transfer)
	if reply.Code == kvapi.OK {
		s.commit(out.Receipt())
	}
	return reply.Code
}

// commit reports whether this server has applied the entry. If not, it may yet.
func (s *KVServer) commit(entry group.Entry) bool {
	_, code := s.replica.Submit(entry)
	return code == kvapi.OK
}

func (s *KVServer) ask(command controller.Command) (answer controller.Answer, answered bool) {
	return s.peers.ask(s.replica.Alive(), command)
}
