package kv

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

func sessionScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "balance-110-115", About: "a lost reply and a new leader do not double a deposit", Play: attempted(undisturbed, balance110115)},
		{Name: "append-lost-response", About: "an Append whose reply is lost appends once", Basic: true, Play: attempted(undisturbed, appendLostResponse)},
		{Name: "table", About: "each row of the session table gets its answer", Play: attempted(undisturbed, sessionTable)},
		{Name: "saved-results", About: "a retry gets the first result, even if that was a refusal", Play: attempted(undisturbed, savedResults)},
		afterRestart("each answer of the table", wholeContract),
		afterInstall("each answer of the table", wholeContract),
		{Name: "cancelled-call", About: "a clerk that gives up says that the outcome is unknown, and can go on", Play: drive.OnStore(cancelledCall)},
		{
			Name: "random", About: "balances are linearizable under any mix of faults", MaxRaftState: drive.MaxRaftState,
			Runs: 2, Beyond: true, Servers: drive.AnySize, Play: drive.OnStore(randomStore(banking)),
		},
		scenario.Search(drive.SearchStore, &plan.Sessions, 8, 3),
	}
}

func expiryScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "expire", About: "an expired session is deleted completely, and never comes back", Basic: true, Play: attempted(undisturbed, expiry)},
		afterRestart("the end of a session", expiry),
		afterInstall("the end of a session", expiry),
	}
}

func windowScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "table", About: "requests in a window run in any order, once each", Basic: true, Play: attempted(undisturbed, windowTable)},
		afterRestart("a window", windowTable),
		afterInstall("a window", windowTable),
	}
}

func afterRestart(what string, play func(*caller)) scenario.Scenario {
	return scenario.Scenario{Name: "recovery", About: what + " survives a snapshot and a restart", MaxRaftState: drive.MaxRaftState, Play: attempted(throughRestart, play)}
}

func afterInstall(what string, play func(*caller)) scenario.Scenario {
	return scenario.Scenario{Name: "install", About: what + " reaches a server that catches up by snapshot", MaxRaftState: drive.MaxRaftState, Play: attempted(throughInstall, play)}
}

func wholeContract(c *caller) {
	sessionTable(c)
	savedResults(c)
}

// runUnanswered has a request committed and applied, and loses the reply.
func (c *caller) runUnanswered(request kvapi.Request) {
	leader, _ := c.Settled()
	c.Play(fault.Intercept{Fate: labrpc.Drop, Count: 1, Selector: drive.Selector([]drive.Filter{drive.Replies, drive.ToClient(c.client)})})
	_, returned := c.attempt(leader, request)
	c.Must(c.Servers, "Submit did not return", func() bool { return *returned })
	c.Note("%v is sent to %s, and the reply is lost", request, leader.Name)
}

func balance110115(c *caller) {
	c.expect(c.byBank(put("100")), value(""), drive.RunsOnce)
	s := c.register(0)
	c.runUnanswered(at(s, 1, add(10)))

	c.Step("the leader changes")
	old := c.Elected()
	c.Split(old)
	c.Elected(c.Except(old)...)
	c.Heal()

	c.expect(at(s, 1, add(10)), value("110"), drive.SavedResult)
	c.expect(at(s, 2, add(5)), value("115"), drive.RunsOnce)
	c.expect(at(s, 1, add(10)), code(kvapi.ResultForgotten), "an attempt below the last completed number gets neither its own result nor the newer one")
	c.balanceIs("115")
}

func appendLostResponse(c *caller) {
	request := at(c.register(0), 1, kvapi.Command{Op: kvapi.Append, Key: account, Value: "A"})
	c.runUnanswered(request)
	c.expect(request, value(""), drive.SavedResult)
	c.balanceIs("A")
}

func sessionTable(c *caller) {
	c.expect(c.byBank(put("100")), value(""), drive.RunsOnce)
	s, other := c.register(0), c.register(0)
	const unknown = kvapi.SessionID(1 << 40)

	c.expect(at(unknown, 1, add(1)), code(kvapi.SessionExpired), "a session that is not live is refused, and never registered implicitly")
	c.expect(at(s, 0, add(1)), code(kvapi.Malformed), "sequence numbers start at 1")
	c.expect(at(s, 1, kvapi.Command{Op: "no-such-operation"}), code(kvapi.Malformed), "a request that fails Validate is refused")
	c.expect(at(s, 2, add(5)), code(kvapi.SequenceGap), "request 2 cannot run before request 1")
	c.expect(at(s, 1, add(10)), value("110"), drive.RunsOnce)
	c.expect(at(s, 1, add(10)), value("110"), drive.SavedResult)
	c.expect(at(s, 1, add(11)), code(kvapi.IdentityConflict), "the whole command is saved, and another under the same number is refused")
	c.expect(at(other, 1, add(10)), value("120"), "each session numbers its own requests")
	c.expect(at(s, 3, add(1)), code(kvapi.SequenceGap), "request 3 cannot run before request 2")
	c.expect(at(s, 2, add(5)), value("125"), "SequenceGap is about one attempt only: the request runs when its turn has come")
	c.expect(at(s, 1, add(10)), code(kvapi.ResultForgotten), "only the last result is kept, and it must not be given as the answer to an older request")
	c.balanceIs("125")
	c.register(0)
}

