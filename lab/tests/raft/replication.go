package raft

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

func replicationScenarios() []scenario.Scenario {
	five := []int{5}
	return []scenario.Scenario{
		{Name: "basic", About: "each command is applied by every server, at the index that Start gave", Basic: true, Play: basicAgreement},
		{Name: "short-repair", About: "a new leader replaces the conflicting entries of a follower", Practice: true, Play: shortRepair},
		{Name: "follower-away", About: "two of three servers can commit, one alone cannot, and a follower that returns catches up", Play: followerAway},
		{Name: "leader-away", About: "a leader that is cut off commits nothing, and its entries are overwritten", Race: true, Play: leaderAway},
		{Name: "no-majority", About: "two of five servers commit nothing", Servers: five, Play: noMajority},
		{Name: "even-split", About: "two of four servers commit nothing", Servers: []int{4}, Beyond: true, Play: noMajority},
		{Name: "concurrent-starts", About: "commands started at the same moment all commit", Scheduling: scenario.Jostled, Race: true, Play: concurrentStarts},
		{Name: "long-repair", About: "a follower with 160 conflicting entries is repaired within 30 s", Servers: five, Play: longRepair},
		{Name: "rpc-count", About: "an election, a burst of commands and an idle second take few RPCs", Scheduling: scenario.Plain, Play: rpcCount},
		{Name: "rpc-bytes", About: "an entry is sent to each follower about once", Since: 2020, Scheduling: scenario.Plain, Play: rpcBytes},
		{Name: "lossy", About: "commands commit while messages are lost and delayed", Servers: five, Play: lossyAgreement},
		{Name: "stale-candidate", About: "a candidate whose log is behind is refused, however long that log is", Play: staleCandidate},
		{
			Name: "figure-8", About: "an entry of an earlier term is not committed by counting its copies",
			Runs: 2, Play: func(r *drive.Run) { figure8(r, func(*lab.Server) {}) },
		},
		{Name: "refusals-keep-timer", About: "a request that is refused does not reset the election timer", Runs: 2, Beyond: true, Play: refusalsKeepTimer},
		{Name: "late-acks", About: "what a follower acknowledged in an earlier term does not count in this one", Servers: five, Beyond: true, Play: lateAcks},
		{Name: "late-appends", About: "an old AppendEntries does not cut newer entries off the log", Beyond: true, Runs: 2, Play: lateAppends},
		{Name: "ack-of-less", About: "an acknowledgement counts only for the entries that were sent", Runs: 2, Play: ackOfLess},
		{
			Name: "deposed-mid-start", About: "Start is safe to call just as the leader learns of a higher term",
			Beyond: true, Race: true, Scheduling: scenario.Jostled, Runs: 2, Play: deposedMidStart,
		},
		{Name: "flaky-leaders", About: "commands commit although leaders are cut off just after Start, and replies come seconds late", Servers: five, Play: flakyLeaders},
		{
			Name: "random", About: "every rule holds under any mix of network faults",
			Runs: 4, Beyond: true, Servers: drive.AnySize, Play: drive.RandomLog(drive.RandomFaults{Moves: 50}),
		},
		{Name: "concurrent-callers", About: "Start and GetState may be called at any moment, while leaders change", Beyond: true, Race: true, Play: concurrentCallers},
		scenario.Search(drive.SearchLog, &plan.Replication, 40, 3),
	}
}

func basicAgreement(r *drive.Run) {
	for range 3 {
		r.Agree()
	}
	r.Step("a follower is asked")
	_, followers := r.Settled()
	r.Propose(followers[0], 1) // if it accepts, the term has two leaders
	r.Agree()
}

// shortRepair lets only a server with every committed entry win an election, so
// it passes before voters compare logs.
func shortRepair(r *drive.Run) {
	old, followers := r.Level()
	r.Step("%s is cut off, and takes commands that cannot commit", old.Name)
	r.Split(old)
	r.Propose(old, 3)
	r.Agree(followers...)
	second := r.Agree(followers...).Server

	r.Step("the other two hold another election, so the leader knows nothing about the log of %s", old.Name)
	r.Only(second)
	r.Advance(drive.Timeout)
	r.Only(followers...)
	r.Agree(followers...)

	r.Step("%s returns; it can answer requests, but its own are lost", old.Name)
	defer r.Intercept(labrpc.Drop, drive.Requests, drive.From(old))()
	r.Heal()
	r.Agree()
}

