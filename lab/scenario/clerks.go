package scenario

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// store is a run on a key/value service. It hides which API the service has:
// a write is an Append, or a Put on the latest version known.
type store struct {
	*run
	clerks    []*clerk
	versions  map[string]uint64
	writes    int
	keys      []string      // that have been used
	lastBegan time.Duration // when the latest operation reached its clerk
	// janitor makes the closing reads.
	janitor  *clerk
	sessions sessionWatch
	// serversOf gives the servers that hold a key, and fillerBeside a key of no
	// interest that they hold too.
	serversOf    func(key string) []*server
	fillerBeside func(key string) string
}

// clerk is a client with the student's clerk in it.
type clerk struct {
	*lab.Client
	store *store
	do    lab.Clerk
	open  *lab.Operation // the latest
	// left is how many operations of a workload it has yet to finish.
	left int
	// breach is a reply to its latest operation that the session contract forbids.
	breach atomic.Pointer[record.Check]
}

// onStore makes a scenario of play, which ends by checking all that its clients saw.
func onStore(play func(*store)) func(*run) {
	return func(r *run) {
		s := newStore(r)
		s.janitor = s.newClerk()
		play(s)
		s.finish()
	}
}

func newStore(r *run) *store {
	s := &store{run: r, versions: map[string]uint64{}, sessions: newSessionWatch()}
	s.serversOf = func(string) []*server { return s.Servers }
	s.fillerBeside = func(string) string { return "filler" }
	return s
}

func (s *store) newClerk() *clerk {
	s.clients++
	return s.namedClerk(fmt.Sprintf("c%d", s.clients))
}

func (s *store) namedClerk(name string) *clerk {
	c := &clerk{Client: s.NewClient(name), store: s}
	if s.impl.Sessions {
		c.OnPacket = c.watchSessions
	}
	s.clerks = append(s.clerks, c)
	return c
}

func (s *store) read(key string) lin.Input {
	if s.impl.Versioned {
		return lin.Input{Kind: lin.GetVersioned, Key: key}
	}
	return lin.Input{Kind: lin.Get, Key: key}
}

// write has a value of its own, so that a read shows whether and how often it ran.
func (s *store) write(key string) lin.Input {
	s.writes++
	value := fmt.Sprintf("%d;", s.writes)
	if s.impl.Versioned {
		return lin.Input{Kind: lin.PutVersioned, Key: key, Value: value, Version: s.versions[key]}
	}
	return lin.Input{Kind: lin.Append, Key: key, Value: value}
}

// overwrite is a write that keeps the store small.
func (s *store) overwrite(key string) lin.Input {
	input := s.write(key)
	if input.Kind == lin.Append {
		input.Kind = lin.Put
	}
	return input
}

// begin starts an operation, and does not wait. Then may be nil.
func (c *clerk) begin(ctx context.Context, input lin.Input, then func()) *lab.Operation {
	s := c.store
	if !slices.Contains(s.keys, input.Key) {
		s.keys = append(s.keys, input.Key)
	}
	op := c.Call(input)
	c.open = op
	c.breach.Store(nil)
	var boot lab.ClerkBoot
	if c.do == nil {
		boot = c.ClerkBoot()
	}
	var output lin.Output
	var breach *record.Check
	delay := s.ownInstant()
	c.Go(func() {
		time.Sleep(delay)
		if c.do == nil { // here, because MakeClerk may call a server
			c.do = s.impl.Clerk(boot)
		}
		output, breach = c.doOrBlame(ctx, input)
	}, func() {
		if breach != nil {
			s.Fail(breach)
		}
		op.Return(output, "")
		if input.Kind == lin.PutVersioned && output.Outcome == lin.OK && output.Refusal == "" {
			output.Version = input.Version + 1
		}
		s.versions[input.Key] = max(s.versions[input.Key], output.Version)
		if then != nil {
			then()
		}
	})
	return op
}

// ownInstant returns how long an operation must wait to begin in an instant in
// which no other does. Real clocks move between two calls, and ids are taken from them.
func (s *store) ownInstant() time.Duration {
	const apart = 7 * time.Microsecond
	s.lastBegan = max(s.Now(), s.lastBegan+apart)
	return s.lastBegan - s.Now()
}

func (c *clerk) start(input lin.Input) *lab.Operation { return c.begin(c.store.Context(), input, nil) }

func (c *clerk) busy() bool { return c.left > 0 || c.open != nil && !c.open.Returned }

// complete runs an operation that group, or the whole cluster, must be able to serve.
func (c *clerk) complete(input lin.Input, group ...*server) {
	op := c.start(input)
	c.store.mustReturn(op, group...)
	c.mustHaveAnswer()
}

