package raft

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
)

func snapshotScenarios() []scenario.Scenario {
	cut := func(r *drive.Run, s *lab.Server) { r.Split(s) }
	crash := func(_ *drive.Run, s *lab.Server) { s.Crash() }
	reliable, lossy := labrpc.Faults{}, labrpc.Unreliable()
	return []scenario.Scenario{
		{Name: "trim", About: "the saved log stays small once the service takes snapshots", Basic: true, Play: trim},
		{Name: "install", About: "a server that was cut off catches up by snapshot", Race: true, Play: catchUp(cut, reliable)},
		{Name: "install-lossy", About: "a server that was cut off catches up by snapshot while messages are lost", Play: catchUp(cut, lossy)},
		{Name: "install-after-crash", About: "a server that was down catches up by snapshot", Play: catchUp(crash, reliable)},
		{Name: "install-after-crash-lossy", About: "a server that was down catches up by snapshot while messages are lost", Play: catchUp(crash, lossy)},
		{Name: "restart-all", About: "the snapshot survives restarts and later saves, and indexes continue after it", Play: restartFromSnapshots},
		{Name: "stale-snapshot", About: "an old snapshot does not return the service to an earlier state", Beyond: true, Runs: 2, Play: staleSnapshot},
		{Name: "matching-suffix", About: "a snapshot leaves the entries after it in place, if the log agrees with it", Beyond: true, Play: matchingSuffix},
		{Name: "conflicting-suffix", About: "a snapshot replaces a log that disagrees with it", Runs: 2, Play: conflictingSuffix},
		{
			Name: "slow-reader", About: "snapshots and entries reach a slow service in order",
			Beyond: true, Scheduling: scenario.Jostled, Race: true, Runs: 4, Play: slowReader,
		},
		{
			Name: "random", About: "every rule holds under any mix of faults, with snapshots",
			Runs: 4, Beyond: true, Servers: drive.AnySize, Play: drive.RandomLog(drive.RandomFaults{Moves: 50, Crashes: true}),
		},
		scenario.Search(drive.SearchLog, &plan.Snapshots, 72, 3),
	}
}

// commit has group apply n more commands, most of them in a burst.
func commit(r *drive.Run, n int, group ...*lab.Server) {
	for goal := r.LastApplied() + n; r.LastApplied() < goal; {
		r.Propose(r.Elected(group...), goal-r.LastApplied()-1)
		r.Agree(group...)
	}
}

func trim(r *drive.Run) {
	// Commands are large enough that a log of all of them cannot fit the limit,
	// and one of fewer than twenty can.
	for range 12 {
		leader := r.Elected()
		for range 4 + r.Dice.IntN(10) {
			leader.ProposeLarge(24)
		}
		r.Agree()
		r.MustBeTrimmed(drive.MaxTrimmedState)
	}
}

func catchUp(remove func(*drive.Run, *lab.Server), faults labrpc.Faults) func(*drive.Run) {
	return func(r *drive.Run) {
		r.SetFaults(faults)
		r.Agree()
		r.Rounds(6, "a server misses entries that the others then discard", func(dice *rand.Rand) bool {
			victim := r.Elected()
			if !choice.OneIn(dice, 3) {
				victim = choice.Pick(dice, r.Except(victim)...)
			}
			installed, stop := r.WatchFor(victim, drive.IsInstall)
			defer stop()
			remove(r, victim)
			commit(r, drive.SnapshotEvery+1+dice.IntN(drive.SnapshotEvery), r.Except(victim)...)
			r.Converge()
			r.MustBeTrimmed(drive.MaxTrimmedState)
			return *installed
		})
	}
}

func restartFromSnapshots(r *drive.Run) {
	r.SetFaults(choice.Pick(r.Dice, labrpc.Faults{}, labrpc.Unreliable()))
	r.Rounds(3, "everyone restarts, saves without taking a snapshot, and restarts again", func(dice *rand.Rand) bool {
		behind := choice.Pick(dice, r.Servers...) // its snapshot comes from the leader
		r.Split(behind)
		commit(r, drive.SnapshotEvery+dice.IntN(5), r.Except(behind)...)
		r.Converge()
		for range 2 {
			r.RestartAll()
			r.Agree()
		}
		return true
	})
}

func staleSnapshot(r *drive.Run) {
	r.Rounds(4, "the requests that caught a follower up arrive again, much later", func(dice *rand.Rand) bool {
		_, followers := r.Level()
		behind := followers[0]
		// Down and not cut off, so that it returns in the leader's term.
		behind.Crash()
		commit(r, drive.SnapshotEvery+2, r.Running()...)
		stop := r.Intercept(labrpc.HoldCopy, drive.Requests, drive.To(behind))
		r.Converge()
		stop()
		copies := r.HeldPackets()

		repeat := func() { r.DeliverCopies(choice.Shuffled(dice, copies)...) }

		if leader := r.Elected(); choice.OneIn(dice, 4) || leader == behind {
			r.Step("%s has moved on, and has taken a snapshot of its own", behind.Name)
			commit(r, drive.SnapshotEvery, r.Servers...)
			repeat()
		} else {
			r.Step("that snapshot is still its latest, and its acknowledgement has just committed an entry")
			r.Only(leader, behind)
			r.Await(2*drive.Heartbeat, r.Propose(leader, 1).Committed)
			r.Split(leader)
			repeat()
			r.Agree(r.Except(leader)...)
		}
		return len(copies) > 0
	})
	r.Converge()
}

