package drive

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// Store is a run on a key/value service. It hides which API the service has:
// a write is an Append, or a Put on the latest version known.
type Store struct {
	*Run
	Clerks    []*Clerk
	Versions  map[string]uint64
	writes    int
	keys      []string      // that have been used
	lastBegan time.Duration // when the latest operation reached its clerk
	// Janitor makes the closing reads.
	Janitor  *Clerk
	sessions sessionWatch
	// ServersOf gives the servers that hold a key, and fillerBeside a key of no
	// interest that they hold too.
	ServersOf    func(key string) []*lab.Server
	FillerBeside func(key string) string
}

// Clerk is a client with the student's clerk in it.
type Clerk struct {
	*lab.Client
	Store *Store
	Do    lab.Clerk
	Open  *lab.Operation // the latest
	// left is how many operations of a workload it has yet to finish.
	left int
	// breach is a reply to its latest operation that the session contract forbids.
	breach atomic.Pointer[record.Check]
}

// OnStore makes a scenario of play, which ends by checking all that its clients saw.
func OnStore(play func(*Store)) func(*Run) {
	return func(r *Run) {
		s := newStore(r)
		s.Janitor = s.NewClerk()
		play(s)
		s.finish()
	}
}

func newStore(r *Run) *Store {
	s := &Store{Run: r, Versions: map[string]uint64{}, sessions: newSessionWatch()}
	s.ServersOf = func(string) []*lab.Server { return s.Servers }
	s.FillerBeside = func(string) string { return "filler" }
	return s
}

// NewClerk adds a client, whose name is its number.
func (s *Store) NewClerk() *Clerk {
	s.Clients++
	return s.namedClerk(fmt.Sprintf("c%d", s.Clients))
}

func (s *Store) namedClerk(name string) *Clerk {
	c := &Clerk{Client: s.NewClient(name), Store: s}
	if s.Impl.Sessions {
		c.OnPacket = c.watchSessions
	}
	s.Clerks = append(s.Clerks, c)
	return c
}

func (s *Store) Read(key string) lin.Input {
	if s.Impl.Versioned {
		return lin.Input{Kind: lin.GetVersioned, Key: key}
	}
	return lin.Input{Kind: lin.Get, Key: key}
}

// Write has a value of its own, so that a read shows whether and how often it ran.
func (s *Store) Write(key string) lin.Input {
	s.writes++
	value := fmt.Sprintf("%d;", s.writes)
	if s.Impl.Versioned {
		return lin.Input{Kind: lin.PutVersioned, Key: key, Value: value, Version: s.Versions[key]}
	}
	return lin.Input{Kind: lin.Append, Key: key, Value: value}
}

// Overwrite is a write that keeps the store small.
func (s *Store) Overwrite(key string) lin.Input {
	input := s.Write(key)
	if input.Kind == lin.Append {
		input.Kind = lin.Put
	}
	return input
}

