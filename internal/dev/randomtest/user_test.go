package randomtest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

var (
	textKeys    = []string{"t1", "t2"}
	balanceKeys = []string{"b1", "b2"}
)

// user is a client in a random run. It gives up on slow requests, resumes them,
// asks after them, falls idle and restarts, as its dice say.
type user struct {
	*lab.Client
	test      *randomRun
	clerk     *kvraft.Clerk
	life      context.Context
	die       context.CancelFunc
	working   int
	recovered bool // it has completed an operation since the faults ended
	written   int
	number    kvapi.SessionID // from 1

	mu   sync.Mutex
	disk []byte
	sent []sentRequest
}

// sentRequest ties an identity to its operation in the history.
type sentRequest struct {
	kvapi.Request
	op *lab.Operation
}

type operationKey struct{}

func newUser(s *randomRun, number int) *user {
	u := &user{Client: s.NewClient(fmt.Sprint("c", number+1)), test: s, number: kvapi.SessionID(number + 1)}
	u.OnCrash, u.OnRestart = u.crashed, u.boot
	u.boot()
	return u
}

func (u *user) boot() {
	s := u.test
	options := kvraft.ClerkOptions{
		Window: s.window, SessionlessReads: s.server.Raft.ReadIndex || s.server.Raft.Lease > 0, Saved: u.disk,
		Save: func(state []byte) error {
			u.mu.Lock()
			defer u.mu.Unlock()
			u.disk = state
			return nil
		},
	}
	if s.lastSequence {
		options.ChooseID = func() kvapi.SessionID { return users*kvapi.SessionID(s.Now()) + u.number }
	}
	retrying := kvraft.Retrying(u.ClerkBoot().Shuffled)
	clerk, err := kvraft.NewClerk(func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
		u.remember(ctx, request)
		return retrying(ctx, request)
	}, options)
	if err != nil {
		s.Fail(record.SessionContract.Broken(nil, "%s cannot start: %v", u.Name, err))
	}
	u.clerk = clerk
	u.life, u.die = context.WithCancel(s.Context())
	for u.working = 0; u.working < max(1, s.window); u.working++ {
		u.rest()
	}
}

// crashed ends the old clerk after its ends have been silenced, and lets its disk settle.
func (u *user) crashed() {
	u.die()
	u.test.Settle()
}

func (u *user) remember(ctx context.Context, request kvapi.Request) {
	op, _ := ctx.Value(operationKey{}).(*lab.Operation)
	if op != nil && request.Command.Op.IsBusiness() && u.operationOf(request) == nil {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.sent = append(u.sent, sentRequest{request, op})
	}
}

func (u *user) operationOf(request kvapi.Request) *lab.Operation {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, sent := range u.sent {
		if sent.Session == request.Session && sent.Seq == request.Seq {
			return sent.op
		}
	}
	return nil
}

// rest pauses, now and then for longer than the idle limit, and then acts again.
func (u *user) rest() {
	s := u.test
	pause := s.upTo(100 * time.Millisecond)
	if s.dice.IntN(25) == 0 {
		pause = s.upTo(3 * time.Second)
	}
	u.Go(func() { time.Sleep(pause) }, u.act)
}

func (u *user) act() {
	s := u.test
	if s.closing {
		u.working--
		return
	}
	patience := s.upTo(4 * time.Second)
	switch unfinished, move := u.clerk.Unfinished(), s.dice.IntN(40); {
	case len(unfinished) > 0 && move < 20 && u.operationOf(unfinished[0]) != nil:
		u.resume(unfinished[0], patience)
	case move < 4 && len(u.sent) > 0 && !s.historyOnly:
		u.askAfter(u.sent[max(0, len(u.sent)-1-s.dice.IntN(3))], patience)
	case move == 38:
		u.run(nil, patience, u.clerk.KeepAlive, func(error) { u.rest() })
	case move == 39 && s.server.IdleLimit > 0:
		u.run(nil, patience, u.clerk.Close, func(error) { u.rest() })
	default:
		u.do(u.command(), patience, func(error) { u.rest() })
	}
}

