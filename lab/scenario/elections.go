package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

func electionScenarios() []Scenario {
	return []Scenario{
		{Name: "first-leader", About: "a leader is elected, all take up its term, and its heartbeats keep it in office", Basic: true, play: firstLeader},
		{Name: "new-leader", About: "a leader that is cut off is replaced, and steps down when it returns", Race: true, play: newLeader},
		{Name: "second-reign", About: "a server that is elected again sends heartbeats again", play: secondReign},
		{Name: "no-quorum", About: "half the servers or fewer elect nobody", servers: []int{4}, Beyond: true, play: noQuorum},
		{Name: "many-cuts", About: "any four of seven servers elect a leader", servers: []int{7}, play: manyCuts},
		{
			Name: "one-vote-a-term", About: "a server that has voted does not vote again in that term, even after a heartbeat",
			Beyond: true, Runs: 2, play: func(r *run) { secondVote(r, heartbeatBetween) },
		},
		{Name: "late-votes", About: "a vote counts only in the term it was given for", servers: []int{3, 5}, Runs: 2, play: lateVotes},
		{
			Name: "random", About: "one leader a term under any mix of network faults",
			Runs: 2, Beyond: true, servers: anySize, scheduling: jostled, play: randomElections,
		},
	}
}

func firstLeader(r *run) {
	const idle, tooMany = 10 * time.Second, 5
	leader, _ := r.settled()
	if leader.Term() < 1 {
		r.Fail(stableLeader.Broken([]string{leader.Name}, "%s leads term %d; the first election is for term 1", leader.Name, leader.Term()))
	}

	r.step("nothing goes wrong for %v", idle)
	term, changes := leader.Term(), 0
	r.Await(idle, func() bool {
		if leader := r.Leader(); leader != nil && leader.Term() > term {
			term = leader.Term()
			changes++
		}
		return false
	})
	check := stableLeader.Broken(nil, "%d new leaders in %v on a perfect network; do heartbeats reach each follower, and reset its timer, before it times out?",
		changes, idle)
	if changes >= tooMany {
		r.Fail(check)
	} else if changes > 0 {
		r.Warn(check)
	}
	r.elected()
}

func newLeader(r *run) {
	first := r.elected()
	r.step("the leader is cut off")
	r.split(first)
	r.elected(r.except(first)...)

	r.step("it returns")
	r.Heal()
	r.must(r.Servers, "the old leader did not step down", func() bool {
		leader := r.leaderOf(r.Servers...)
		return leader != nil && (leader == first || !first.Leads())
	})

	r.step("nobody can reach anybody")
	r.only(r.Servers[0])
	r.mustNotElect(timeout, r.Servers...)

	r.step("two servers, and then all three, can talk again")
	pair := choice.Shuffled(r.dice, r.Servers)[:2]
	r.only(pair...)
	r.elected(pair...)
	r.Heal()
	r.elected()
}

func secondReign(r *run) {
	r.rounds(2, "a leader is deposed, and then elected again", func(*rand.Rand) bool {
		defer r.restore()
		leader, followers := r.settled()
		r.split(leader)
		r.elected(followers...)
		r.Heal()
		r.settled()
		if leader.Leads() || !r.tryToElect(campaign, leader, followers...) {
			return false
		}

		// Nothing can depose it while it is silent.
		spoke, stop := r.watchFor(leader, isCall)
		defer stop()
		defer r.intercept(labrpc.Drop, requests, from(followers...))()
		if !r.Await(timeout, func() bool { return *spoke || !leader.Leads() }) {
			r.Fail(stableLeader.Broken([]string{leader.Name}, "%s leads term %d, and sends no heartbeat for %v", leader.Name, leader.Term(), timeout))
		}
		return true
	})
	r.elected()
}

func noQuorum(r *run) {
	_, followers := r.settled()
	r.step("the four split two and two")
	r.split(followers[:2]...)
	r.mustNotElect(3*timeout, r.Servers...)
	r.Heal()
	r.elected()
}

func manyCuts(r *run) {
	r.elected()
	for range 9 {
		r.move(func(dice *rand.Rand) {
			group := choice.Shuffled(dice, r.Servers)[:4+dice.IntN(3)]
			r.only(group...)
			r.elected(group...)
		})
	}
	r.Heal()
	r.elected()
}

// interlude befalls a server that has voted, and must not make it forget. It
// returns that server: the voter, or the winner, who voted for itself.
type interlude func(r *run, voter, winner *server) *server

func heartbeatBetween(r *run, voter, _ *server) *server {
	r.Advance(choice.Pick(r.dice, roundTrip, heartbeat/2))
	return voter
}

// secondVote has two candidates stand in one term, unknown to each other. One
// wins, and after an interlude the other's request arrives.
func secondVote(r *run, between interlude) {
	r.rounds(4, "two candidates of one term ask the same voter", func(*rand.Rand) bool {
		defer r.restore()
		voter, rivals := r.settled()
		a, b, old := rivals[0], rivals[1], voter.Term()

		defer r.intercept(labrpc.Drop, requests, from(voter))()
		defer r.intercept(labrpc.Hold, requests, aboveTerm(old))()
		defer r.intercept(labrpc.Drop, requests, to(a, b))()
		termOf := map[int]int{} // of the sender, by message
		defer r.Observe(func(e *record.Event) {
			if e.Kind == record.Held {
				termOf[e.Message.ID] = r.Server(e.Node).Term()
			}
		})()
		asking := func(s *server, asked ...*server) []*labrpc.Packet {
			return slices.DeleteFunc(r.held(from(s), to(asked...)), func(p *labrpc.Packet) bool { return termOf[p.ID] != a.Term() })
		}
		if !r.Await(2*timeout, func() bool { return len(asking(a, voter)) > 0 && len(asking(b, voter)) > 0 }) {
			return false
		}

		second := map[*server][]*labrpc.Packet{voter: asking(b, voter), a: asking(b, a)}
		r.deliverLate(asking(a, voter)...)
		r.deliverLate(second[between(r, voter, a)]...)
		r.Advance(roundTrip)
		return true
	})
	r.elected()
}

func lateVotes(r *run) {
	r.rounds(4, "votes reach a candidate that has moved on to a term which another leads", func(*rand.Rand) bool {
		defer r.restore()
		_, followers := r.settled()
		candidate, others := followers[0], r.except(followers[0])
		old := candidate.Term()

		r.step("%s asks for votes, and the answers are held", candidate.Name)
		silence := r.intercept(labrpc.Drop, requests, from(others...))
		stopHolding := r.intercept(labrpc.Hold, replies, to(candidate), aboveTerm(old))
		asked := r.Await(2*timeout, func() bool { return len(r.held()) >= len(others) })
		silence()
		stopHolding()

		r.split(candidate)
		votedIn := candidate.Term()
		sameTerm := asked && r.Await(2*timeout, func() bool {
			leader := r.Leader(others...)
			return leader != nil && leader.Term() > votedIn && candidate.Term() >= leader.Term()
		})
		r.deliverLate(r.held()...)
		r.Advance(roundTrip)
		return sameTerm
	})
	r.elected()
}

func randomElections(r *run) {
	r.elected()
	r.playRandom(randomFaults{moves: 40, meanwhile: func(group []*server) { r.elected(group...) }})
	r.elected()
}
