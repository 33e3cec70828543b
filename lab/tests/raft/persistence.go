package raft

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func persistenceScenarios() []scenario.Scenario {
	five := []int{5}
	return []scenario.Scenario{
		{Name: "restarts", About: "the log survives a restart of all servers, of the leader and of a follower", Basic: true, Race: true, Play: restarts},
		{Name: "last-copy", About: "an entry that only a majority has survives when all of those servers crash", Servers: []int{3, 5}, Runs: 2, Play: lastCopy},
		{Name: "term-survives-restart", About: "after a restart, a server's term is at least the last one that it answered in", Play: termSurvives},
		{
			Name: "vote-survives-restart", About: "a server that has voted does not vote again in that term after a restart",
			Beyond: true, Runs: 2, Play: func(r *drive.Run) { secondVote(r, voterRestarts) },
		},
		{
			Name: "own-vote-survives-restart", About: "a candidate does not vote for another in its term after a restart",
			Beyond: true, Runs: 2, Play: func(r *drive.Run) { secondVote(r, winnerRestarts) },
		},
		{Name: "crash-as-ack-leaves", About: "entries are on disk before they are acknowledged or counted", Beyond: true, Runs: 2, Play: crashAsAckLeaves},
		{
			Name: "figure-8", About: "an entry of an earlier term is not committed by counting its copies, when leaders crash as in figure 8",
			Play: func(r *drive.Run) { figure8(r, (*lab.Server).Restart) },
		},
		{Name: "crashing-leaders", About: "no committed entry is lost when leaders crash just after Start", Servers: five, Play: crashingLeaders},
		{Name: "churn", About: "nothing committed is lost while servers are cut off, crash and return", Servers: five, Play: churn(labrpc.Faults{})},
		{Name: "lossy-churn", About: "nothing committed is lost while servers are cut off, crash and return, and messages are lost too", Servers: five, Play: churn(labrpc.Unreliable())},
		{
			Name: "random", About: "every rule holds under any mix of network faults and crashes",
			Runs: 4, Beyond: true, Servers: drive.AnySize, Play: drive.RandomLog(drive.RandomFaults{Moves: 50, Crashes: true}),
		},
		scenario.Search(drive.SearchLog, &plan.Persistence, 40, 3),
	}
}

func voterRestarts(_ *drive.Run, voter, _ *lab.Server) *lab.Server {
	voter.Restart()
	return voter
}

func winnerRestarts(r *drive.Run, _, winner *lab.Server) *lab.Server {
	r.Await(drive.RoundTrip, winner.Leads)
	winner.Restart()
	return winner
}

func restarts(r *drive.Run) {
	r.Agree()
	r.Step("everyone restarts")
	r.RestartAll()
	leader := r.Agree().Server

	r.Step("the leader restarts")
	leader.Restart()
	leader = r.Agree().Server

	r.Step("the leader, and then a follower, is down while the others commit")
	leader.Crash()
	r.Agree(r.Running()...)
	r.Except(r.Converge())[0].Crash()
	r.Agree(r.Running()...)
	r.Converge()
}

func lastCopy(r *drive.Run) {
	r.Rounds(3, "the only holder of a committed entry has just restarted", func(dice *rand.Rand) bool {
		r.Level()
		order := choice.Shuffled(dice, r.Servers)
		holders, ignorant := order[:r.Majority()], order[r.Majority():]
		r.Only(holders...)
		survivor := r.Agree(holders...).Server
		if choice.OneIn(dice, 2) {
			survivor = drive.Without(holders, survivor)[0]
		}
		for _, s := range holders {
			s.Crash()
		}
		survivor.Restart()
		r.Heal()
		r.Agree(append(ignorant, survivor)...)
		return true
	})
	r.Converge()
}

func termSurvives(r *drive.Run) {
	// No command is started, so nothing but the new term calls for a save.
	bounceOnceCaughtUp := func(s *lab.Server) {
		r.Settled()
		r.Advance(2 * drive.Heartbeat)
		r.Split(s)
		s.Restart()
		r.Advance(drive.RoundTrip)
		r.Heal()
	}
	r.Rounds(2, "a server learns of a term in which it did not vote, and restarts", func(*rand.Rand) bool {
		leader, _ := r.Settled()
		r.Split(leader)
		r.Elected(r.Except(leader)...)
		r.Heal()
		bounceOnceCaughtUp(leader)

		leader, _ = r.Settled()
		leader.Crash()
		r.Elected(r.Running()...)
		leader.Restart()
		bounceOnceCaughtUp(leader)
		return true
	})
	r.Converge()
}

func crashAsAckLeaves(r *drive.Run) {
	r.Rounds(3, "a follower crashes just as it acknowledges an entry", func(*rand.Rand) bool {
		leader, followers := r.Level()
		follower := followers[0]
		r.Only(leader, follower)
		r.Advance(drive.RoundTrip)
		p := r.Propose(leader, 1)
		r.Play(fault.CrashAt{Server: follower.Name, Point: fault.AnswerLeaves})
		r.Await(2*drive.Heartbeat, p.Committed)
		fired := p.Committed() && !follower.Up()

		r.Split(leader)
		follower.Restart()
		r.Agree(followers...)
		return fired
	})
	r.Rounds(2, "a leader crashes just as it applies an entry", func(*rand.Rand) bool {
		leader, followers := r.Level()
		r.Only(leader, followers[0])
		fired := r.Await(2*drive.Heartbeat, r.Propose(leader, 1).Committed)
		r.Split(followers[0])
		leader.Restart()
		r.Agree(leader, followers[1])
		return fired
	})
	r.Converge()
}

func crashingLeaders(r *drive.Run) {
	r.Agree()
	for range 50 {
		r.Move(func(dice *rand.Rand) {
			if leader := startAndPause(r, dice, r.Servers); leader != nil {
				leader.Crash()
			}
			if len(r.Running()) < r.Majority() {
				choice.Pick(dice, r.Except(r.Running()...)...).Restart()
			}
		})
	}
	r.Converge()
}

func churn(faults labrpc.Faults) func(*drive.Run) {
	return func(r *drive.Run) {
		r.SetFaults(faults)
		r.Agree()
		var cut []*lab.Server
		for range 20 {
			r.Move(func(dice *rand.Rand) {
				victim := choice.Pick(dice, r.Servers...)
				switch dice.IntN(4) {
				case 0:
					cut = append(drive.Without(cut, victim), victim)
				case 1:
					victim.Crash()
				default:
					if cut = drive.Without(cut, victim); !victim.Up() {
						victim.Restart()
					}
				}
				r.Only(r.Except(cut...)...)
				for range 5 {
					r.Propose(choice.Pick(dice, r.Servers...), 1)
					if leader := r.Leader(); leader != nil {
						r.Propose(leader, 1)
					}
					r.Advance(choice.UpTo(dice, 280*time.Millisecond))
				}
				if sound := drive.Without(r.Running(), cut...); len(sound) >= r.Majority() && choice.OneIn(dice, 4) {
					r.Agree(sound...)
				}
			})
		}
		r.Converge()
	}
}