// mustHaveAnswer is for an operation that has returned, and had no deadline.
func (c *clerk) mustHaveAnswer() {
	op, input := c.open, c.open.Input
	// A versioned Put that was resent may rightly end in doubt.
	if op.Output.Outcome != lin.OK && input.Kind != lin.PutVersioned {
		if breach := c.breach.Load(); breach != nil {
			c.store.Fail(breach)
		}
		c.store.Fail(lab.Liveness.Broken([]string{c.Name}, "%s gave up on %v, which it must retry until it has an answer", c.Name, input))
	}
}

func (s *store) mustReturn(op *lab.Operation, group ...*server) {
	if len(group) == 0 {
		group = s.serversOf(op.Input.Key)
	}
	watch := s.Watch(group...)
	if !s.Await(patience, func() bool { return op.Returned }) {
		s.Fail(watch.Unanswered(op))
	}
}

// fill writes to a key of no interest until any snapshot threshold has been passed.
func (c *clerk) fill(n int, group ...*server) {
	for range n {
		c.complete(c.store.overwrite("filler"), group...)
	}
}

// workload is random operations by several clerks at once. It is bounded by
// their number, not by time, because a fast service would do endless work.
type workload struct {
	clerks, operations int
	// over is about how long they take, by pausing between operations.
	over time.Duration
	// choose draws an operation. The default is an even mix of reads and writes.
	choose func(dice *rand.Rand, key string) lin.Input
}

func (s *store) startWorkload(w workload) {
	if w.choose == nil {
		w.choose = func(dice *rand.Rand, key string) lin.Input {
			return choice.Pick(dice, s.read, s.read, s.read, s.write, s.write, s.write, s.write, s.overwrite)(key)
		}
	}
	keys := w.clerks/2 + 1
	for range w.clerks {
		var plan []*rand.Rand // one die for each operation
		for range w.operations {
			s.move(func(dice *rand.Rand) { plan = append(plan, dice) })
		}
		c := s.newClerk()
		c.left = len(plan)
		var next func()
		next = func() {
			if c.left == 0 {
				return
			}
			dice := plan[len(plan)-c.left]
			pause := choice.UpTo(dice, 1+2*w.over/time.Duration(w.operations))
			c.Go(func() { time.Sleep(pause) }, func() {
				c.begin(s.Context(), w.choose(dice, fmt.Sprintf("k%d", dice.IntN(keys))), func() { c.left--; next() })
			})
		}
		next()
	}
}

// drain waits for every clerk, so long as each operation takes no more than the
// patience. Meanwhile the log keeps growing: a server may learn that an entry
// was lost only by seeing another at its index.
func (s *store) drain() {
	for _, c := range s.clerks {
		for c.busy() {
			op, key := c.open, ""
			if op != nil {
				key = op.Input.Key
			}
			watch, deadline := s.Watch(s.serversOf(key)...), s.Now()+patience
			for !s.Await(2*heartbeat, func() bool { return !c.busy() || c.open != op }) {
				if s.Now() > deadline {
					s.Fail(watch.Unanswered(op))
				}
				if !s.janitor.busy() {
					s.janitor.start(s.overwrite(s.fillerBeside(key)))
				}
			}
		}
	}
	if s.janitor.busy() {
		s.mustReturn(s.janitor.open)
	}
}

// finish ends all faults, reads every key, and has Porcupine judge the history.
func (s *store) finish() {
	s.step("the faults end, and every key is read")
	s.restore()
	s.drain()
	if s.impl.Versioned { // a Put may end in doubt, but only because its key has moved on
		s.janitor.complete(s.write("last"))
		s.janitor.complete(s.read("last"))
		if s.versions["last"] == 0 {
			s.Fail(lab.Liveness.Broken([]string{s.janitor.Name}, "a Put of a new key, with no rival, left no trace"))
		}
	}
	for _, key := range s.keys {
		s.janitor.complete(s.read(key))
	}
	s.judgeHistory()
}

func (s *store) judgeHistory() {
	if check := s.CheckHistory(); check.Status != record.Pass {
		s.Fail(check)
	} else {
		s.Emit(record.Event{Kind: record.Checked, Check: check})
	}
}

// sides parts the servers of minority, and these clerks, from everyone else.
func (s *store) sides(minority []*server, with ...*clerk) {
	few, many := lab.Names(minority...), lab.Names(s.except(minority...)...)
	for _, c := range s.clerks {
		if slices.Contains(with, c) {
			few = append(few, c.Name)
		} else {
			many = append(many, c.Name)
		}
	}
	s.Partition(few, many)
}

// serves sees group complete an operation, for a new client that reaches no one else.
func (s *store) serves(group []*server) {
	c := s.newClerk()
	if rest := s.except(group...); len(rest) > 0 {
		s.cutOff(c.Client, rest)
	}
	c.complete(s.write("k0"), group...)
}