func matchingSuffix(r *drive.Run) {
	r.Rounds(3, "a follower is sent a snapshot of less than it has acknowledged", func(*rand.Rand) bool {
		leader, followers := r.Level()
		keeper, other := followers[0], followers[1]
		stop := r.Intercept(labrpc.Hold, drive.Replies, drive.To(leader))

		r.Step("both followers get the entries up to the next snapshot, and %s gets more", keeper.Name)
		r.Propose(leader, drive.SnapshotEvery-leader.Applied()%drive.SnapshotEvery)
		r.Advance(drive.Heartbeat)
		mute := r.Intercept(labrpc.Drop, drive.Requests, drive.From(leader), drive.To(other))
		quiet := r.Intercept(labrpc.Drop, drive.Requests, drive.From(other))
		last := r.Propose(leader, 3)
		r.Advance(drive.Heartbeat)

		r.Step("the leader hears only from %s, takes a snapshot, and sends it to %s", other.Name, keeper.Name)
		acks := r.HeldPackets(drive.From(keeper))
		stop()
		deaf := r.Intercept(labrpc.Drop, drive.Replies, drive.From(keeper))
		// An append would tell it what is committed, and it would then have no use for the snapshot.
		unaware := r.Intercept(labrpc.Drop, drive.Requests, drive.To(keeper))
		r.DeliverLate(newestFirst(r.HeldPackets(drive.From(other)))...)
		r.Advance(drive.RoundTrip)
		unaware()
		r.Advance(2 * drive.Heartbeat)
		deaf()
		mute()
		quiet()

		r.Step("the leader is cut off, hears from %s, and commits the rest", keeper.Name)
		r.Split(leader)
		r.DeliverLate(newestFirst(acks)...)
		committed := r.Await(drive.Heartbeat/2, last.Committed)
		r.Agree(followers...)
		return committed
	})
	r.Converge()
}

// newestFirst is for leaders that heed only the first answer from each point in the log.
func newestFirst(acks []*labrpc.Packet) []*labrpc.Packet {
	slices.Reverse(acks)
	return acks
}

func conflictingSuffix(r *drive.Run) {
	r.Rounds(2, "a deposed leader's log reaches past the snapshot that it is sent", func(dice *rand.Rand) bool {
		old, followers := r.Level()
		r.Split(old)
		r.Propose(old, 3*drive.SnapshotEvery-1)
		longer := old.ProposeLarge(24)
		installed, stop := r.WatchFor(old, drive.IsInstall)
		defer stop()
		commit(r, drive.SnapshotEvery+dice.IntN(drive.SnapshotEvery), followers...)
		r.Heal()
		if r.Await(drive.Timeout, func() bool { return *installed }) {
			warnIfKept(r, old, longer)
		}
		r.Advance(drive.Timeout)
		fired := longer.Accepted && *installed
		if choice.OneIn(dice, 2) {
			old.Restart()
		}
		return fired
	})
	r.Converge()
}

// warnIfKept does not fail, as the leader goes on to overwrite such an entry.
func warnIfKept(r *drive.Run, s *lab.Server, stale *lab.Proposal) {
	disk, leader := s.Disk(), r.Leader()
	if leader != nil && len(disk.Snapshot) > 0 && bytes.Equal(disk.Snapshot, leader.Disk().Snapshot) && bytes.Contains(disk.State, []byte(stale.String()+"...")) {
		r.Warn(record.LogCompaction.Broken([]string{s.Name}, "%s has installed a snapshot that its log disagrees with, and its disk still holds the later entry %v; "+
			"figure 13 says to discard the whole log", s.Name, stale))
	}
}

func slowReader(r *drive.Run) {
	r.Rounds(4, "a snapshot arrives while the service is still reading older entries", func(dice *rand.Rand) bool {
		leader, followers := r.Level()
		slow := followers[0]
		slow.SlowApplies(choice.Pick(dice, 20*time.Millisecond, 100*time.Millisecond))
		last := r.Propose(leader, drive.SnapshotEvery+5)
		r.Await(drive.Timeout, func() bool { return last.Committed() && slow.Applied() > last.Index-drive.SnapshotEvery-4 })

		installed, stop := r.WatchFor(slow, drive.IsInstall)
		defer stop()
		// Lost and not cut, so that the leader learns of it at once.
		deaf := r.Intercept(labrpc.Drop, drive.Requests, drive.To(slow))
		commit(r, drive.SnapshotEvery+2, r.Except(slow)...)
		deaf()
		var p *lab.Proposal
		for range 3 {
			p = r.Propose(r.Elected(r.Except(slow)...), 1)
			r.Advance(choice.UpTo(dice, drive.Heartbeat))
		}
		r.Await(2*drive.Timeout, func() bool { return p.AppliedBy(slow) })
		return *installed
	})
	r.Converge()
}