func followerAway(r *drive.Run) {
	r.Agree()
	_, followers := r.Settled()
	r.Step("one follower is cut off")
	rest := r.Except(followers[0])
	r.Only(rest...)
	for range 4 {
		r.Agree(rest...)
	}

	r.Step("so is the other")
	leader := r.Elected(rest...)
	r.Only(leader)
	r.MustNotCommit(r.Propose(leader, 1), drive.Timeout, leader)

	r.Step("both return")
	r.Converge()
	r.Agree()
}

func leaderAway(r *drive.Run) {
	first := r.Agree().Server
	r.Step("the leader is cut off, and takes commands")
	r.Split(first)
	stranded := r.Propose(first, 3)
	second := r.Agree(r.Except(first)...).Server
	r.MustNotCommit(stranded, drive.Heartbeat, first)

	r.Step("the second leader is cut off, and the first returns")
	r.Split(second)
	stranded = r.Propose(second, 2)
	r.Agree(r.Except(second)...)
	r.MustNotCommit(stranded, drive.Heartbeat, second)
	r.Converge()
}

func noMajority(r *drive.Run) {
	r.Agree()
	leader, followers := r.Settled()
	r.Step("the leader keeps one follower")
	r.Only(leader, followers[0])
	r.MustNotCommit(r.Propose(leader, 1), drive.Timeout, leader, followers[0])
	r.Converge()
}

func concurrentStarts(r *drive.Run) {
	r.Agree()
	r.Rounds(3, "eight commands are started at once", func(*rand.Rand) bool {
		leader, _ := r.Settled()
		term := leader.Term()
		var burst []*lab.Proposal
		for range 8 {
			burst = append(burst, leader.Propose())
		}
		r.Must(r.Servers, "not every command of a burst was applied", func() bool {
			return leader.Term() != term || !slices.ContainsFunc(burst, func(p *lab.Proposal) bool { return !p.AppliedBy(r.Servers...) })
		})
		return leader.Term() == term
	})
}

func longRepair(r *drive.Run) {
	// Going back one entry a heartbeat, this many take longer than the patience.
	const many = 160
	r.Agree()
	first, followers := r.Settled()
	minority, majority := []*lab.Server{first, followers[0]}, followers[1:]

	r.Step("the leader and one follower take %d commands that cannot commit", many)
	r.Split(minority...)
	r.Propose(first, many)

	r.Step("the other three commit as many")
	r.Propose(r.Elected(majority...), many)
	second := r.Agree(majority...).Server

	r.Step("their leader and one of them take more that cannot commit")
	heir := drive.Without(majority, second)[0]
	r.Split(drive.Without(majority, heir)...)
	r.Propose(second, many/4)

	r.Step("the third joins the first two, and must repair their logs")
	r.Agree(append(minority, heir)...)
	r.Converge()
}

// quiet waits until no message is on its way. The course's network takes no
// time, so its tests never call Start while a heartbeat awaits its reply.
func quiet(r *drive.Run) {
	r.Await(drive.Heartbeat, func() bool {
		_, busy := r.Net.NextArrival()
		return !busy
	})
}

