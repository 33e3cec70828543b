package raft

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

// The schedules in this file each lead a cluster to one spot where a plausible
// Raft goes wrong. Chance alone seldom gets there.

// staleCandidate has many rounds, because the stale server times out first in only about half.
func staleCandidate(r *drive.Run) {
	r.Rounds(8, "a server that missed a commit starts an election", func(*rand.Rand) bool {
		old, followers := r.Level()
		r.Split(old)
		r.Propose(old, 6) // a longer log, but of an older term
		voter := drive.Without(followers, r.Agree(followers...).Server)[0]
		r.Only(old, voter)
		r.Agree(old, voter)

		leader, followers := r.Level()
		r.Split(followers[0]) // the same term, but a shorter log
		r.Agree(leader, followers[1])
		stood, stop := r.WatchFor(followers[0], drive.IsCall)
		defer stop()
		r.Only(followers...)
		r.Agree(followers...)
		return *stood
	})
	r.Converge()
}

// nextLeader leaves two servers alone, and returns in the very instant that one
// of them wins an election, before a heartbeat of its has arrived. It may return nil.
func nextLeader(r *drive.Run, a, b *lab.Server) (winner *lab.Server) {
	old := max(a.Term(), b.Term())
	r.Only(a, b)
	r.Await(drive.CampaignTime, func() bool {
		if leader := r.Leader(a, b); leader != nil && leader.Term() > old {
			winner = leader
		}
		return winner != nil
	})
	return winner
}

// figure8 calls deposed on each leader that has been cut off with its entry.
func figure8(r *drive.Run, deposed func(*lab.Server)) {
	r.Rounds(2, "an old entry reaches a majority while a rival holds a newer one at its index", func(*rand.Rand) bool {
		holder, followers := r.Level()

		r.Step("%s takes an entry that reaches nobody", holder.Name)
		r.Only(holder)
		older := r.Propose(holder, 1)
		deposed(holder)

		rival := nextLeader(r, followers[0], followers[1])
		if rival == nil {
			return false
		}
		voter := drive.Without(followers, rival)[0]
		r.Step("%s is elected, and takes another at that index", rival.Name)
		r.Only(rival)
		newer := r.Propose(rival, 1)
		deposed(rival)

		r.Step("%s is elected again, and copies its old entry to %s", holder.Name, voter.Name)
		if nextLeader(r, holder, voter) != holder { // its log is the longer, so it alone can win
			return false
		}
		r.Advance(4 * drive.Heartbeat)

		r.Step("%s, whose entry is newer, may still be elected and overwrite it", rival.Name)
		r.Only(rival, voter)
		r.Agree(rival, voter)
		return older.Accepted && newer.Accepted
	})
	r.Converge()
}

// refusalsKeepTimer repeats the same few requests, because a correct server may
// well start its timer afresh when it first learns of a term.
func refusalsKeepTimer(r *drive.Run) {
	const pestering = 5 * drive.Timeout
	r.Rounds(1, "a follower hears only from a deposed leader, and from a candidate that it refuses", func(*rand.Rand) bool {
		leader, followers := r.Level()
		follower, laggard := followers[0], followers[1]
		r.Split(laggard)
		stop := r.Intercept(labrpc.HoldCopy, drive.Requests, drive.To(follower))
		r.Agree(leader, follower)
		stop()
		stale := r.HeldPackets()
		r.Await(drive.Timeout, func() bool { return laggard.Term() > follower.Term() }) // never, with pre-vote

		r.Only(followers...)
		old := follower.Term()
		defer r.Intercept(labrpc.Drop, drive.Requests, drive.From(follower))()
		defer r.Intercept(labrpc.Hold, drive.Requests, drive.From(laggard))()
		r.Await(pestering, func() bool { return len(r.HeldPackets(drive.From(laggard))) > 0 })
		refused := r.HeldPackets(drive.From(laggard))
		if len(refused) == 0 || len(stale) == 0 {
			return false
		}
		nags := refused[len(refused)-1:]
		r.DeliverCopies(nags[0])
		if follower.Term() > old {
			nags = append(nags, stale[0])
		}

		r.Note("from now on %s gets only copies of requests that it must refuse", follower.Name)
		stood, stopWatching := r.WatchFor(follower, drive.IsCall)
		defer stopWatching()
		for deadline := r.Now() + pestering; !*stood; r.Advance(40 * time.Millisecond) {
			if r.Now() > deadline {
				r.Fail(record.ElectionTimeout.Broken([]string{follower.Name}, "%s sends no request for a vote in %v, although it hears from no current leader and grants no vote\n"+
					"by figure 2, only those two events reset the election timer; a refused RequestVote or an AppendEntries of an old term does not", follower.Name, pestering))
			}
			r.Play(fault.Deliver{IDs: fault.IDs(nags), Copies: true, Together: true})
		}
		return true
	})
	r.Converge()
}

