package raft

import (
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func membershipScenarios() []scenario.Scenario {
	search := scenario.Search(drive.SearchMembers, &plan.Membership, 16, 3)
	search.SnapshotEvery = drive.SnapshotEvery
	four, five := []int{4}, []int{5}
	return []scenario.Scenario{
		{Name: "shrink-and-grow", About: "voters leave one at a time until one is left, and join again; a majority of the voters can always commit", Basic: true, Servers: five, Play: shrinkAndGrow},
		{Name: "learners", About: "learners get the log, count towards no majority, and become voters only after they have caught up", Servers: five, Play: learnersDoNotCount},
		{Name: "one-at-a-time", About: "a configuration counts from the moment that it is appended, and no other may follow until it commits", Servers: four, Play: oneAtATime},
		{Name: "remove-leader", About: "a leader that removes itself does not count itself, and then steps down", Play: removeLeader},
		{Name: "last-to-know", About: "a server that is being removed still starts elections, because it may be the only one that can win", Play: lastToKnow},
		{Name: "removed-server", About: "a server that has been removed does not depose the leader", Scheduling: scenario.Plain, Play: removedServer},
		{Name: "rival-changes", About: "when two leaders each change one voter, there are never two separate majorities", Servers: four, Runs: 2, Play: rivalChanges},
		{Name: "joint-needs-old", About: "the new voters of a joint configuration decide nothing alone", Servers: five, Play: jointNeedsBoth(true)},
		{Name: "joint-needs-new", About: "the old voters of a joint configuration decide nothing alone", Servers: five, Play: jointNeedsBoth(false)},
		{Name: "joint-inherited", About: "a new leader finishes a change that stopped at the joint configuration", Servers: five, Play: jointInherited},
		{
			Name: "overwritten", About: "a configuration that is overwritten is undone, and is in no snapshot",
			Servers: four, SnapshotEvery: drive.SnapshotEvery, Runs: 2, Play: overwrittenChange,
		},
		{
			Name: "snapshots", About: "a snapshot includes its configuration, on the disk and when it is sent to a follower",
			Servers: five, SnapshotEvery: drive.SnapshotEvery, Play: membersInSnapshots,
		},
		{
			Name: "random", About: "every rule holds under any mix of faults and changes",
			Servers: drive.AnySize, SnapshotEvery: drive.SnapshotEvery, Runs: 4, Play: randomChanges,
		},
		search,
	}
}

func shrinkAndGrow(r *drive.Run) {
	leader, followers := r.Level()
	voters := append([]*lab.Server{leader}, followers...)
	for size := len(voters) - 1; size > 0; size-- {
		r.Step("%s is removed", voters[size].Name)
		r.Only(voters[:size+1]...)
		r.Change(voters[:size+1], voters[:size])
		r.Only(voters[:size/2+1]...)
		r.Agree(voters[:size/2+1]...)
	}
	for size := 2; size <= len(voters); size++ {
		r.Step("%s is added", voters[size-1].Name)
		r.Only(voters[:size]...)
		r.Change(voters[:size], voters[:size])
		r.Agree(voters[:size]...)
	}
	r.Only(voters[2:]...)
	r.Agree(voters[2:]...)
}

func learnersDoNotCount(r *drive.Run) {
	leader, followers, learners := r.ShrinkTo(3, true)
	r.Only(append(learners, leader)...)
	r.MustStallForGood("all but "+leader.Name+" are learners", append(learners, leader)...)

	r.Step("%s is cut off, removed, and made a learner again", learners[0].Name)
	voters := append(followers, leader)
	r.Only(voters...)
	r.Change(voters, voters)
	r.Change(voters, voters, learners[0])
	if p := r.Ask(r.Agree(voters...).Server, append(voters, learners[0])); p.Accepted {
		r.Fail(record.MembershipContract.Broken([]string{p.Server.Name, learners[0].Name},
			"%s accepts %v, although %s has been cut off since before it became a learner", p.Server.Name, p, learners[0].Name))
	}
	r.Regroup()
}

func oneAtATime(r *drive.Run) {
	leader, followers, _ := r.ShrinkTo(3, true)
	r.Rounds(1, "a change from three voters to four reaches only two", func(*rand.Rand) bool {
		r.Only(leader, followers[0])
		first := r.Ask(leader, r.Servers)
		if !first.Accepted {
			return false
		}
		if second := r.Ask(leader, append(followers, leader)); second.Accepted {
			r.Fail(record.MembershipContract.Broken([]string{leader.Name}, "%s accepts %v, although the change at index %d is not committed", leader.Name, second, first.Index))
		}
		r.MustStallForGood("their logs make all four servers voters", leader, followers[0])
		return true
	})
	r.Regroup()
}

func jointNeedsBoth(reachNew bool) func(*drive.Run) {
	return func(r *drive.Run) {
		leader, followers, learners := r.ShrinkTo(3, true)
		reach, reason := []*lab.Server{leader, followers[0]}, "the joint configuration needs a majority of the new voters too"
		if reachNew {
			reach, reason = append(learners, leader), "the joint configuration needs a majority of the old voters too"
		}
		r.Rounds(1, "a change of two voters for two others reaches only one side", func(*rand.Rand) bool {
			r.Only(reach...)
			if !r.Ask(leader, append(learners, followers[1])).Accepted {
				return false
			}
			r.MustStallForGood(reason, reach...)
			return true
		})
		r.Regroup()
	}
}

func jointInherited(r *drive.Run) {
	leader, followers, learners := r.ShrinkTo(3, true)
	r.Rounds(1, "a leader crashes once the others have its joint entry", func(*rand.Rand) bool {
		stop := r.Intercept(labrpc.Drop, drive.Replies, drive.To(leader))
		p := r.Ask(leader, append(learners, followers[0]))
		r.Advance(drive.Heartbeat)
		leader.Crash()
		stop()

		// The next leader may need a command of its own term, and may be one that is to go.
		var command *lab.Proposal
		r.Must(r.Running(), "the joint configuration was not left", func() bool {
			if next := r.Leader(); next != nil && (command == nil || !command.Committed() && command.Term != next.Term()) {
				command = r.Propose(next, 1)
			}
			return command != nil && command.Committed() && len(r.Configuration().Outgoing) == 0
		})
		return p.Accepted && r.Configuration().Index > p.Index
	})
	r.Regroup()
}

func removeLeader(r *drive.Run) {
	leader, followers := r.Level()
	r.Step("%s removes itself", leader.Name)
	r.Change(r.Servers, followers)
	if !r.Await(drive.Patience, func() bool { return !leader.Leads() }) {
		r.Fail(record.MembershipContract.Broken([]string{leader.Name}, "%s still leads, %v after its removal was applied", leader.Name, drive.Patience))
	}
	r.Agree(followers...)
	r.Regroup()

	leader, followers = r.Level()
	r.Rounds(1, "a leader's own removal reaches one of the two others", func(*rand.Rand) bool {
		r.Only(leader, followers[0])
		p := r.Ask(leader, followers)
		if p.Accepted {
			r.MustStall(leader.Name+" is no longer a voter", leader, followers[0])
		}
		return p.Accepted
	})
	r.Regroup()
}

func lastToKnow(r *drive.Run) {
	leader, followers, _ := r.ShrinkTo(2, false)
	r.Rounds(1, "one of two voters removes itself, and restarts before the other has the entry", func(*rand.Rand) bool {
		r.Only(leader)
		p := r.Ask(leader, followers)
		leader.Restart()
		r.Only(leader, followers[0])
		r.Change(append(followers, leader), followers)
		return p.Accepted
	})
	r.Regroup()
}

func removedServer(r *drive.Run) {
	leader, followers := r.Level()
	voters, removed := []*lab.Server{leader, followers[0]}, followers[1]
	r.Step("%s is removed while it is cut off, so it never hears of that", removed.Name)
	r.Split(removed)
	r.Change(voters, voters)
	r.Agree(voters...)
	r.Heal()
	r.Advance(drive.Timeout)

	leader = r.Agree(voters...).Server
	r.Advance(drive.Heartbeat)
	if term := leader.Term(); r.Await(drive.StallFor, func() bool { return r.LeaderOf(voters...) != leader || leader.Term() != term }) {
		r.Fail(record.StableLeader.Broken([]string{leader.Name, removed.Name}, "%s, the leader of term %d, is deposed although nothing went wrong among the voters; %s, which has been removed, is in term %d",
			leader.Name, term, removed.Name, removed.Term()))
	}
	r.Regroup()
}

// rivalChanges is the schedule of the bug that Ongaro reported in 2015.
func rivalChanges(r *drive.Run) {
	first, followers := r.Level()
	second, ally, bystander := followers[0], followers[1], followers[2]
	r.Rounds(1, "a new leader is asked for a change while an old one holds another", func(*rand.Rand) bool {
		r.Only(first)
		if !r.Ask(first, r.Except(ally)).Accepted || !r.TryToElect(2*drive.CampaignTime, second, ally, bystander) {
			return false
		}
		r.Only(second, ally)
		r.Ask(second, r.Except(bystander))
		r.Propose(second, 1)
		r.Advance(2 * drive.Heartbeat)

		r.Step("%s and %s are a majority of the first change", first.Name, bystander.Name)
		r.Only(first, bystander)
		first.Restart()
		if r.Await(drive.CampaignTime, first.Leads) {
			r.Propose(first, 1)
			r.Advance(2 * drive.Heartbeat)
		}
		return true
	})
	r.Regroup()
}

func overwrittenChange(r *drive.Run) {
	old, followers := r.Level()
	r.Rounds(1, "a leader takes a snapshot while it holds a change that is then overwritten", func(*rand.Rand) bool {
		old.SlowApplies(30 * time.Millisecond)
		last := r.Propose(old, drive.SnapshotEvery)
		r.Await(drive.Timeout, last.Committed)
		r.Only(old)
		p := r.Ask(old, r.Except(followers[0]))
		r.Only(followers...)
		r.Agree(followers...)

		partner := followers[1]
		if r.Converge() == partner {
			partner = followers[2]
		}
		r.Only(old, partner)
		r.MustStall("the entry that removed "+followers[0].Name+" was overwritten, so all four are voters", old, partner)
		return p.Accepted
	})
	r.Converge()
}

func membersInSnapshots(r *drive.Run) {
	leader, followers := r.Level()
	laggard, removed := followers[0], followers[2:]
	voters, others := r.Except(removed...), r.Except(laggard)
	r.Step("%s is cut off while two others are removed", laggard.Name)
	r.Split(laggard)
	r.Change(others, r.Except(removed[0]))
	r.Change(drive.Without(others, removed[0]), voters)
	for range 2 * drive.SnapshotEvery {
		r.Agree(leader, followers[1])
	}

	r.Step("%s catches up by snapshot", laggard.Name)
	r.Only(voters...)
	r.Agree(voters...)
	r.Only(append(removed, laggard)...)
	r.MustStall("all but "+laggard.Name+" have been removed", append(removed, laggard)...)

	r.Step("all restart from their snapshots, and two of the three voters must make progress")
	r.Only(leader, laggard)
	r.RestartAll()
	r.Agree(leader, laggard)
	r.Regroup()
}

func randomChanges(r *drive.Run) {
	r.Agree()
	r.PlayRandom(drive.RandomFaults{
		Moves: 50, Crashes: true, Changes: true,
		Meanwhile: func([]*lab.Server) { r.Regroup() },
		Work: func(dice *rand.Rand) {
			if leader := r.Leader(); leader != nil {
				r.Propose(leader, choice.Pick(dice, 0, 1, 1, 3))
			}
		},
	})
	r.Regroup()
}
