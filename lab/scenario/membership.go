package scenario

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/labrpc"
)

func membershipScenarios() []Scenario {
	four, five := []int{4}, []int{5}
	return []Scenario{
		{Name: "shrink-and-grow", About: "voters leave and join one at a time, and a majority of the rest gets on", Basic: true, servers: five, play: shrinkAndGrow},
		{Name: "learners", About: "learners get the log, count for nothing, and vote only once they have caught up", servers: five, play: learnersDoNotCount},
		{Name: "one-at-a-time", About: "a configuration counts from the moment that it is appended, and no other may follow until it commits", servers: four, play: oneAtATime},
		{Name: "remove-leader", About: "a leader that removes itself does not count itself, and then steps down", play: removeLeader},
		{Name: "last-to-know", About: "a server that is being removed still stands, as no other may be able to win", play: lastToKnow},
		{Name: "removed-server", About: "a server that has been removed does not depose the leader", scheduling: plain, play: removedServer},
		{Name: "rival-changes", About: "two leaders' changes, each of one voter, do not make two majorities", servers: four, Runs: 2, play: rivalChanges},
		{Name: "joint-needs-old", About: "the new voters of a joint configuration decide nothing alone", servers: five, play: jointNeedsBoth(true)},
		{Name: "joint-needs-new", About: "the old voters of a joint configuration decide nothing alone", servers: five, play: jointNeedsBoth(false)},
		{Name: "joint-inherited", About: "the next leader finishes a change that was left joint", servers: five, play: jointInherited},
		{
			Name: "overwritten", About: "a configuration that is overwritten is undone, and is in no snapshot",
			servers: four, snapshotEvery: snapshotEvery, Runs: 2, play: overwrittenChange,
		},
		{
			Name: "snapshots", About: "a snapshot carries its configuration, to the disk and to a follower",
			servers: five, snapshotEvery: snapshotEvery, play: membersInSnapshots,
		},
		{
			Name: "random", About: "every rule holds under any mix of faults and changes",
			servers: anySize, snapshotEvery: snapshotEvery, Runs: 4, play: randomChanges,
		},
	}
}

func shrinkAndGrow(r *run) {
	leader, followers := r.level()
	voters := append([]*server{leader}, followers...)
	for size := len(voters) - 1; size > 0; size-- {
		r.step("%s is removed", voters[size].Name)
		r.only(voters[:size+1]...)
		r.change(voters[:size+1], voters[:size])
		r.only(voters[:size/2+1]...)
		r.agree(voters[:size/2+1]...)
	}
	for size := 2; size <= len(voters); size++ {
		r.step("%s is added", voters[size-1].Name)
		r.only(voters[:size]...)
		r.change(voters[:size], voters[:size])
		r.agree(voters[:size]...)
	}
	r.only(voters[2:]...)
	r.agree(voters[2:]...)
}

func learnersDoNotCount(r *run) {
	leader, followers, learners := r.shrinkTo(3, true)
	r.only(append(learners, leader)...)
	r.mustStallForGood("all but "+leader.Name+" are learners", append(learners, leader)...)

	r.step("%s is cut off, removed, and made a learner again", learners[0].Name)
	voters := append(followers, leader)
	r.only(voters...)
	r.change(voters, voters)
	r.change(voters, voters, learners[0])
	if p := r.ask(r.agree(voters...).Server, append(voters, learners[0])); p.Accepted {
		r.Fail(membershipRules.Broken([]string{p.Server.Name, learners[0].Name},
			"%s takes %v, although %s has been cut off since before it became a learner", p.Server.Name, p, learners[0].Name))
	}
	r.regroup()
}

func oneAtATime(r *run) {
	leader, followers, _ := r.shrinkTo(3, true)
	r.rounds(1, "a change from three voters to four reaches only two", func(*rand.Rand) bool {
		r.only(leader, followers[0])
		first := r.ask(leader, r.Servers)
		if !first.Accepted {
			return false
		}
		if second := r.ask(leader, append(followers, leader)); second.Accepted {
			r.Fail(membershipRules.Broken([]string{leader.Name}, "%s takes %v, although the change at index %d is not committed", leader.Name, second, first.Index))
		}
		r.mustStallForGood("their logs make all four servers voters", leader, followers[0])
		return true
	})
	r.regroup()
}

func jointNeedsBoth(reachNew bool) func(*run) {
	return func(r *run) {
		leader, followers, learners := r.shrinkTo(3, true)
		reach, reason := []*server{leader, followers[0]}, "the joint configuration needs a majority of the new voters too"
		if reachNew {
			reach, reason = append(learners, leader), "the joint configuration needs a majority of the old voters too"
		}
		r.rounds(1, "a change of two voters for two others reaches only one side", func(*rand.Rand) bool {
			r.only(reach...)
			if !r.ask(leader, append(learners, followers[1])).Accepted {
				return false
			}
			r.mustStallForGood(reason, reach...)
			return true
		})
		r.regroup()
	}
}

func jointInherited(r *run) {
	leader, followers, learners := r.shrinkTo(3, true)
	r.rounds(1, "a leader crashes once the others have its joint entry", func(*rand.Rand) bool {
		stop := r.intercept(labrpc.Drop, replies, to(leader))
		p := r.ask(leader, append(learners, followers[0]))
		r.Advance(heartbeat)
		leader.Crash()
		stop()

		// The next leader may need a command of its own term, and may be one that is to go.
		var command *lab.Proposal
		r.must(r.up(), "the joint configuration was not left", func() bool {
			if next := r.Leader(); next != nil && (command == nil || !command.Committed() && command.Term != next.Term()) {
				command = r.propose(next, 1)
			}
			return command != nil && command.Committed() && len(r.configuration().Outgoing) == 0
		})
		return p.Accepted && r.configuration().Index > p.Index
	})
	r.regroup()
}

