package shardkv

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/shardkv/internal/core"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// This is a leader's side of the controller's ledger; core/ledger.go says what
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
	ledger, answered := s.peers.askLedger(s.alive, claim.Request())
	if !answered || ledger.Grants(claim) {
		return answered
	}
	return ledger.Reached.Covers(claim.Reached) && s.Commit(core.News{Reached: ledger.Reached})
}

func (s *KVServer) enrol() bool {
	ledger, answered := s.peers.askLedger(s.alive, core.Report{Enrol: true}.Request())
	return answered && s.Commit(core.News{Ticket: ledger.LastTicket, Reached: ledger.Reached}) && s.Placement().Ticket != 0
}

// report tells the controller which shards are here, unless this server has done so.
func (s *KVServer) report() {
	if progress := s.Placement().Progress(); !s.reported.Covers(progress) {
		if _, answered := s.peers.askLedger(s.alive, core.Report{Reached: progress}.Request()); answered {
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
	ledger, _ := s.peers.askLedger(s.alive, read(core.LedgerKey)) // with no answer it is empty
	news := core.News{Reached: ledger.Reached}
	if p.SettledBy(news) || isOverdue && slices.ContainsFunc(deserted, news.Reached.Includes) {
		s.Commit(news)
	}
}
