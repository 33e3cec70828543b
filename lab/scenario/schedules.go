package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/labrpc"
)

// The schedules in this file each lead a cluster to one spot where a plausible
// Raft goes wrong. Chance alone seldom gets there.

// campaign is how long a chosen candidate gets. It needs luck with the timers.
const campaign = 15 * time.Second

// level brings all logs level, under a leader that everyone follows.
func (r *run) level() (leader *server, followers []*server) {
	r.converge()
	return r.settled()
}

func staleCandidate(r *run) {
	r.rounds(2, "a server that missed a commit stands for election", func(*rand.Rand) bool {
		old, followers := r.level()
		r.split(old)
		r.propose(old, 6) // a longer log, but of an older term
		r.agree(followers...)
		longerStood, won := r.standFor(3*timeout, old, followers[0])
		if won {
			r.agree(old, followers[0])
		}

		leader, followers := r.level()
		r.split(followers[0]) // the same term, but a shorter log
		r.agree(leader, followers[1])
		shorterStood, won := r.standFor(3*timeout, followers[0], followers[1])
		if won {
			r.agree(followers...)
		}
		return longerStood && shorterStood
	})
	r.converge()
}

// figure8 calls deposed on each leader that has been cut off with its entry.
func figure8(r *run, deposed func(*server)) {
	r.rounds(2, "an old entry reaches a majority while a rival holds a newer one at its index", func(*rand.Rand) bool {
		holder, followers := r.level()
		rival, voter := followers[0], followers[1]

		r.step("%s takes an entry that reaches nobody", holder.Name)
		r.only(holder)
		older := r.propose(holder, 1)
		deposed(holder)

		r.step("%s is elected, and takes another at that index", rival.Name)
		if !r.tryToElect(campaign, rival, voter) {
			return false
		}
		r.only(rival)
		newer := r.propose(rival, 1)
		deposed(rival)

		r.step("%s is elected again, and copies its old entry to %s", holder.Name, voter.Name)
		if !r.tryToElect(campaign, holder, voter) {
			return false
		}
		r.Advance(4 * heartbeat)

		r.step("%s, whose entry is newer, may still be elected and overwrite it", rival.Name)
		r.only(rival, voter)
		r.agree(rival, voter)
		return older.Accepted && newer.Accepted
	})
	r.converge()
}

// refusalsKeepTimer repeats the same few requests, because a correct server may
// well start its timer afresh when it first learns of a term.
func refusalsKeepTimer(r *run) {
	const pestering = 5 * timeout
	r.rounds(1, "a follower hears only from a deposed leader, and from a candidate that it refuses", func(*rand.Rand) bool {
		leader, followers := r.level()
		follower, laggard := followers[0], followers[1]
		r.split(laggard)
		stop := r.intercept(labrpc.HoldCopy, requests, to(follower))
		r.agree(leader, follower)
		stop()
		stale := r.held()
		r.Await(timeout, func() bool { return laggard.Term() > follower.Term() }) // never, with pre-vote

		r.only(followers...)
		old := follower.Term()
		defer r.intercept(labrpc.Drop, requests, from(follower))()
		defer r.intercept(labrpc.Hold, requests, from(laggard))()
		r.Await(pestering, func() bool { return len(r.held(from(laggard))) > 0 })
		refused := r.held(from(laggard))
		if len(refused) == 0 || len(stale) == 0 {
			return false
		}
		nags := refused[len(refused)-1:]
		r.deliverCopies(nags[0])
		if follower.Term() > old {
			nags = append(nags, stale[0])
		}

		r.Note("from now on %s gets only copies of requests that it must refuse", follower.Name)
		stood, stopWatching := r.watchFor(follower, isCall)
		defer stopWatching()
		for deadline := r.Now() + pestering; !*stood; r.Advance(40 * time.Millisecond) {
			if r.Now() > deadline {
				r.Fail(electionTimer.Broken([]string{follower.Name}, "%s sends no request for a vote in %v, although it hears from no current leader and grants no vote\n"+
					"by figure 2 only those two put off the timeout; a refused RequestVote or an AppendEntries of an old term does not", follower.Name, pestering))
			}
			r.play(fault.Deliver{IDs: fault.IDs(nags), Copies: true, Together: true})
		}
		return true
	})
	r.converge()
}

