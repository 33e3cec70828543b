package kv

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
)

// caller stands in for a clerk, so that it can send any (s, q, command),
// including those that no good clerk would.
type caller struct {
	*drive.Run
	client *lab.Client
	ids    []kvapi.SessionID // every id that it has been given
	// The caller's own sessions: one to look at the store, one to fill the log.
	bank, filler       kvapi.SessionID
	bankSeq, fillerSeq int64
	// serving is the servers that can talk.
	serving  []*lab.Server
	recovery recovery
	// resent says that an earlier attempt at the last request may have run.
	resent bool
}

// attempted makes a scenario of play, with each of its requests followed by a recovery.
func attempted(through recovery, play func(*caller)) func(*drive.Run) {
	return func(r *drive.Run) {
		c := &caller{Run: r, client: r.NewClient("c1"), serving: r.Servers, recovery: undisturbed}
		c.bank, c.filler = c.register(0), c.register(0)
		c.recovery = through
		play(c)
	}
}

// attempt sends one request to one server, and does not wait. The reply has no
// code until one has come.
func (c *caller) attempt(to *lab.Server, request kvapi.Request) (reply *kvapi.Reply, returned *bool) {
	reply, returned = new(kvapi.Reply), new(bool)
	var got kvapi.Reply
	c.client.Go(func() { c.client.Ends[to.Index].Call(kvapi.SubmitRPC, &request, &got) }, func() { *reply, *returned = got, true })
	return reply, returned
}

// submit resends a request to the leader until the state machine has answered.
func (c *caller) submit(request kvapi.Request) kvapi.Reply {
	watch, deadline := c.Watch(c.serving...), c.Now()+drive.Patience
	var last string
	for c.resent = false; c.Now() < deadline; c.resent = true {
		leader := c.Elected(c.serving...)
		reply, returned := c.attempt(leader, request)
		c.Await(drive.Timeout, func() bool { return *returned })
		last = fmt.Sprintf("%s, which led, gave the last attempt %s", leader.Name, cmp.Or(string(reply.Code), "no code"))
		if drive.IsFinal(reply.Code) {
			return *reply
		}
		c.Advance(drive.Heartbeat)
	}
	c.Fail(watch.Stalled(fmt.Sprintf("Submit gave no final answer to %v (%s)", request, last)))
	return kvapi.Reply{}
}

// expect submits a request, and holds the answer to the contract; why is the rule.
func (c *caller) expect(request kvapi.Request, want kvapi.Reply, why string) {
	c.recovery(c, func() { c.check(request, c.submit(request), want, why) })
}

func (c *caller) check(request kvapi.Request, got, want kvapi.Reply, why string) {
	c.Note("%v is answered %s", request, describe(got))
	// An attempt that ends a session may be the second to try.
	if ends := request.Command.Op == kvapi.Expire || request.Command.Op == kvapi.Close; ends && c.resent && got.Code == kvapi.SessionExpired {
		return
	}
	if got.Code != want.Code || got.Code == kvapi.OK && got.Result != want.Result {
		c.Fail(record.SessionContract.Broken(nil, "%v is answered %s, and should be answered %s\n%s", request, describe(got), describe(want), why))
	}
}

func describe(reply kvapi.Reply) string {
	if reply.Code == kvapi.OK && reply.Result != (kvapi.Result{}) {
		return reply.Result.String()
	}
	return string(reply.Code)
}

func (c *caller) register(window int) (id kvapi.SessionID) {
	c.recovery(c, func() { id = c.registerNow(window) })
	return id
}

func (c *caller) registerNow(window int) kvapi.SessionID {
	request := kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: window}
	reply := c.submit(request)
	if reply.Code != kvapi.OK || reply.Session == 0 {
		c.Fail(record.SessionContract.Broken(nil, "%v is answered %s with session %d, and should be answered OK with an id other than 0",
			request, reply.Code, reply.Session))
	}
	for _, id := range c.ids {
		if id == reply.Session {
			c.Fail(record.SessionContract.Broken(nil, "%v hands out %v a second time\n%s", request, id, drive.FreshID))
		}
	}
	c.ids = append(c.ids, reply.Session)
	c.Note("%v is answered %v", request, reply.Session)
	return reply.Session
}

// byBank makes the next request of the caller's own session.
func (c *caller) byBank(command kvapi.Command) kvapi.Request {
	c.bankSeq++
	return at(c.bank, c.bankSeq, command)
}

// balanceIs reads the key that the scripts work on.
func (c *caller) balanceIs(want string) {
	c.expect(c.byBank(kvapi.Command{Op: kvapi.Get, Key: account}), value(want), drive.NoEffect)
}

// recovery makes a request, and then makes the cluster depend on a snapshot for
// it. Every rule of the contract is thus a test of what the snapshot holds.
type recovery func(c *caller, request func())

func undisturbed(_ *caller, request func()) { request() }

func throughRestart(c *caller, request func()) {
	request()
	c.Move(func(*rand.Rand) {
		c.fillPastSnapshot()
		c.RestartAll()
	})
}

// throughInstall has a server miss the request, catch up by snapshot, and lead.
func throughInstall(c *caller, request func()) {
	laggard := choice.Pick(c.Dice, c.Except(c.Elected())...)
	c.serving = c.Except(laggard)
	c.Split(laggard)
	request()
	c.fillPastSnapshot()
	c.serving = c.Servers
	c.Heal()
	c.Advance(2 * drive.Heartbeat)
	if !laggard.Leads() {
		c.TryToElect(drive.CampaignTime, laggard, c.Except(laggard)[0])
	}
	c.Heal()
}

func (c *caller) fillPastSnapshot() {
	const size = drive.MaxRaftState / 4
	for range 6 {
		c.fillerSeq++
		c.submit(at(c.filler, c.fillerSeq, kvapi.Command{Op: kvapi.Put, Key: "filler", Value: fmt.Sprintf("%0*d", size, c.fillerSeq)}))
	}
}

// The words in which scripts are written.

const account = "balance"

func at(s kvapi.SessionID, q int64, command kvapi.Command) kvapi.Request {
	return kvapi.Request{Session: s, Seq: q, Command: command}
}

func about(s kvapi.SessionID, op kvapi.Op) kvapi.Request { return at(s, 0, kvapi.Command{Op: op}) }

func acking(acked int64, request kvapi.Request) kvapi.Request {
	request.Acked = acked
	return request
}

func add(n int64) kvapi.Command { return kvapi.Command{Op: kvapi.Add, Key: account, Amount: n} }
func withdraw(n int64) kvapi.Command {
	return kvapi.Command{Op: kvapi.Withdraw, Key: account, Amount: n}
}
func put(v string) kvapi.Command { return kvapi.Command{Op: kvapi.Put, Key: account, Value: v} }

func value(v string) kvapi.Reply       { return kvapi.Reply{Code: kvapi.OK, Result: kvapi.Result{Value: v}} }
func code(code kvapi.Code) kvapi.Reply { return kvapi.Reply{Code: code} }

func refusal(why kvapi.Refusal) kvapi.Reply {
	return kvapi.Reply{Code: kvapi.OK, Result: kvapi.Result{Refusal: why}}
}
