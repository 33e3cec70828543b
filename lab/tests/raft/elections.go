package raft

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func electionScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "any-leader", About: "some server wins an election, and the others move to its term", Practice: true, Play: func(r *drive.Run) { r.Elected() }},
		{Name: "first-leader", About: "a leader is elected, every server moves to its term, and its heartbeats prevent further elections", Basic: true, Play: firstLeader},
		{Name: "new-leader", About: "a leader that is cut off is replaced, and steps down when it returns", Race: true, Play: newLeader},
		{Name: "second-reign", About: "a server that is elected again sends heartbeats again", Beyond: true, Play: secondReign},
		{Name: "no-quorum", About: "half of the servers, or fewer, cannot elect a leader", Servers: []int{4}, Beyond: true, Play: noQuorum},
		{Name: "many-cuts", About: "any four of seven servers elect a leader", Servers: []int{7}, Play: manyCuts},
		{
			Name: "one-vote-a-term", About: "a server that has voted does not vote again in that term, even after a heartbeat",
			Beyond: true, Runs: 2, Play: func(r *drive.Run) { secondVote(r, heartbeatBetween) },
		},
		{Name: "late-votes", About: "a vote counts only in the term it was given for", Servers: []int{3, 5}, Beyond: true, Runs: 2, Play: lateVotes},
		{
			Name: "random", About: "each term has at most one leader under any mix of network faults",
			Runs: 2, Beyond: true, Servers: drive.AnySize, Scheduling: scenario.Jostled, Play: randomElections,
		},
	}
}

func firstLeader(r *drive.Run) {
	const idle, tooMany = 10 * time.Second, 5
	leader, _ := r.Settled()
	if leader.Term() < 1 {
		r.Fail(record.StableLeader.Broken([]string{leader.Name}, "%s leads term %d; the first election is for term 1", leader.Name, leader.Term()))
	}

	r.Step("nothing goes wrong for %v", idle)
	term, changes := leader.Term(), 0
	r.Await(idle, func() bool {
		if leader := r.Leader(); leader != nil && leader.Term() > term {
			term = leader.Term()
			changes++
		}
		return false
	})
	check := record.StableLeader.Broken(nil, "%d new leaders in %v on a perfect network; do heartbeats reach each follower, and reset its timer, before it times out?",
		changes, idle)
	if changes >= tooMany {
		r.Fail(check)
	} else if changes > 0 {
		r.Warn(check)
	}
	r.Elected()
}

func newLeader(r *drive.Run) {
	first := r.Elected()
	r.Step("the leader is cut off")
	r.Split(first)
	r.Elected(r.Except(first)...)

	r.Step("it returns")
	r.Heal()
	r.Must(r.Servers, "the old leader did not step down", func() bool {
		leader := r.LeaderOf(r.Servers...)
		return leader != nil && (leader == first || !first.Leads())
	})

	r.Step("nobody can reach anybody")
	r.Only(r.Servers[0])
	r.MustNotElect(drive.Timeout, r.Servers...)

	r.Step("two servers, and then all three, can talk again")
	pair := choice.Shuffled(r.Dice, r.Servers)[:2]
	r.Only(pair...)
	r.Elected(pair...)
	r.Heal()
	r.Elected()
}

func secondReign(r *drive.Run) {
	r.Rounds(2, "a leader is deposed, and then elected again", func(*rand.Rand) bool {
		defer r.Restore()
		leader, followers := r.Settled()
		r.Split(leader)
		r.Elected(followers...)
		r.Heal()
		r.Settled()
		if leader.Leads() || !r.TryToElect(drive.CampaignTime, leader, followers...) {
			return false
		}

		// Nothing can depose it while it is silent.
		spoke, stop := r.WatchFor(leader, drive.IsCall)
		defer stop()
		defer r.Intercept(labrpc.Drop, drive.Requests, drive.From(followers...))()
		if !r.Await(drive.Timeout, func() bool { return *spoke || !leader.Leads() }) {
			r.Fail(record.StableLeader.Broken([]string{leader.Name}, "%s leads term %d, and sends no heartbeat for %v", leader.Name, leader.Term(), drive.Timeout))
		}
		return true
	})
	r.Elected()
}

func noQuorum(r *drive.Run) {
	_, followers := r.Settled()
	r.Step("the four split two and two")
	r.Split(followers[:2]...)
	r.MustNotElect(3*drive.Timeout, r.Servers...)
	r.Heal()
	r.Elected()
}

