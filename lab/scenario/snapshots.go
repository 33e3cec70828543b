package scenario

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	// snapshotEvery is how often the service above Raft takes a snapshot.
	snapshotEvery = 10
	// maxTrimmedState is how large Raft's saved state may then be.
	maxTrimmedState = 2000
)

func snapshotScenarios() []Scenario {
	cut := func(r *run, s *server) { r.split(s) }
	crash := func(_ *run, s *server) { s.Crash() }
	reliable, lossy := labrpc.Faults{}, labrpc.Unreliable()
	scenarios := []Scenario{
		{Name: "trim", About: "the saved log stays small once the service takes snapshots", Basic: true, play: trim},
		{Name: "install", About: "a server that was cut off catches up by snapshot", Race: true, play: catchUp(cut, reliable)},
		{Name: "install-lossy", About: "a server that was cut off catches up by snapshot while messages are lost", play: catchUp(cut, lossy)},
		{Name: "install-after-crash", About: "a server that was down catches up by snapshot", play: catchUp(crash, reliable)},
		{Name: "install-after-crash-lossy", About: "a server that was down catches up by snapshot while messages are lost", play: catchUp(crash, lossy)},
		{Name: "restart-all", About: "the snapshot survives restarts, and later saves, and indexes keep rising", play: restartFromSnapshots},
		{Name: "stale-snapshot", About: "an old snapshot does not take the service back", Beyond: true, Runs: 2, play: staleSnapshot},
		{Name: "matching-suffix", About: "a snapshot leaves the entries after it in place, if the log agrees with it", play: matchingSuffix},
		{Name: "conflicting-suffix", About: "a snapshot replaces a log that disagrees with it", Runs: 2, play: conflictingSuffix},
		{Name: "slow-reader", About: "snapshots and entries reach a slow service in order", scheduling: jostled, Race: true, Runs: 4, play: slowReader},
		{
			Name: "random", About: "every rule holds under any mix of faults, with snapshots",
			Runs: 4, Beyond: true, servers: anySize, play: randomLog(randomFaults{moves: 50, crashes: true}),
		},
		searching(6, 2, searchLog),
	}
	for i := range scenarios {
		scenarios[i].snapshotEvery = snapshotEvery
	}
	return scenarios
}

// commit has group apply n more commands, most of them in a burst.
func (r *run) commit(n int, group ...*server) {
	for goal := r.LastApplied() + n; r.LastApplied() < goal; {
		r.propose(r.elected(group...), goal-r.LastApplied()-1)
		r.agree(group...)
	}
}

// mustBeTrimmed gives the servers a moment to bring their saved state under limit.
func (r *run) mustBeTrimmed(limit int) { r.mustBeTrimmedAmong(r.Servers, limit) }

func (r *run) mustBeTrimmedAmong(servers []*server, limit int) {
	large := func(s *server) bool { return len(s.Disk().State) >= limit }
	if !r.Await(timeout, func() bool { return !slices.ContainsFunc(servers, large) }) {
		s := servers[slices.IndexFunc(servers, large)]
		r.Fail(compaction.Broken([]string{s.Name}, "%s has saved %d bytes of Raft state; the limit is %d. Are snapshots taken, and are the entries that they cover dropped?",
			s.Name, len(s.Disk().State), limit))
	}
}

func trim(r *run) {
	// Commands are large enough that a log of all of them cannot fit the limit,
	// and one of fewer than twenty can.
	for range 12 {
		leader := r.elected()
		for range 4 + r.dice.IntN(10) {
			leader.ProposeLarge(24)
		}
		r.agree()
		r.mustBeTrimmed(maxTrimmedState)
	}
}

func catchUp(remove func(*run, *server), faults labrpc.Faults) func(*run) {
	return func(r *run) {
		r.setFaults(faults)
		r.agree()
		r.rounds(6, "a server misses entries that the others then discard", func(dice *rand.Rand) bool {
			victim := r.elected()
			if !choice.OneIn(dice, 3) {
				victim = choice.Pick(dice, r.except(victim)...)
			}
			installed, stop := r.watchFor(victim, isInstall)
			defer stop()
			remove(r, victim)
			r.commit(snapshotEvery+1+dice.IntN(snapshotEvery), r.except(victim)...)
			r.converge()
			r.mustBeTrimmed(maxTrimmedState)
			return *installed
		})
	}
}

func restartFromSnapshots(r *run) {
	r.setFaults(choice.Pick(r.dice, labrpc.Faults{}, labrpc.Unreliable()))
	r.rounds(3, "everyone restarts, saves without taking a snapshot, and restarts again", func(dice *rand.Rand) bool {
		behind := choice.Pick(dice, r.Servers...) // its snapshot comes from the leader
		r.split(behind)
		r.commit(snapshotEvery+dice.IntN(5), r.except(behind)...)
		r.converge()
		for range 2 {
			r.restartAll()
			r.agree()
		}
		return true
	})
}