// Launch starts an operation, and does not wait. Then may be nil.
func (c *Clerk) Launch(ctx context.Context, input lin.Input, then func()) *lab.Operation {
	s := c.Store
	if !slices.Contains(s.keys, input.Key) {
		s.keys = append(s.keys, input.Key)
	}
	op := c.Call(input)
	c.Open = op
	c.breach.Store(nil)
	var boot lab.ClerkBoot
	if c.Do == nil {
		boot = c.ClerkBoot()
	}
	var output lin.Output
	var breach *record.Check
	delay := s.ownInstant()
	c.Go(func() {
		time.Sleep(delay)
		if c.Do == nil { // here, because MakeClerk may call a server
			c.Do = s.Impl.Clerk(boot)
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
		s.Versions[input.Key] = max(s.Versions[input.Key], output.Version)
		if then != nil {
			then()
		}
	})
	return op
}

// ownInstant returns how long an operation must wait to begin in an instant in
// which no other does. Real clocks move between two calls, and ids are taken from them.
func (s *Store) ownInstant() time.Duration {
	const apart = 7 * time.Microsecond
	s.lastBegan = max(s.Now(), s.lastBegan+apart)
	return s.lastBegan - s.Now()
}

// Start is [Clerk.Launch] with no deadline.
func (c *Clerk) Start(input lin.Input) *lab.Operation { return c.Launch(c.Store.Context(), input, nil) }

// Busy reports whether the clerk has an operation under way, or more of a workload to do.
func (c *Clerk) Busy() bool { return c.left > 0 || c.Open != nil && !c.Open.Returned }

// Complete runs an operation that group, or the whole cluster, must be able to serve.
func (c *Clerk) Complete(input lin.Input, group ...*lab.Server) {
	op := c.Start(input)
	c.Store.MustReturn(op, group...)
	c.mustHaveAnswer()
}

// mustHaveAnswer is for an operation that has returned, and had no deadline.
func (c *Clerk) mustHaveAnswer() {
	op, input := c.Open, c.Open.Input
	// A versioned Put that was resent may rightly end in doubt.
	if op.Output.Outcome != lin.OK && input.Kind != lin.PutVersioned {
		if breach := c.breach.Load(); breach != nil {
			c.Store.Fail(breach)
		}
		gaveUp := record.Liveness.Broken([]string{c.Name}, "%s gave up on %v, which it must retry until it has an answer", c.Name, input)
		gaveUp.Op = op.ID
		c.Store.Fail(gaveUp)
	}
}

// MustReturn waits for an operation that group, or the servers that hold its key, must be able to serve.
func (s *Store) MustReturn(op *lab.Operation, group ...*lab.Server) {
	if len(group) == 0 {
		group = s.ServersOf(op.Input.Key)
	}
	watch := s.Watch(group...)
	if !s.Await(Patience, func() bool { return op.Returned }) {
		s.Fail(watch.Unanswered(op))
	}
}

// Fill writes to a key of no interest until any snapshot threshold has been passed.
func (c *Clerk) Fill(n int, group ...*lab.Server) {
	for range n {
		c.Complete(c.Store.Overwrite("filler"), group...)
	}
}

// Workload is random operations by several clerks at once. It is bounded by
// their number, not by time, because a fast service would do endless work.
type Workload struct {
	Clerks, Operations int
	// Over is about how long they take, by pausing between operations.
	Over time.Duration
	// Choose draws an operation. The default is an even mix of reads and writes.
	Choose func(dice *rand.Rand, key string) lin.Input
}

// StartWorkload begins a workload, and does not wait.
func (s *Store) StartWorkload(w Workload) {
	if w.Choose == nil {
		w.Choose = func(dice *rand.Rand, key string) lin.Input {
			return choice.Pick(dice, s.Read, s.Read, s.Read, s.Write, s.Write, s.Write, s.Write, s.Overwrite)(key)
		}
	}
	keys := w.Clerks/2 + 1
	for range w.Clerks {
		var plan []*rand.Rand // one die for each operation
		for range w.Operations {
			s.Move(func(dice *rand.Rand) { plan = append(plan, dice) })
		}
		c := s.NewClerk()
		c.left = len(plan)
		var next func()
		next = func() {
			if c.left == 0 {
				return
			}
			dice := plan[len(plan)-c.left]
			pause := choice.UpTo(dice, 1+2*w.Over/time.Duration(w.Operations))
			c.Go(func() { time.Sleep(pause) }, func() {
				c.Launch(s.Context(), w.Choose(dice, fmt.Sprintf("k%d", dice.IntN(keys))), func() { c.left--; next() })
			})
		}
		next()
	}
}

// Drain waits for every clerk, so long as each operation takes no more than the
// patience. Meanwhile the log keeps growing: a server may learn that an entry
// was lost only by seeing another at its index.
func (s *Store) Drain() {
	for _, c := range s.Clerks {
		for c.Busy() {
			op, key := c.Open, ""
			if op != nil {
				key = op.Input.Key
			}
			watch, deadline := s.Watch(s.ServersOf(key)...), s.Now()+Patience
			for !s.Await(2*Heartbeat, func() bool { return !c.Busy() || c.Open != op }) {
				if s.Now() > deadline {
					s.Fail(watch.Unanswered(op))
				}
				if !s.Janitor.Busy() {
					s.Janitor.Start(s.Overwrite(s.FillerBeside(key)))
				}
			}
		}
	}
	if s.Janitor.Busy() {
		s.MustReturn(s.Janitor.Open)
	}
}

// finish ends all faults, reads every key, and has Porcupine judge the history.
func (s *Store) finish() {
	s.Step("the faults end, and every key is read")
	s.Restore()
	s.Drain()
	if s.Impl.Versioned { // a Put may end in doubt, but only because its key has moved on
		s.Janitor.Complete(s.Write("last"))
		s.Janitor.Complete(s.Read("last"))
		if s.Versions["last"] == 0 {
			s.Fail(record.Liveness.Broken([]string{s.Janitor.Name}, "a Put of a new key had no effect, although no other client was active"))
		}
	}
	for _, key := range s.keys {
		s.Janitor.Complete(s.Read(key))
	}
	s.judgeHistory()
}

func (s *Store) judgeHistory() {
	if check := s.CheckHistory(); check.Status != record.Pass {
		s.Fail(check)
	} else {
		s.Emit(record.Event{Kind: record.Checked, Check: check})
	}
}

// Sides parts the servers of minority, and these clerks, from everyone else.
func (s *Store) Sides(minority []*lab.Server, with ...*Clerk) {
	few, many := lab.Names(minority...), lab.Names(s.Except(minority...)...)
	for _, c := range s.Clerks {
		if slices.Contains(with, c) {
			few = append(few, c.Name)
		} else {
			many = append(many, c.Name)
		}
	}
	s.Partition(few, many)
}

// Serves sees group complete an operation, for a new client that reaches no one else.
func (s *Store) Serves(group []*lab.Server) {
	c := s.NewClerk()
	if rest := s.Except(group...); len(rest) > 0 {
		s.CutOff(c.Client, rest)
	}
	c.Complete(s.Write("k0"), group...)
}
