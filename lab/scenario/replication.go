package scenario

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/labrpc"
)

func replicationScenarios() []Scenario {
	five := []int{5}
	return []Scenario{
		{Name: "basic", About: "each command is applied by every server, at the index that Start gave", Basic: true, play: basicAgreement},
		{Name: "follower-away", About: "two of three commit, one alone does not, and a follower that returns catches up", play: followerAway},
		{Name: "leader-away", About: "a leader that is cut off commits nothing, and its entries are overwritten", Race: true, play: leaderAway},
		{Name: "no-majority", About: "two of five servers commit nothing", servers: five, play: noMajority},
		{Name: "even-split", About: "two of four servers commit nothing", servers: []int{4}, Beyond: true, play: noMajority},
		{Name: "concurrent-starts", About: "commands started at the same moment all commit", scheduling: jostled, Race: true, play: concurrentStarts},
		{Name: "long-repair", About: "long logs that have diverged are repaired in good time", servers: five, play: longRepair},
		{Name: "rpc-count", About: "an election, a burst of commands and an idle second take few RPCs", scheduling: plain, play: rpcCount},
		{Name: "rpc-bytes", About: "an entry is sent to each follower about once", scheduling: plain, play: rpcBytes},
		{Name: "lossy", About: "commands commit while messages are lost and delayed", servers: five, play: lossyAgreement},
		{Name: "stale-candidate", About: "a candidate whose log is behind is refused, however long that log is", play: staleCandidate},
		{
			Name: "figure-8", About: "an entry of an earlier term is not committed by counting its copies",
			Runs: 2, play: func(r *run) { figure8(r, func(*server) {}) },
		},
		{Name: "refusals-keep-timer", About: "a request that is refused does not put off the election", Runs: 2, Beyond: true, play: refusalsKeepTimer},
		{Name: "late-acks", About: "what a follower acknowledged in an earlier term does not count in this one", servers: five, play: lateAcks},
		{Name: "late-appends", About: "an old AppendEntries does not cut newer entries off the log", Beyond: true, Runs: 2, play: lateAppends},
		{Name: "ack-of-less", About: "an acknowledgement counts only for the entries that were sent", Runs: 2, play: ackOfLess},
		{
			Name: "deposed-mid-start", About: "Start and the message that deposes its leader arrive in one instant",
			Beyond: true, Race: true, scheduling: jostled, Runs: 2, play: deposedMidStart,
		},
		{Name: "flaky-leaders", About: "leaders are cut off just after Start, and replies come seconds late", servers: five, play: flakyLeaders},
		{
			Name: "random", About: "every rule holds under any mix of network faults",
			Runs: 4, Beyond: true, servers: anySize, play: randomLog(randomFaults{moves: 50}),
		},
		{Name: "concurrent-callers", About: "Start and GetState may be called at any moment, while leaders change", Beyond: true, Race: true, play: concurrentCallers},
		searching(3, 4, searchLog),
	}
}

func basicAgreement(r *run) {
	for range 3 {
		r.agree()
	}
	r.step("a follower is asked")
	_, followers := r.settled()
	r.propose(followers[0], 1) // if it accepts, the term has two leaders
	r.agree()
}

func followerAway(r *run) {
	r.agree()
	_, followers := r.settled()
	r.step("one follower is cut off")
	rest := r.except(followers[0])
	r.only(rest...)
	for range 4 {
		r.agree(rest...)
	}

	r.step("so is the other")
	leader := r.elected(rest...)
	r.only(leader)
	r.mustNotCommit(r.propose(leader, 1), timeout, leader)

	r.step("both return")
	r.converge()
	r.agree()
}

func leaderAway(r *run) {
	first := r.agree().Server
	r.step("the leader is cut off, and takes commands")
	r.split(first)
	stranded := r.propose(first, 3)
	second := r.agree(r.except(first)...).Server
	r.mustNotCommit(stranded, heartbeat, first)

	r.step("the second leader is cut off, and the first returns")
	r.split(second)
	stranded = r.propose(second, 2)
	r.agree(r.except(second)...)
	r.mustNotCommit(stranded, heartbeat, second)
	r.converge()
}

func noMajority(r *run) {
	r.agree()
	leader, followers := r.settled()
	r.step("the leader keeps one follower")
	r.only(leader, followers[0])
	r.mustNotCommit(r.propose(leader, 1), timeout, leader, followers[0])
	r.converge()
}

func concurrentStarts(r *run) {
	r.agree()
	r.rounds(3, "eight commands are started at once", func(*rand.Rand) bool {
		leader, _ := r.settled()
		term := leader.Term()
		var burst []*lab.Proposal
		for range 8 {
			burst = append(burst, leader.Propose())
		}
		r.must(r.Servers, "not every command of a burst was applied", func() bool {
			return leader.Term() != term || !slices.ContainsFunc(burst, func(p *lab.Proposal) bool { return !p.AppliedBy(r.Servers...) })
		})
		return leader.Term() == term
	})
}

