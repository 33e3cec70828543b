package shardkv

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// This is a leader's side of the controller's ledger; controller/ledger.go says what
// that is for. As in reconfigure.go, whatever fails is tried again at the next poll.

// prepare reports whether the group knows enough to take the next configuration.
func (s *KVServer) prepare(next shardapi.Config) bool {
	if s.Placement().Ticket == 0 && !s.enrol() {
		return false
	}
	claim, needed := s.Placement().Claim(next)
	if !needed {
		return true
	}
	// To start a shard empty is the one way to serve it without a transfer, so
	// only one set of disks may ever do that.
	answer, answered := s.ask(claim)
	if !answered || answer.Ledger.Grants(claim) {
		return answered
	}
	return answer.Ledger.Reached.Covers(claim.Reached) && s.commit(group.News{Reached: answer.Ledger.Reached})
}

func (s *KVServer) enrol() bool {
	answer, answered := s.ask(controller.Report{Enrol: true})
	return answered && s.commit(group.News{Ticket: answer.Ledger.LastTicket, Reached: answer.Ledger.Reached}) && s.Placement().Ticket != 0
}

// report tells the controller which shards are here, unless this server has done so.
func (s *KVServer) report() {
	if progress := s.Placement().Progress(); !s.reported.Covers(progress) {
		if _, answered := s.ask(controller.Report{Reached: progress}); answered {
			s.reported = progress
		}
	}
}

// receiptPatience is how long servers that have left may be silent before they are taken to have stopped.
const receiptPatience = 5 * time.Second

// catchUp ends a wait for a shard that went to other servers with this gid, or
// for a receipt from servers that have stopped.
func (s *KVServer) catchUp() {
	p := s.Placement()
	deserted := p.Deserted()
	if len(deserted) == 0 {
		s.receiptsDue = time.Now().Add(receiptPatience)
	}
	isOverdue := time.Now().After(s.receiptsDue)
	if p.Settled() && !isOverdue {
		return
	}
	answer, _ := s.ask(controller.ReadLedger{}) // with no answer it is empty
	news := group.News{Reached: answer.Ledger.Reached}
	isOver := func(out group.Outgoing) bool { return out.IsOver(news.Reached) }
	if p.SettledBy(news) || isOverdue && slices.ContainsFunc(deserted, isOver) {
		s.commit(news)
	}
}