func removeLeader(r *run) {
	leader, followers := r.level()
	r.step("%s removes itself", leader.Name)
	r.change(r.Servers, followers)
	if !r.Await(patience, func() bool { return !leader.Leads() }) {
		r.Fail(membershipRules.Broken([]string{leader.Name}, "%s still leads, %v after its removal was applied", leader.Name, patience))
	}
	r.agree(followers...)
	r.regroup()

	leader, followers = r.level()
	r.rounds(1, "a leader's own removal reaches one of the two others", func(*rand.Rand) bool {
		r.only(leader, followers[0])
		p := r.ask(leader, followers)
		if p.Accepted {
			r.mustStall(leader.Name+" is no longer a voter", leader, followers[0])
		}
		return p.Accepted
	})
	r.regroup()
}

func lastToKnow(r *run) {
	leader, followers, _ := r.shrinkTo(2, false)
	r.rounds(1, "one of two voters removes itself, and restarts before the other has the entry", func(*rand.Rand) bool {
		r.only(leader)
		p := r.ask(leader, followers)
		leader.Restart()
		r.only(leader, followers[0])
		r.change(append(followers, leader), followers)
		return p.Accepted
	})
	r.regroup()
}

func removedServer(r *run) {
	leader, followers := r.level()
	voters, removed := []*server{leader, followers[0]}, followers[1]
	r.step("%s is removed while it is cut off, so it never hears of that", removed.Name)
	r.split(removed)
	r.change(voters, voters)
	r.agree(voters...)
	r.Heal()
	r.Advance(timeout)

	leader = r.agree(voters...).Server
	r.Advance(heartbeat)
	if term := leader.Term(); r.Await(stallFor, func() bool { return r.leaderOf(voters...) != leader || leader.Term() != term }) {
		r.Fail(stableLeader.Broken([]string{leader.Name, removed.Name}, "%s, the leader of term %d, loses its voters with no fault among them; %s, which has been removed, is in term %d",
			leader.Name, term, removed.Name, removed.Term()))
	}
	r.regroup()
}

// rivalChanges is the schedule of the bug that Ongaro reported in 2015.
func rivalChanges(r *run) {
	first, followers := r.level()
	second, ally, bystander := followers[0], followers[1], followers[2]
	r.rounds(1, "a new leader is asked for a change while an old one holds another", func(*rand.Rand) bool {
		r.only(first)
		if !r.ask(first, r.except(ally)).Accepted || !r.tryToElect(2*campaign, second, ally, bystander) {
			return false
		}
		r.only(second, ally)
		r.ask(second, r.except(bystander))
		r.propose(second, 1)
		r.Advance(2 * heartbeat)

		r.step("%s and %s are a majority of the first change", first.Name, bystander.Name)
		r.only(first, bystander)
		first.Restart()
		if r.Await(campaign, first.Leads) {
			r.propose(first, 1)
			r.Advance(2 * heartbeat)
		}
		return true
	})
	r.regroup()
}

func overwrittenChange(r *run) {
	old, followers := r.level()
	r.rounds(1, "a leader takes a snapshot while it holds a change that is then overwritten", func(*rand.Rand) bool {
		old.SlowApplies(30 * time.Millisecond)
		last := r.propose(old, snapshotEvery)
		r.Await(timeout, last.Committed)
		r.only(old)
		p := r.ask(old, r.except(followers[0]))
		r.only(followers...)
		r.agree(followers...)

		partner := followers[1]
		if r.converge() == partner {
			partner = followers[2]
		}
		r.only(old, partner)
		r.mustStall("the entry that removed "+followers[0].Name+" was overwritten, so all four are voters", old, partner)
		return p.Accepted
	})
	r.converge()
}

func membersInSnapshots(r *run) {
	leader, followers := r.level()
	laggard, removed := followers[0], followers[2:]
	voters, others := r.except(removed...), r.except(laggard)
	r.step("%s is cut off while two others are removed", laggard.Name)
	r.split(laggard)
	r.change(others, r.except(removed[0]))
	r.change(without(others, removed[0]), voters)
	for range 2 * snapshotEvery {
		r.agree(leader, followers[1])
	}

	r.step("%s catches up by snapshot", laggard.Name)
	r.only(voters...)
	r.agree(voters...)
	r.only(append(removed, laggard)...)
	r.mustStall("all but "+laggard.Name+" have been removed", append(removed, laggard)...)

	r.step("all restart from their snapshots, and two of the three voters must get on")
	r.only(leader, laggard)
	r.restartAll()
	r.agree(leader, laggard)
	r.regroup()
}

func randomChanges(r *run) {
	r.agree()
	r.playRandom(randomFaults{
		moves: 50, crashes: true, changes: true,
		meanwhile: func([]*server) { r.regroup() },
		work: func(dice *rand.Rand) {
			if leader := r.Leader(); leader != nil {
				r.propose(leader, choice.Pick(dice, 0, 1, 1, 3))
			}
		},
	})
	r.regroup()
}
