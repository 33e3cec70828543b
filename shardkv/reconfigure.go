package shardkv

import (
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/shardkv/internal/core"
)

// Only a leader does what is in this file, and all that comes of it is entries
// in a log. Whatever fails is tried again at the next poll, by whoever leads
// then, from what the log says is left to do.

const receiveRPC = "KVServer.Receive"

// The odd nanosecond keeps polls from sharing an instant with heartbeats, whose
// order would then be the scheduler's choice, even in virtual time.
const pollEvery = 100*time.Millisecond + time.Nanosecond

func (s *KVServer) reconfigure() {
	for pause(s.alive, pollEvery) {
		if !s.leads() {
			continue
		}
		s.inBackground(core.Receipt{}, func() {
			s.catchUp()
			// The pause lets the entries that were committed with it be applied too.
			for s.Advance() && pause(s.alive, time.Millisecond) {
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
func (s *KVServer) inBackground(id core.Receipt, work func()) {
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
	next := s.peers.readConfig(s.alive, core.ConfigKey(p.Config.Num+1))
	return next.Num > 0 && (s.manual || s.prepare(next)) && s.Commit(next)
}

// Send offers a shard to its new owner, and returns that group's answer, or ""
// if none came. Until the answer is OK, this group has the only sure copy.
func (s *KVServer) Send(out Outgoing) kvapi.Code {
	reply, _ := s.peers.callGroup(s.alive, out.To, out.Servers, receiveRPC, &out.Transfer)
	if reply.Code == kvapi.OK {
		s.Commit(out.Receipt())
	}
	return reply.Code
}

// Receive is the RPC handler for a transfer. It answers OK once this group has
// installed the shard, be it now or at an earlier attempt.
func (s *KVServer) Receive(t *Transfer, reply *kvapi.Reply) {
	switch p := s.Placement(); {
	case !s.leads():
		reply.Code = kvapi.NotLeader
	case !t.IsValid():
		reply.Code = kvapi.Malformed
	case t.Num > p.Config.Num:
		reply.Code = kvapi.NotSoFar
	case s.rules.Awaits(p, *t) && !s.Commit(*t):
		reply.Code = kvapi.Timeout
	default:
		reply.Code = kvapi.OK
	}
}

func (s *KVServer) leads() bool {
	_, isLeader := s.Raft().GetState()
	return isLeader
}