func rpcCount(r *drive.Run) {
	const perElection, perIdleSecond, burst = 30, 60, 12
	// The course allows 42. On its network, which takes no time, a burst commits in a few
	// steps. Here each command may commit alone, and a leader may tell both followers each time.
	const perBurst = 42 + 2*burst
	calls := r.Net.GetTotalCount

	leader := r.Elected()
	if limit := perElection * max(1, leader.Term()); calls() > limit {
		r.Fail(record.RPCBudget.Broken(nil, "electing the first leader took %d RPCs; the budget is %d", calls(), limit))
	}

	r.Agree()
	// A heartbeat may fall into one burst by bad luck, so the cheapest counts.
	cheapest := math.MaxInt
	r.Rounds(3, "a burst of commands under one leader", func(*rand.Rand) bool {
		leader, _ := r.Settled()
		quiet(r)
		term, before := leader.Term(), calls()
		// All in one instant, as in the course, so that a leader can send them together.
		commands := make([]*lab.Proposal, burst)
		for i := range commands {
			commands[i] = leader.Propose()
		}
		pending := func(p *lab.Proposal) bool { return !p.Returned || !p.AppliedBy(r.Servers...) }
		r.Must(r.Servers, "a burst of commands was not applied", func() bool { return leader.Term() != term || !slices.ContainsFunc(commands, pending) })
		if leader.Term() == term {
			cheapest = min(cheapest, calls()-before)
		}
		return leader.Term() == term
	})
	if cheapest > perBurst && cheapest != math.MaxInt {
		r.Fail(record.RPCBudget.Broken(nil, "%d commands took %d RPCs; the budget is %d", burst, cheapest, perBurst))
	}

	r.Step("an idle second")
	r.Settled()
	before := calls()
	r.Advance(time.Second)
	if used := calls() - before; used > perIdleSecond {
		r.Fail(record.RPCBudget.Broken(nil, "an idle second took %d RPCs; the budget is %d, which allows for heartbeats and little else", used, perIdleSecond))
	}
}

func rpcBytes(r *drive.Run) {
	const commands, size, budget = 10, 5000, 200_000
	r.Agree()
	r.Settled()
	before := r.Net.GetTotalBytes()
	for range commands {
		quiet(r)
		r.AgreeOn(func(s *lab.Server) *lab.Proposal { return s.ProposeLarge(size) })
	}
	if used := r.Net.GetTotalBytes() - before; used > budget {
		r.Fail(record.RPCBudget.Broken(nil, "%d commands of %d bytes took %d bytes of RPCs; the budget is %d, and each follower needs each entry once",
			commands, size, used, budget))
	}
}

func lossyAgreement(r *drive.Run) {
	r.SetFaults(labrpc.Unreliable())
	for range 20 {
		r.Move(func(*rand.Rand) {
			leader := r.Elected()
			for range 4 {
				leader.Propose()
			}
			r.Agree()
		})
	}
	r.Converge()
}

func flakyLeaders(r *drive.Run) {
	const rounds = 80
	r.Agree()
	r.SetFaults(labrpc.Unreliable())
	connected := slices.Clone(r.Servers)
	for round := range rounds {
		if round == rounds/5 {
			r.SetFaults(labrpc.Unreliable().WithLongReordering())
		}
		r.Move(func(dice *rand.Rand) {
			if leader := startAndPause(r, dice, connected); leader != nil && choice.OneIn(dice, 2) {
				connected = drive.Without(connected, leader)
				if len(connected) < r.Majority() {
					connected = append(connected, choice.Pick(dice, r.Except(connected...)...))
				}
				r.Only(connected...)
			}
		})
	}
	r.Step("all are connected, but the network stays as bad")
	r.Converge()
}

// startAndPause gives a command to every leader, and lets it get a little way.
// It returns the leader of group.
func startAndPause(r *drive.Run, dice *rand.Rand, group []*lab.Server) *lab.Server {
	r.Await(choice.UpTo(dice, time.Second), func() bool { return r.Leader(group...) != nil })
	for _, s := range r.Servers {
		if s.Leads() {
			s.Propose()
		}
	}
	r.Advance(choice.UpTo(dice, choice.Pick(dice, 2*time.Millisecond, 13*time.Millisecond, 13*time.Millisecond, 300*time.Millisecond)))
	return r.Leader(group...)
}

// concurrentCallers is for the race detector.
func concurrentCallers(r *drive.Run) {
	round := plan.Steps(len(r.Servers), "level; callers at a; callers at b; elect b with c; mend; wait 2s")
	setup := []script.Step{script.Cluster{Voters: len(r.Servers)}, script.With{Option: script.Search}}
	drive.PlaySearch(r, script.Of(append(setup, slices.Repeat(round, 4)...)...), drive.Searching{Lab: drive.SearchLog})
}
