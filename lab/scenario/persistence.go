package scenario

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/labrpc"
)

func persistenceScenarios() []Scenario {
	five := []int{5}
	return []Scenario{
		{Name: "restarts", About: "the log survives a restart of everyone, of the leader and of a follower", Basic: true, Race: true, play: restarts},
		{Name: "last-copy", About: "an entry on a bare majority survives when all of that majority crash", servers: []int{3, 5}, Runs: 2, play: lastCopy},
		{Name: "term-survives-restart", About: "a server restarts in no lower a term than it answered in", play: termSurvives},
		{
			Name: "vote-survives-restart", About: "a server that has voted does not vote again in that term after a restart",
			Beyond: true, Runs: 2, play: func(r *run) { secondVote(r, voterRestarts) },
		},
		{
			Name: "own-vote-survives-restart", About: "a candidate does not vote for another in its term after a restart",
			Beyond: true, Runs: 2, play: func(r *run) { secondVote(r, winnerRestarts) },
		},
		{Name: "crash-as-ack-leaves", About: "entries are on disk before they are acknowledged or counted", Beyond: true, Runs: 2, play: crashAsAckLeaves},
		{
			Name: "figure-8", About: "an entry of an earlier term is not committed by counting, after the paper's own crashes",
			play: func(r *run) { figure8(r, (*server).Restart) },
		},
		{Name: "crashing-leaders", About: "leaders crash just after Start", servers: five, play: crashingLeaders},
		{Name: "churn", About: "nothing committed is lost while servers are cut off, crash and return", servers: five, play: churn(labrpc.Faults{})},
		{Name: "lossy-churn", About: "nothing committed is lost under churn, while messages are lost too", servers: five, play: churn(labrpc.Unreliable())},
		{
			Name: "random", About: "every rule holds under any mix of network faults and crashes",
			Runs: 4, Beyond: true, servers: anySize, play: randomLog(randomFaults{moves: 50, crashes: true}),
		},
		searching(2, 6, searchLog),
	}
}

func voterRestarts(_ *run, voter, _ *server) *server {
	voter.Restart()
	return voter
}

func winnerRestarts(r *run, _, winner *server) *server {
	r.Await(roundTrip, winner.Leads)
	winner.Restart()
	return winner
}

func restarts(r *run) {
	r.agree()
	r.step("everyone restarts")
	r.restartAll()
	leader := r.agree().Server

	r.step("the leader restarts")
	leader.Restart()
	leader = r.agree().Server

	r.step("the leader, and then a follower, is down while the others commit")
	leader.Crash()
	r.agree(r.up()...)
	r.except(r.converge())[0].Crash()
	r.agree(r.up()...)
	r.converge()
}

func lastCopy(r *run) {
	r.rounds(3, "the only holder of a committed entry has just restarted", func(dice *rand.Rand) bool {
		r.level()
		order := choice.Shuffled(dice, r.Servers)
		holders, ignorant := order[:r.majority()], order[r.majority():]
		r.only(holders...)
		survivor := r.agree(holders...).Server
		if choice.OneIn(dice, 2) {
			survivor = without(holders, survivor)[0]
		}
		for _, s := range holders {
			s.Crash()
		}
		survivor.Restart()
		r.Heal()
		r.agree(append(ignorant, survivor)...)
		return true
	})
	r.converge()
}

func termSurvives(r *run) {
	// No command is started, so nothing but the new term calls for a save.
	bounceOnceCaughtUp := func(s *server) {
		r.settled()
		r.Advance(2 * heartbeat)
		r.split(s)
		s.Restart()
		r.Advance(roundTrip)
		r.Heal()
	}
	r.rounds(2, "a server learns of a term in which it did not vote, and restarts", func(*rand.Rand) bool {
		leader, _ := r.settled()
		r.split(leader)
		r.elected(r.except(leader)...)
		r.Heal()
		bounceOnceCaughtUp(leader)

		leader, _ = r.settled()
		leader.Crash()
		r.elected(r.up()...)
		leader.Restart()
		bounceOnceCaughtUp(leader)
		return true
	})
	r.converge()
}

func crashAsAckLeaves(r *run) {
	r.rounds(3, "a follower crashes just as it acknowledges an entry", func(*rand.Rand) bool {
		leader, followers := r.level()
		follower := followers[0]
		r.only(leader, follower)
		r.Advance(roundTrip)
		p := r.propose(leader, 1)
		r.play(fault.CrashAt{Server: follower.Name, Point: fault.AnswerLeaves})
		r.Await(2*heartbeat, p.Committed)
		fired := p.Committed() && !follower.Up()

		r.split(leader)
		follower.Restart()
		r.agree(followers...)
		return fired
	})
	r.rounds(2, "a leader crashes just as it applies an entry", func(*rand.Rand) bool {
		leader, followers := r.level()
		r.only(leader, followers[0])
		fired := r.Await(2*heartbeat, r.propose(leader, 1).Committed)
		r.split(followers[0])
		leader.Restart()
		r.agree(leader, followers[1])
		return fired
	})
	r.converge()
}

func crashingLeaders(r *run) {
	r.agree()
	for range 50 {
		r.move(func(dice *rand.Rand) {
			if leader := r.startAndPause(dice, r.Servers); leader != nil {
				leader.Crash()
			}
			if len(r.up()) < r.majority() {
				choice.Pick(dice, r.except(r.up()...)...).Restart()
			}
		})
	}
	r.converge()
}

func churn(faults labrpc.Faults) func(*run) {
	return func(r *run) {
		r.setFaults(faults)
		r.agree()
		var cut []*server
		for range 20 {
			r.move(func(dice *rand.Rand) {
				victim := choice.Pick(dice, r.Servers...)
				switch dice.IntN(4) {
				case 0:
					cut = append(without(cut, victim), victim)
				case 1:
					victim.Crash()
				default:
					if cut = without(cut, victim); !victim.Up() {
						victim.Restart()
					}
				}
				r.only(r.except(cut...)...)
				for range 5 {
					r.propose(choice.Pick(dice, r.Servers...), 1)
					if leader := r.Leader(); leader != nil {
						r.propose(leader, 1)
					}
					r.Advance(choice.UpTo(dice, 280*time.Millisecond))
				}
				if sound := without(r.up(), cut...); len(sound) >= r.majority() && choice.OneIn(dice, 4) {
					r.agree(sound...)
				}
			})
		}
		r.converge()
	}
}