func (u *user) command() kvapi.Command {
	dice := u.test.dice
	u.written++
	text := kvapi.Command{Key: choice.Pick(dice, textKeys...), Value: fmt.Sprintf("%s.%d;", u.Name, u.written)}
	balance := kvapi.Command{Key: choice.Pick(dice, balanceKeys...), Amount: 1 + dice.Int64N(1000)}
	op := choice.Pick(dice, kvapi.Get, kvapi.Get, kvapi.Put, kvapi.Append, kvapi.Append, kvapi.Add, kvapi.Withdraw)
	if u.test.server.Raft.Lease > 0 && u.number == users {
		op = kvapi.Get // a write would fail at a deposed leader, and send this user away from it
	}
	switch op {
	case kvapi.Put, kvapi.Append:
		text.Op = op
		return text
	case kvapi.Add, kvapi.Withdraw:
		balance.Op = op
		return balance
	default:
		return kvapi.Command{Op: op, Key: choice.Pick(dice, text.Key, balance.Key)}
	}
}

func (u *user) run(op *lab.Operation, patience time.Duration, work func(context.Context) error, then func(error)) {
	ctx, cancel := context.WithTimeout(context.WithValue(u.life, operationKey{}, op), patience)
	var err error
	u.Go(func() {
		defer cancel()
		err = work(ctx)
	}, func() { then(err) })
}

func (u *user) do(command kvapi.Command, patience time.Duration, then func(error)) {
	op, clerk := u.Call(reference.Input(command)), u.clerk
	var result kvapi.Result
	u.run(op, patience, func(ctx context.Context) (err error) {
		result, err = clerk.Do(ctx, command)
		return err
	}, func(err error) {
		u.learn(op, result, err)
		u.count(err)
		then(err)
	})
}

func (u *user) resume(request kvapi.Request, patience time.Duration) {
	clerk, op := u.clerk, u.operationOf(request)
	var result kvapi.Result
	u.run(nil, patience, func(ctx context.Context) (err error) {
		result, err = clerk.Resume(ctx, request)
		return err
	}, func(err error) {
		if err == nil {
			u.test.tally.Resumed++
		}
		// Under last-sequence a repeated Get reads afresh, so it has no one result.
		if !u.test.lastSequence || op.Output.Outcome != linearizability.OK {
			u.learn(op, result, err)
		}
		u.rest()
	})
}

// askAfter puts a result that a Status returns into the history, for Porcupine
// to judge, and holds "not so far" to what was known before the query.
func (u *user) askAfter(sent sentRequest, patience time.Duration) {
	clerk, knownToHaveRun := u.clerk, sent.op.Output.Outcome == linearizability.OK
	var result kvapi.Result
	u.run(nil, patience, func(ctx context.Context) (err error) {
		result, err = clerk.Status(ctx, sent.Session, sent.Seq)
		return err
	}, func(err error) {
		switch {
		case err == nil:
			u.test.tally.Queried++
			u.learn(sent.op, result, nil)
		case knownToHaveRun && errors.Is(err, kvapi.NotSoFar):
			u.test.Fail(record.SessionContract.Broken([]string{u.Name}, "%v had run, and a later Status says %v", sent.Request, err))
		}
		u.rest()
	})
}

// learn also holds every later answer to a request to the first.
func (u *user) learn(op *lab.Operation, result kvapi.Result, err error) {
	switch output := adapt.Output(result, err); {
	case op.Output.Outcome != linearizability.OK:
		op.Return(output, "")
	case err == nil && output != op.Output && !u.test.historyOnly:
		u.test.Fail(record.SessionContract.Broken([]string{u.Name}, "%v returned %v, and later %v", op.Input, op.Output, output))
	}
}

func (u *user) count(err error) {
	s := u.test
	switch {
	case err == nil && s.calm:
		s.tally.Completed++
		u.recovered = true
	case err == nil:
		s.tally.Completed++
		s.tally.UnderFaults++
	case errors.Is(err, kvapi.SessionExpired):
		s.tally.Expired++
	case errors.Is(err, context.DeadlineExceeded), s.lastSequence && errors.Is(err, kvapi.ResultForgotten):
		s.tally.Unknown++
	default:
		s.Fail(record.SessionContract.Broken([]string{u.Name}, "a correct clerk got %v", err))
	}
}