func savedResults(c *caller) {
	c.expect(c.byBank(put("100")), value(""), drive.RunsOnce)
	s := c.register(0)
	get := kvapi.Command{Op: kvapi.Get, Key: account}

	c.expect(at(s, 1, withdraw(10)), value("90"), drive.RunsOnce)
	c.expect(c.byBank(withdraw(15)), value("75"), drive.RunsOnce)
	c.expect(at(s, 1, withdraw(10)), value("90"), drive.SavedResult)

	c.expect(at(s, 2, withdraw(80)), refusal(kvapi.InsufficientFunds), "a balance does not go below 0")
	c.expect(c.byBank(add(25)), value("100"), drive.RunsOnce)
	c.expect(at(s, 2, withdraw(80)), refusal(kvapi.InsufficientFunds), "a refusal is a result, and is saved like any other")

	c.expect(at(s, 3, add(math.MaxInt64)), refusal(kvapi.Overflow), "a balance must fit in an int64")
	c.expect(at(s, 4, get), value("100"), drive.NoEffect)
	c.expect(c.byBank(put("many")), value(""), drive.RunsOnce)
	c.expect(at(s, 4, get), value("100"), drive.SavedResult)
	c.expect(at(s, 5, add(1)), refusal(kvapi.NotANumber), "a value that is not a number is not a balance")
	c.balanceIs("many")
}

func cancelledCall(s *drive.Store) {
	c := s.NewClerk()
	for _, lost := range []drive.Filter{drive.ToClient(c.Client), drive.FromClient(c.Client)} {
		s.Rounds(1, "a call is cancelled while its attempts or their replies are being lost", func(*rand.Rand) bool {
			c.Complete(lin.Input{Kind: lin.Add, Key: account, Amount: 100})
			stop := s.Intercept(labrpc.Drop, lost)
			ctx, cancel := context.WithTimeout(s.Context(), 2*drive.Heartbeat)
			defer cancel()
			op := c.Launch(ctx, lin.Input{Kind: lin.Add, Key: account, Amount: 10}, nil)
			s.Must(s.Servers, "Do did not return when its context was done", func() bool { return op.Returned })
			fired := stop() > 0
			if op.Output.Outcome != lin.Unknown {
				s.Fail(record.SessionContract.Broken([]string{c.Name}, "%s sent %v and got no reply, yet reports the outcome %q\n"+
					"once an attempt has left, the error of Do must wrap ErrOutcomeUnknown", c.Name, op.Input, op.Output.Outcome))
			}
			c.Complete(lin.Input{Kind: lin.Add, Key: account, Amount: 1})
			return fired
		})
	}
}

func banking(dice *rand.Rand, key string) lin.Input {
	input := lin.Input{Kind: choice.Pick(dice, lin.Add, lin.Add, lin.Withdraw, lin.Get), Key: key}
	if input.Kind != lin.Get {
		input.Amount = 1 + dice.Int64N(1000)
	}
	return input
}

func expiry(c *caller) {
	const gone = "an expired session is refused, whatever the request: its outcome is unknown"
	s, kept := c.register(0), c.register(0)
	c.expect(at(s, 1, add(10)), value("10"), drive.RunsOnce)
	c.expect(at(kept, 1, add(5)), value("15"), drive.RunsOnce)
	c.expect(about(s, kvapi.KeepAlive), value(""), "a live session may be kept alive")

	stale := about(s, kvapi.Expire)
	stale.IdleSince = 1
	c.expect(stale, code(kvapi.SessionActive), "an Expire that has not seen the session's latest use does nothing")
	c.expect(at(s, 1, add(10)), value("10"), "a keep-alive uses no sequence number, and changes no saved result")

	c.expect(about(s, kvapi.Expire), value(""), "an Expire with no IdleSince deletes the session")
	c.expect(at(s, 1, add(10)), code(kvapi.SessionExpired), gone)
	c.expect(at(s, 2, add(10)), code(kvapi.SessionExpired), gone)
	c.expect(about(s, kvapi.KeepAlive), code(kvapi.SessionExpired), "a keep-alive does not bring a session back")
	c.expect(at(kept, 1, add(5)), value("15"), "other sessions are untouched")

	last := c.register(0)
	c.expect(about(last, kvapi.Close), value(""), "a client may close its session")
	c.expect(at(last, 1, add(1)), code(kvapi.SessionExpired), gone)
	c.register(0) // with an id that is not the closed one's
	c.balanceIs("15")
}

func windowTable(c *caller) {
	s := c.register(3)
	c.expect(at(s, 2, add(20)), value("20"), "request 2 may run before request 1")
	c.expect(at(s, 1, add(1)), value("21"), "that 2 has run says nothing about 1")
	c.expect(at(s, 2, add(20)), value("20"), drive.SavedResult)
	c.expect(at(s, 1, add(1)), value("21"), drive.SavedResult)
	c.expect(at(s, 2, add(21)), code(kvapi.IdentityConflict), "another command under a saved number is refused")
	c.expect(at(s, 4, add(4000)), code(kvapi.SequenceGap), "a request more than the window above the watermark is refused")

	c.expect(acking(1, at(s, 4, add(4000))), value("4021"), "a request first raises the watermark to what it acknowledges")
	c.expect(at(s, 1, add(1)), code(kvapi.ResultForgotten), "at or below the watermark the result is gone, and the request does not run again")
	c.expect(at(s, 2, add(20)), value("20"), "results above the watermark are kept")
	c.expect(at(s, 3, add(300)), value("4321"), drive.RunsOnce)
	c.expect(acking(4, at(s, 7, add(0))), value("4321"), "the window moves with the watermark")
	c.expect(acking(2, at(s, 3, add(300))), code(kvapi.ResultForgotten), "an old attempt does not lower the watermark")
	c.balanceIs("4321")
}