func lateAcks(r *drive.Run) {
	for _, late := range []bool{true, false} {
		r.Rounds(2, "a leader is elected again after a follower acknowledged entries that are now gone", func(*rand.Rand) bool {
			leader, followers := r.Level()
			acker, others := followers[0], followers[1:]

			r.Step("only %s gets the next entries", acker.Name)
			r.Only(leader, acker)
			stop := func() int { return 0 }
			if late {
				stop = r.Intercept(labrpc.Hold, drive.Replies, drive.From(acker))
			}
			// The first answer goes through, for a leader that waits for one before it sends more.
			r.Propose(leader, 1)
			r.Await(drive.Heartbeat, func() bool { return len(r.HeldPackets()) > 0 })
			r.Propose(leader, 7)
			r.Forward()
			r.Advance(drive.Heartbeat)
			stop()

			r.Step("another leader overwrites them on %s", leader.Name)
			r.Only(others...)
			r.Agree(others...)
			r.Only(r.Except(acker)...)
			r.Agree(r.Except(acker)...)
			if !leader.Leads() && !r.TryToElect(drive.CampaignTime, leader, others...) {
				return false
			}

			r.Step("%s leads again, and a new entry reaches %s alone", leader.Name, others[0].Name)
			r.Only(leader, others[0])
			p := r.Propose(leader, 1)
			acks := r.HeldPackets()
			r.DeliverLate(acks...)
			r.MustNotCommit(p, 2*drive.Heartbeat, leader, others[0])
			return p.Accepted && (!late || len(acks) > 0)
		})
	}
	r.Converge()
}

func lateAppends(r *drive.Run) {
	r.Rounds(3, "a follower gets the leader's requests in order, and then again in reverse", func(*rand.Rand) bool {
		leader, followers := r.Level()
		follower := followers[0]
		r.Only(leader, follower)

		// A leader that waits for each answer gets it. Others get a head start,
		// so that the follower does not learn what is committed.
		stop := r.Intercept(labrpc.HoldCopy, drive.Requests, drive.From(leader))
		stopHolding := r.Intercept(labrpc.Hold, drive.Replies, drive.To(leader))
		var last *lab.Proposal
		for range 3 {
			sent := len(r.HeldPackets(drive.Replies))
			last = r.Propose(leader, 1)
			if !r.Await(drive.Heartbeat, func() bool { return len(r.HeldPackets(drive.Replies)) > sent }) {
				r.Forward(drive.Replies)
				r.Await(drive.Heartbeat, func() bool { return len(r.HeldPackets(drive.Replies)) > 0 })
			}
		}
		stopHolding()
		r.Forward(drive.Replies)
		committed := r.Await(2*drive.Heartbeat, last.Committed)
		stop()

		r.Only(followers...)
		copies := r.HeldPackets(drive.Requests)
		slices.Reverse(copies)
		r.DeliverLate(copies...)
		r.Agree(followers...)
		return committed && len(copies) > 1
	})
	r.Converge()
}

func ackOfLess(r *drive.Run) {
	r.Rounds(2, "the leader's log grows while an acknowledgement is on its way", func(*rand.Rand) bool {
		leader, _ := r.Level()
		stop := r.Intercept(labrpc.Hold, drive.Replies, drive.To(leader))
		r.Propose(leader, 1)
		acked := r.Await(drive.Heartbeat, func() bool { return len(r.HeldPackets()) >= 2 })
		stop()

		r.Only(leader)
		p := r.Propose(leader, 2)
		r.DeliverLate(r.HeldPackets()...)
		r.MustNotCommit(p, drive.Heartbeat, leader)
		return acked && p.Accepted
	})
	r.Converge()
}

func deposedMidStart(r *drive.Run) {
	r.Rounds(6, "a leader hears of a new term just as Start is called", func(dice *rand.Rand) bool {
		old, followers := r.Level()
		r.Note("all traffic of %s is held", old.Name)
		stopIn, stopOut := r.Intercept(labrpc.Hold, drive.To(old)), r.Intercept(labrpc.Hold, drive.From(old))
		r.Propose(old, 1)
		r.Agree(followers...)
		stopIn()
		stopOut()

		leading := old.Leads()
		for range 4 {
			old.Propose()
		}
		r.DeliverBurst(choice.Shuffled(dice, r.HeldPackets())...)
		for range 4 {
			old.Propose()
		}
		r.Advance(drive.RoundTrip)
		return leading && !old.Leads()
	})
	r.Converge()
}
