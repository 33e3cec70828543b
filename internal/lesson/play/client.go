package play

import (
	"context"
	"errors"
	"testing/synctest"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
)

const (
	// firstChosenID keeps the ids that clients choose apart from those of Register.
	firstChosenID = 101
	// idsPerSecond is the size of a generation. There is a new one each second.
	idsPerSecond = 100
)

var errNoAnswer = errors.New("no answer")

// client is a real clerk on a transport that makes one attempt and no more,
// so that it is the script that says when and where to retry.
type client struct {
	*lab.Client
	player *player
	window int
	disk   []byte // what the clerk last saved

	clerk   *kvraft.Clerk    // nil while the client is down
	direct  kvraft.Transport // its transport, without any flaw
	pending []pending

	session    kvapi.SessionID
	operations map[identity]*lab.Operation
	attempts   int
	latest     answer // since its last step
}

type identity struct {
	session kvapi.SessionID
	seq     int64
	command kvapi.Command
}

func identityOf(r kvapi.Request) identity { return identity{r.Session, r.Seq, r.Command} }

// task travels in a context, from a step through the clerk to the transport.
type task struct {
	at     string         // the server to ask
	op     *lab.Operation // the step's entry in the history, if it has one
	origin kvapi.Request  // as the clerk made it, before any flaw changed it
}

type taskKey struct{}

type pending struct {
	op     *lab.Operation
	cancel context.CancelFunc
}

func (pl *player) ensureClient(name string, window int) {
	if pl.clients[name] == nil {
		cl := &client{Client: pl.NewClient(name), player: pl, window: window, operations: map[identity]*lab.Operation{}}
		cl.OnCrash, cl.OnRestart = cl.forget, cl.recover
		pl.clients[name] = cl
		cl.boot()
	}
}

func (cl *client) boot() {
	pl := cl.player
	options := kvraft.ClerkOptions{Window: cl.window, Saved: cl.disk, Save: func(state []byte) error {
		pl.post(func() { cl.disk = state })
		return nil
	}}
	if pl.setup.lastSequence {
		options.ChooseID = func() kvapi.SessionID {
			id := pl.chooseID()
			pl.post(func() {
				cl.session = id
				pl.note(cl.Name, "picks the id %v, and tells nobody", id)
			})
			return id
		}
	}
	attempt := cl.transport(cl.Ends)
	cl.direct = withOrigin(attempt)

	var err error
	cl.clerk, err = kvraft.NewClerk(withOrigin(pl.design.Transport(attempt)), options)
	pl.require(err == nil, "%s cannot start: %v", cl.Name, err)
}

// chooseID runs in a clerk's goroutine, but steps begin one at a time.
func (pl *player) chooseID() kvapi.SessionID {
	id := max(firstChosenID, pl.lastChosenID.Load()+1)
	if pl.setup.generations {
		id = max(id, firstChosenID+idsPerSecond*int64(pl.Now().Seconds()))
	}
	pl.lastChosenID.Store(id)
	return kvapi.SessionID(id)
}

func (cl *client) forget() {
	cl.giveUpAll()
	cl.clerk, cl.latest = nil, answer{}
}

func (cl *client) recover() {
	cl.boot()
	for _, request := range cl.clerk.Unfinished() {
		cl.player.note(cl.Name, "finds %v on its disk", request)
	}
}

// run starts work, which may outlast the step if its answer is held up. What
// it returns is dropped, for the transport has reported every answer.
func (cl *client) run(e task, work func(context.Context) error) {
	pl := cl.player
	e.at = pl.addressee(e.at)
	ctx, cancel := context.WithCancel(context.WithValue(pl.Context(), taskKey{}, e))
	cl.pending = append(cl.pending, pending{e.op, cancel})
	cl.latest = answer{}
	cl.Go(func() { _ = work(ctx) }, cancel)

	synctest.Wait() // so that the record tells of an attempt before its message
	pl.readMail()
	pl.settle()
}

// giveUp stops the clerk's waiting for op. Its attempts travel on.
func (cl *client) giveUp(op *lab.Operation) {
	for _, p := range cl.pending {
		if p.op == op {
			p.cancel()
			cl.player.Settle()
		}
	}
}