func staleSnapshot(r *run) {
	r.rounds(4, "the requests that caught a follower up arrive again, much later", func(dice *rand.Rand) bool {
		_, followers := r.level()
		behind := followers[0]
		// Down and not cut off, so that it returns in the leader's term.
		behind.Crash()
		r.commit(snapshotEvery+2, r.up()...)
		stop := r.intercept(labrpc.HoldCopy, requests, to(behind))
		r.converge()
		stop()
		copies := r.held()

		repeat := func() { r.deliverCopies(choice.Shuffled(dice, copies)...) }

		if leader := r.elected(); choice.OneIn(dice, 4) || leader == behind {
			r.step("%s has moved on, and has taken a snapshot of its own", behind.Name)
			r.commit(snapshotEvery, r.Servers...)
			repeat()
		} else {
			r.step("that snapshot is still its latest, and an entry has just committed on its word")
			r.only(leader, behind)
			r.Await(2*heartbeat, r.propose(leader, 1).Committed)
			r.split(leader)
			repeat()
			r.agree(r.except(leader)...)
		}
		return len(copies) > 0
	})
	r.converge()
}

func matchingSuffix(r *run) {
	r.rounds(3, "a follower is sent a snapshot of less than it has acknowledged", func(*rand.Rand) bool {
		leader, followers := r.level()
		keeper, other := followers[0], followers[1]
		stop := r.intercept(labrpc.Hold, replies, to(leader))

		r.step("both followers get the entries up to the next snapshot, and %s gets more", keeper.Name)
		r.propose(leader, snapshotEvery-leader.Applied()%snapshotEvery)
		r.Advance(heartbeat)
		mute := r.intercept(labrpc.Drop, requests, from(leader), to(other))
		quiet := r.intercept(labrpc.Drop, requests, from(other))
		last := r.propose(leader, 3)
		r.Advance(heartbeat)

		r.step("the leader hears only from %s, takes a snapshot, and sends it to %s", other.Name, keeper.Name)
		acks := r.held(from(keeper))
		stop()
		deaf := r.intercept(labrpc.Drop, replies, from(keeper))
		// An append would tell it what is committed, and it would then have no use for the snapshot.
		unaware := r.intercept(labrpc.Drop, requests, to(keeper))
		r.deliverLate(newestFirst(r.held(from(other)))...)
		r.Advance(roundTrip)
		unaware()
		r.Advance(2 * heartbeat)
		deaf()
		mute()
		quiet()

		r.step("the leader is cut off, hears from %s, and commits the rest", keeper.Name)
		r.split(leader)
		r.deliverLate(newestFirst(acks)...)
		committed := r.Await(heartbeat/2, last.Committed)
		r.agree(followers...)
		return committed
	})
	r.converge()
}

// newestFirst is for leaders that heed only the first answer from each point in the log.
func newestFirst(acks []*labrpc.Packet) []*labrpc.Packet {
	slices.Reverse(acks)
	return acks
}

func conflictingSuffix(r *run) {
	r.rounds(2, "a deposed leader's log reaches past the snapshot that it is sent", func(dice *rand.Rand) bool {
		old, followers := r.level()
		r.split(old)
		r.propose(old, 3*snapshotEvery-1)
		longer := old.ProposeLarge(24)
		installed, stop := r.watchFor(old, isInstall)
		defer stop()
		r.commit(snapshotEvery+dice.IntN(snapshotEvery), followers...)
		r.Heal()
		if r.Await(timeout, func() bool { return *installed }) {
			r.warnIfKept(old, longer)
		}
		r.Advance(timeout)
		fired := longer.Accepted && *installed
		if choice.OneIn(dice, 2) {
			old.Restart()
		}
		return fired
	})
	r.converge()
}

// warnIfKept does not fail, as the leader goes on to overwrite such an entry.
func (r *run) warnIfKept(s *server, stale *lab.Proposal) {
	disk, leader := s.Disk(), r.Leader()
	if leader != nil && len(disk.Snapshot) > 0 && bytes.Equal(disk.Snapshot, leader.Disk().Snapshot) && bytes.Contains(disk.State, []byte(stale.String()+"...")) {
		r.Warn(compaction.Broken([]string{s.Name}, "%s has installed a snapshot that its log disagrees with, and its disk still holds the later entry %v; "+
			"figure 13 says to discard the whole log", s.Name, stale))
	}
}

func slowReader(r *run) {
	r.rounds(4, "a snapshot arrives while the service is still reading older entries", func(dice *rand.Rand) bool {
		leader, followers := r.level()
		slow := followers[0]
		slow.SlowApplies(choice.Pick(dice, 20*time.Millisecond, 100*time.Millisecond))
		last := r.propose(leader, snapshotEvery+5)
		r.Await(timeout, func() bool { return last.Committed() && slow.Applied() > last.Index-snapshotEvery-4 })

		installed, stop := r.watchFor(slow, isInstall)
		defer stop()
		// Lost and not cut, so that the leader learns of it at once.
		deaf := r.intercept(labrpc.Drop, requests, to(slow))
		r.commit(snapshotEvery+2, r.except(slow)...)
		deaf()
		var p *lab.Proposal
		for range 3 {
			p = r.propose(r.elected(r.except(slow)...), 1)
			r.Advance(choice.UpTo(dice, heartbeat))
		}
		r.Await(2*timeout, func() bool { return p.AppliedBy(slow) })
		return *installed
	})
	r.converge()
}