func manyCuts(r *drive.Run) {
	r.Elected()
	for range 9 {
		r.Move(func(dice *rand.Rand) {
			group := choice.Shuffled(dice, r.Servers)[:4+dice.IntN(3)]
			r.Only(group...)
			r.Elected(group...)
		})
	}
	r.Heal()
	r.Elected()
}

// interlude happens to a server that has voted, and must not make it forget. It
// returns that server: the voter, or the winner, who voted for itself.
type interlude func(r *drive.Run, voter, winner *lab.Server) *lab.Server

func heartbeatBetween(r *drive.Run, voter, _ *lab.Server) *lab.Server {
	r.Advance(choice.Pick(r.Dice, drive.RoundTrip, drive.Heartbeat/2))
	return voter
}

// secondVote has two candidates stand in one term, unknown to each other. One
// wins, and after an interlude the other's request arrives.
func secondVote(r *drive.Run, between interlude) {
	r.Rounds(4, "two candidates of one term ask the same voter, and the first wins",
		func(*rand.Rand) bool { return askTwice(r, between, false) },
		// A leader that notices its lost majority may stand in that term itself, and then refuses both. So they must be quicker.
		func(*rand.Rand) bool { return askTwice(r, between, true) })
	r.Elected()
}

func askTwice(r *drive.Run, between interlude, hurries bool) (fired bool) {
	defer r.Restore()
	voter, rivals := r.Settled()
	a, b, old := rivals[0], rivals[1], voter.Term()

	defer r.Intercept(labrpc.Drop, drive.Requests, drive.From(voter))()
	defer r.Intercept(labrpc.Hold, drive.Requests, drive.AboveTerm(old))()
	defer r.Intercept(labrpc.Drop, drive.Requests, drive.To(a, b))()
	termOf := map[int]int{} // of the sender, by message
	defer r.Observe(func(e *record.Event) {
		if e.Kind == record.Held {
			termOf[e.Message.ID] = r.Server(e.Node).Term()
		}
	})()
	asking := func(s *lab.Server, asked ...*lab.Server) []*labrpc.Packet {
		return slices.DeleteFunc(r.HeldPackets(drive.From(s), drive.To(asked...)), func(p *labrpc.Packet) bool { return termOf[p.ID] != a.Term() })
	}
	if hurries {
		runOutTimers(r)
	}
	if !r.Await(2*drive.Timeout, func() bool { return len(asking(a, voter)) > 0 && len(asking(b, voter)) > 0 }) {
		return false
	}

	hasWon, stop := r.WatchFor(a, func(e *record.Event) bool { return e.Kind == record.Role && e.Leader })
	defer stop()
	second := map[*lab.Server][]*labrpc.Packet{voter: asking(b, voter), a: asking(b, a)}
	r.DeliverLate(asking(a, voter)...)
	r.DeliverLate(second[between(r, voter, a)]...)
	r.Advance(drive.RoundTrip)
	return *hasWon
}

// runOutTimers pauses all the servers for so long that the followers stand as soon as they go on.
func runOutTimers(r *drive.Run) {
	for _, s := range r.Servers {
		defer r.Moves().PauseToSteer(s.Name)()
	}
	r.Advance(drive.Timeout)
}

func lateVotes(r *drive.Run) {
	r.Rounds(4, "votes reach a candidate that has moved on to a term which another leads", func(*rand.Rand) bool {
		defer r.Restore()
		_, followers := r.Settled()
		candidate, others := followers[0], r.Except(followers[0])
		old := candidate.Term()

		r.Step("%s asks for votes, and the answers are held", candidate.Name)
		silence := r.Intercept(labrpc.Drop, drive.Requests, drive.From(others...))
		stopHolding := r.Intercept(labrpc.Hold, drive.Replies, drive.To(candidate), drive.AboveTerm(old))
		asked := r.Await(2*drive.Timeout, func() bool { return len(r.HeldPackets()) >= len(others) })
		silence()
		stopHolding()

		r.Split(candidate)
		votedIn := candidate.Term()
		sameTerm := asked && r.Await(2*drive.Timeout, func() bool {
			leader := r.Leader(others...)
			return leader != nil && leader.Term() > votedIn && candidate.Term() >= leader.Term()
		})
		r.DeliverLate(r.HeldPackets()...)
		r.Advance(drive.RoundTrip)
		return sameTerm
	})
	r.Elected()
}

func randomElections(r *drive.Run) {
	r.Elected()
	r.PlayRandom(drive.RandomFaults{Moves: 40, Meanwhile: func(group []*lab.Server) { r.Elected(group...) }})
	r.Elected()
}