// giveUpAll goes from the newest, so that none gets a turn that an older one frees.
func (cl *client) giveUpAll() {
	for i := len(cl.pending) - 1; i >= 0; i-- {
		cl.pending[i].cancel()
		cl.player.Settle()
	}
	cl.pending = nil
	cl.player.readMail()
}

func withOrigin(send kvraft.Transport) kvraft.Transport {
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		e, _ := ctx.Value(taskKey{}).(task)
		e.origin = request
		return send(context.WithValue(ctx, taskKey{}, e), request)
	}
}

// transport reports an answer even if it comes after the clerk has given up.
func (cl *client) transport(ends []*labrpc.ClientEnd) kvraft.Transport {
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		e, _ := ctx.Value(taskKey{}).(task)
		a := &attempt{task: e, request: request}
		cl.player.post(func() { cl.sent(a) })

		done := make(chan struct{})
		go func() {
			defer close(done)
			if !ends[cl.player.Server(e.at).Index].Call(kvapi.SubmitRPC, &request, &a.reply) {
				a.err = errNoAnswer
			}
			cl.player.post(func() { cl.answered(a) })
		}()
		select {
		case <-done:
			return a.reply, a.err
		case <-ctx.Done():
			return kvapi.Reply{}, ctx.Err()
		}
	}
}

type attempt struct {
	task
	number  int
	request kvapi.Request
	reply   kvapi.Reply
	err     error
}

// sent ties an attempt to its operation. That need not be the step's own: a
// clerk first registers, or finishes an earlier request.
func (cl *client) sent(a *attempt) {
	cl.attempts++
	a.number = cl.attempts
	cl.player.note(cl.Name, "sends %v to %s", a.request, a.at)

	id := identityOf(a.origin)
	switch op := a.request.Command.Op; {
	case op == kvapi.Read:
	case !op.IsBusiness():
		a.op = nil
	case cl.operations[id] != nil:
		a.op = cl.operations[id]
	default:
		cl.operations[id] = a.op
	}
}

func (cl *client) answered(a *attempt) {
	if a.err != nil {
		cl.player.note(cl.Name, "hears nothing from %s", a.at)
		learn(a.op, adapt.Output(kvapi.Result{}, a.err), a.err.Error())
		return
	}
	cl.latest = answerTo(a.request.Command.Op, a.reply)
	if a.number == cl.attempts {
		cl.player.note(cl.Name, "gets %v from %s", cl.latest, a.at)
	} else {
		cl.player.note(cl.Name, "gets %v from %s, on the earlier attempt %v", cl.latest, a.at, a.request)
	}

	if a.reply.Session != 0 {
		cl.session = a.reply.Session
	}
	if a.reply.Code == kvapi.OK {
		learn(a.op, adapt.Output(a.reply.Result, nil), "")
	} else {
		learn(a.op, adapt.Output(kvapi.Result{}, a.reply.Code), a.reply.Code.Error())
	}
}

func (cl *client) neverSent(op *lab.Operation, output linearizability.Output, why error) {
	if code, ok := errors.AsType[kvapi.Code](why); ok {
		cl.latest = answer{keyword: string(code)}
	}
	cl.player.note(cl.Name, "gives up %v: %v", op.Input, why)
	learn(op, output, why.Error())
}

// learn enters in the history what a client has found out, unless it knows better.
func learn(op *lab.Operation, output linearizability.Output, remark string) {
	if op != nil && op.Output.Outcome != linearizability.OK {
		op.Return(output, remark)
	}
}

// answer is a value, or else a keyword such as OK or the name of an error.
// The zero answer is none at all.
type answer struct {
	keyword string
	value   *string
}

func answerTo(op kvapi.Op, reply kvapi.Reply) answer {
	switch {
	case reply.Code != kvapi.OK:
		return answer{keyword: string(reply.Code)}
	case reply.Result.Refusal != "":
		return answer{keyword: string(reply.Result.Refusal)}
	case op == kvapi.Register:
		return answer{keyword: reply.Session.String()}
	case reply.Result.Value != "" || op == kvapi.Get || op == kvapi.Read:
		return answer{value: &reply.Result.Value}
	default:
		return answer{keyword: string(kvapi.OK)}
	}
}

func (a answer) String() string {
	switch {
	case a.value != nil:
		return kvapi.Result{Value: *a.value}.String()
	case a.keyword != "":
		return a.keyword
	default:
		return "nothing"
	}
}