func lateAcks(r *run) {
	for _, late := range []bool{true, false} {
		r.rounds(2, "a leader is elected again after a follower acknowledged entries that are now gone", func(*rand.Rand) bool {
			leader, followers := r.level()
			acker, others := followers[0], followers[1:]

			r.step("only %s gets the next entries", acker.Name)
			r.only(leader, acker)
			stop := func() int { return 0 }
			if late {
				stop = r.intercept(labrpc.Hold, replies, from(acker))
			}
			// The first answer goes through, for a leader that waits for one before it sends more.
			r.propose(leader, 1)
			r.Await(heartbeat, func() bool { return len(r.held()) > 0 })
			r.propose(leader, 7)
			r.forward()
			r.Advance(heartbeat)
			stop()

			r.step("another leader overwrites them on %s", leader.Name)
			r.only(others...)
			r.agree(others...)
			r.only(r.except(acker)...)
			r.agree(r.except(acker)...)
			if !leader.Leads() && !r.tryToElect(campaign, leader, others...) {
				return false
			}

			r.step("%s leads again, and a new entry reaches %s alone", leader.Name, others[0].Name)
			r.only(leader, others[0])
			p := r.propose(leader, 1)
			acks := r.held()
			r.deliverLate(acks...)
			r.mustNotCommit(p, 2*heartbeat, leader, others[0])
			return p.Accepted && (!late || len(acks) > 0)
		})
	}
	r.converge()
}

func lateAppends(r *run) {
	r.rounds(3, "a follower gets the leader's requests in order, and then again in reverse", func(*rand.Rand) bool {
		leader, followers := r.level()
		follower := followers[0]
		r.only(leader, follower)

		// A leader that waits for each answer gets it. Others get a head start,
		// so that the follower does not learn what is committed.
		stop := r.intercept(labrpc.HoldCopy, requests, from(leader))
		stopHolding := r.intercept(labrpc.Hold, replies, to(leader))
		var last *lab.Proposal
		for range 3 {
			sent := len(r.held(replies))
			last = r.propose(leader, 1)
			if !r.Await(heartbeat, func() bool { return len(r.held(replies)) > sent }) {
				r.forward(replies)
				r.Await(heartbeat, func() bool { return len(r.held(replies)) > 0 })
			}
		}
		stopHolding()
		r.forward(replies)
		committed := r.Await(2*heartbeat, last.Committed)
		stop()

		r.only(followers...)
		copies := r.held(requests)
		slices.Reverse(copies)
		r.deliverLate(copies...)
		r.agree(followers...)
		return committed && len(copies) > 1
	})
	r.converge()
}

func ackOfLess(r *run) {
	r.rounds(2, "the leader's log grows while an acknowledgement is on its way", func(*rand.Rand) bool {
		leader, _ := r.level()
		stop := r.intercept(labrpc.Hold, replies, to(leader))
		r.propose(leader, 1)
		acked := r.Await(heartbeat, func() bool { return len(r.held()) >= 2 })
		stop()

		r.only(leader)
		p := r.propose(leader, 2)
		r.deliverLate(r.held()...)
		r.mustNotCommit(p, heartbeat, leader)
		return acked && p.Accepted
	})
	r.converge()
}

func deposedMidStart(r *run) {
	r.rounds(6, "a leader hears of a new term just as Start is called", func(dice *rand.Rand) bool {
		old, followers := r.level()
		r.Note("all traffic of %s is held", old.Name)
		stopIn, stopOut := r.intercept(labrpc.Hold, to(old)), r.intercept(labrpc.Hold, from(old))
		r.propose(old, 1)
		r.agree(followers...)
		stopIn()
		stopOut()

		leading := old.Leads()
		for range 4 {
			old.Propose()
		}
		r.deliverBurst(choice.Shuffled(dice, r.held())...)
		for range 4 {
			old.Propose()
		}
		r.Advance(roundTrip)
		return leading && !old.Leads()
	})
	r.converge()
}