func longRepair(r *run) {
	// Going back one entry a heartbeat, this many take longer than the patience.
	const many = 160
	r.agree()
	first, followers := r.settled()
	minority, majority := []*server{first, followers[0]}, followers[1:]

	r.step("the leader and one follower take %d commands that cannot commit", many)
	r.split(minority...)
	r.propose(first, many)

	r.step("the other three commit as many")
	r.propose(r.elected(majority...), many)
	second := r.agree(majority...).Server

	r.step("their leader and one of them take more that cannot commit")
	heir := without(majority, second)[0]
	r.split(without(majority, heir)...)
	r.propose(second, many/4)

	r.step("the third joins the first two, and must repair their logs")
	r.agree(append(minority, heir)...)
	r.converge()
}

// quiet waits until no message is on its way. The course's network takes no
// time, so its tests never call Start while a heartbeat awaits its reply.
func (r *run) quiet() {
	r.Await(heartbeat, func() bool {
		_, busy := r.Net.NextArrival()
		return !busy
	})
}

func rpcCount(r *run) {
	const perElection, perBurst, perIdleSecond, burst = 30, 42, 60, 12
	calls := r.Net.GetTotalCount

	leader := r.elected()
	if limit := perElection * max(1, leader.Term()); calls() > limit {
		r.Fail(economy.Broken(nil, "electing the first leader took %d RPCs; the budget is %d", calls(), limit))
	}

	r.agree()
	// A heartbeat may fall into one burst by bad luck, so the cheapest counts.
	cheapest := math.MaxInt
	r.rounds(3, "a burst of commands under one leader", func(*rand.Rand) bool {
		leader, _ := r.settled()
		r.quiet()
		term, before := leader.Term(), calls()
		// All in one instant, as in the course, so that a leader can send them together.
		commands := make([]*lab.Proposal, burst)
		for i := range commands {
			commands[i] = leader.Propose()
		}
		pending := func(p *lab.Proposal) bool { return !p.Returned || !p.AppliedBy(r.Servers...) }
		r.must(r.Servers, "a burst of commands was not applied", func() bool { return leader.Term() != term || !slices.ContainsFunc(commands, pending) })
		if leader.Term() == term {
			cheapest = min(cheapest, calls()-before)
		}
		return leader.Term() == term
	})
	if cheapest > perBurst && cheapest != math.MaxInt {
		r.Fail(economy.Broken(nil, "%d commands took %d RPCs; the budget is %d", burst, cheapest, perBurst))
	}

	r.step("an idle second")
	r.settled()
	before := calls()
	r.Advance(time.Second)
	if used := calls() - before; used > perIdleSecond {
		r.Fail(economy.Broken(nil, "an idle second took %d RPCs; the budget is %d, which allows for heartbeats and little else", used, perIdleSecond))
	}
}

func rpcBytes(r *run) {
	const commands, size, budget = 10, 5000, 200_000
	r.agree()
	r.settled()
	before := r.Net.GetTotalBytes()
	for range commands {
		r.quiet()
		r.agreeOn(func(s *server) *lab.Proposal { return s.ProposeLarge(size) })
	}
	if used := r.Net.GetTotalBytes() - before; used > budget {
		r.Fail(economy.Broken(nil, "%d commands of %d bytes took %d bytes of RPCs; the budget is %d, and each follower needs each entry once",
			commands, size, used, budget))
	}
}

func lossyAgreement(r *run) {
	r.setFaults(labrpc.Unreliable())
	for range 20 {
		r.move(func(*rand.Rand) {
			leader := r.elected()
			for range 4 {
				leader.Propose()
			}
			r.agree()
		})
	}
	r.converge()
}

func flakyLeaders(r *run) {
	const rounds = 80
	r.agree()
	r.setFaults(labrpc.Unreliable())
	connected := slices.Clone(r.Servers)
	for round := range rounds {
		if round == rounds/5 {
			r.setFaults(labrpc.Unreliable().WithLongReordering())
		}
		r.move(func(dice *rand.Rand) {
			if leader := r.startAndPause(dice, connected); leader != nil && choice.OneIn(dice, 2) {
				connected = without(connected, leader)
				if len(connected) < r.majority() {
					connected = append(connected, choice.Pick(dice, r.except(connected...)...))
				}
				r.only(connected...)
			}
		})
	}
	r.step("all are connected, but the network stays as bad")
	r.converge()
}

// startAndPause gives a command to every leader, and lets it get a little way.
// It returns the leader of group.
func (r *run) startAndPause(dice *rand.Rand, group []*server) *server {
	r.Await(choice.UpTo(dice, time.Second), func() bool { return r.Leader(group...) != nil })
	for _, s := range r.Servers {
		if s.Leads() {
			s.Propose()
		}
	}
	r.Advance(choice.UpTo(dice, choice.Pick(dice, 2*time.Millisecond, 13*time.Millisecond, 13*time.Millisecond, 300*time.Millisecond)))
	return r.Leader(group...)
}
