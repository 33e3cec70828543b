package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing/synctest"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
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

	// With groups it has a clerk for each shard. The embedded one is that of the
	// key which it last named.
	clerks []*shardClerk
	*shardClerk
	direct  kvraft.Transport // their transport, without any flaw
	pending []pending

	operations map[identity]*lab.Operation
	attempts   int
	latest     answer // since its last step
}

type shardClerk struct {
	shard   int
	disk    []byte        // what the clerk last saved
	clerk   *kvraft.Clerk // nil while the client is down
	session kvapi.SessionID
	unsent  *kvapi.Command // the latest command, if the clerk gave it up before it was sent
}

type identity struct {
	session kvapi.SessionID
	seq     int64
	command kvapi.Command
}

func identityOf(r kvapi.Request) identity { return identity{r.Session, r.Seq, r.Command} }

// task travels in a context, from a step through the clerk to the transport.
type task struct {
	at     string // the server to ask
	by     *shardClerk
	op     *lab.Operation // the step's entry in the history, if it has one
	origin kvapi.Request  // as the clerk made it, before any flaw changed it
}

type taskKey struct{}

type pending struct {
	op     *lab.Operation
	cancel context.CancelFunc
}

func (pl *player) ensureClient(declared script.Client) {
	if name := declared.Name; pl.clients[name] == nil {
		cl := &client{Client: pl.NewClient(name), player: pl, window: declared.Window, operations: map[identity]*lab.Operation{}}
		cl.OnCrash, cl.OnRestart = cl.forget, cl.recover
		for shard := range shardapi.NShards {
			if shard == 0 || pl.Script.Groups.Count > 0 {
				cl.clerks = append(cl.clerks, &shardClerk{shard: shard})
			}
		}
		cl.shardClerk, pl.clients[name] = cl.clerks[0], cl
		cl.boot()
	}
}

// turnTo makes the clerk of a key's shard the one that the client's steps are about.
func (cl *client) turnTo(key string) { cl.shardClerk = cl.clerks[shardapi.ShardOf(key)%len(cl.clerks)] }

// addressee is [drive.Driver.Named], where "" stands for the group that the latest
// configuration gives the shard to.
func (cl *client) addressee(name string) string {
	pl := cl.player
	if pl.Script.Groups.Count == 0 {
		return pl.Named(name).Name
	}
	gid := pl.config.Shards[cl.shard]
	pl.Require(name != "" || gid != 0, `shard %d has no group yet: let one join first, as in "join g1"`, cl.shard)
	name = pl.Named(cmp.Or(name, reference.GroupName(gid))).Name
	pl.Require(pl.server(name).gid != 0, "%s is of the controller, which holds no keys", name)
	return name
}

func (cl *client) boot() {
	ends := map[string]*labrpc.ClientEnd{}
	for _, s := range cl.player.servers {
		ends[s.Name] = cl.Dial(s.Name)
	}
	attempt := cl.transport(ends)
	cl.direct = withOrigin(attempt)
	for _, c := range cl.clerks {
		cl.bootClerk(c, attempt)
	}
}

func (cl *client) bootClerk(c *shardClerk, attempt kvraft.Transport) {
	pl := cl.player
	options := kvraft.ClerkOptions{Window: cl.window, Saved: c.disk, Save: func(state []byte) error {
		pl.post(func() { c.disk = state })
		return nil
	}}
	if pl.Script.ChoosesIDs() {
		options.ChooseID = func() kvapi.SessionID {
			id := pl.chooseID()
			pl.post(func() {
				c.session = id
				pl.note(cl.Name, "picks the id %v, and tells nobody", id)
			})
			return id
		}
	}
	var err error
	c.clerk, err = kvraft.NewClerk(withOrigin(pl.design.Transport(attempt)), options)
	pl.Require(err == nil, "%s cannot start: %v", cl.Name, err)
}

// chooseID runs in a clerk's goroutine, but steps begin one at a time.
func (pl *player) chooseID() kvapi.SessionID {
	id := max(firstChosenID, pl.lastChosenID.Load()+1)
	if pl.Script.Has(script.Generations) {
		id = max(id, firstChosenID+idsPerSecond*int64(pl.Now().Seconds()))
	}
	pl.lastChosenID.Store(id)
	return kvapi.SessionID(id)
}

func (cl *client) forget() {
	cl.giveUpAll()
	cl.latest = answer{}
	for _, c := range cl.clerks {
		c.clerk, c.unsent = nil, nil
	}
}

func (cl *client) recover() {
	cl.boot()
	for _, c := range cl.clerks {
		for _, request := range c.clerk.Unfinished() {
			cl.player.note(cl.Name, "finds %v on its disk", request)
		}
	}
}

// run starts work, which may outlast the step if its answer is held up. What
// it returns is dropped, for the transport has reported every answer.
func (cl *client) run(e task, work func(context.Context) error) {
	pl := cl.player
	e.at, e.by = cl.addressee(e.at), cl.shardClerk
	ctx, cancel := context.WithCancel(context.WithValue(pl.Context(), taskKey{}, e))
	cl.pending = append(cl.pending, pending{e.op, cancel})
	cl.latest = answer{}
	cl.Go(func() { _ = work(ctx) }, cancel)

	synctest.Wait() // so that the record tells of an attempt before its message
	pl.readMail()
	pl.Finish()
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
func (cl *client) transport(ends map[string]*labrpc.ClientEnd) kvraft.Transport {
	return func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		e, _ := ctx.Value(taskKey{}).(task)
		a := &attempt{task: e, request: request}
		cl.player.post(func() { cl.sent(a) })

		done := make(chan struct{})
		go func() {
			defer close(done)
			if !cl.deliver(ends[e.at], a) {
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

// deliver makes the call, and reports whether a reply came.
func (cl *client) deliver(end *labrpc.ClientEnd, a *attempt) bool {
	if a.request.Command.Op == kvapi.Register && cl.player.Script.Groups.Count > 0 {
		return end.Call(shardkv.RegisterRPC, &group.Registration{Shard: a.by.shard, Window: a.request.Window}, &a.reply)
	}
	return end.Call(kvapi.SubmitRPC, &a.request, &a.reply)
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
	cl.tell("waits", "sends %v to %s", a.request, a.at)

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

// tell records what the client does or sees, with a few words for a picture.
func (cl *client) tell(gist, format string, args ...any) {
	cl.player.Emit(record.Event{Kind: record.Note, Node: cl.Name, Text: fmt.Sprintf(format, args...), Gist: gist})
}

func (cl *client) answered(a *attempt) {
	if a.err != nil {
		cl.tell("hears nothing", "hears nothing from %s", a.at)
		learn(a.op, adapt.Output(kvapi.Result{}, a.err), a.err.Error())
		return
	}
	cl.latest = answerTo(a.request.Command.Op, a.reply)
	if gets := fmt.Sprint("gets ", cl.latest); a.number == cl.attempts {
		cl.tell(gets, "%s from %s", gets, a.at)
	} else {
		cl.tell(gets, "%s from %s, on the earlier attempt %v", gets, a.at, a.request)
	}

	if a.reply.Session != 0 {
		a.by.session = a.reply.Session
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
