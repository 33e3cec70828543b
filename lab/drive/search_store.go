package drive

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// searchedKey is the one key of a search, so that all its operations bear on each other.
const searchedKey = "k0"

// SearchStore is the [Searching.Lab] of a key/value service.
func SearchStore(s *Search) {
	OnStore(func(store *Store) {
		s.Follow(&storeSearch{Search: s, store: store, p: store.NewClerk(), q: store.NewClerk(), filler: store.NewClerk(), faults: map[*Clerk][]func() int{}})
	})(s.Run)
}

// storeSearch is a search of a key/value service.
type storeSearch struct {
	*Search
	store *Store
	// The filler does what the step Fill asks.
	p, q, filler *Clerk
	// mayExpire are those that have been through a silence.
	mayExpire []*Clerk
	// faults end what steps have done to each client's messages.
	faults map[*Clerk][]func() int
	// lastWrite is what "again" repeats.
	lastWrite lin.Input
	// value is what the key probably holds.
	value    string
	finished int
	// unchecked are writes that have been answered, and not yet looked for on the disks.
	unchecked []lin.Input
	// rivalTerm is the latest in which a leader was seen beside an older one.
	rivalTerm int
}

func (s *storeSearch) Take(step script.SearchStep) {
	c := s.p
	if step.Client == "q" {
		c = s.q
	}
	switch x := s.Named(step.Server); step.Verb {
	case script.Begin:
		s.call(c, step.How)
	case script.Cancel:
		s.cancel(c, step.How)
	case script.Finish:
		s.finish(c)
	case script.Route:
		s.via(c, x)
	case script.Disturb:
		s.disturb(c, step.How)
	case script.ReadAt:
		s.readAt(x)
	case script.Crowd:
		s.crowd()
	case script.Silence:
		s.outliveSessions()
	case script.Fill:
		s.fill()
	default:
	}
}

func (s *storeSearch) input(operation string) lin.Input {
	if operation == "get" {
		return s.store.Read(searchedKey)
	}
	input := s.store.Write(searchedKey)
	switch {
	case operation == "again" && s.lastWrite.Kind != "":
		input.Kind, input.Value = s.lastWrite.Kind, s.lastWrite.Value
	case operation == "put":
		input = s.store.Overwrite(searchedKey)
		s.lastWrite = input
	case operation == "same":
		input = s.store.Overwrite(searchedKey)
		input.Value = s.value
	case operation == "empty":
		input = s.store.Overwrite(searchedKey)
		input.Value = ""
	case s.lastWrite.Kind != lin.Put:
		s.lastWrite = input
	}
	return input
}

func (s *storeSearch) call(c *Clerk, operation string) {
	if c.Busy() {
		return
	}
	input := s.input(operation)
	c.Launch(s.Context(), input, func() {
		if !slices.Contains(s.mayExpire, c) {
			c.mustHaveAnswer()
		}
		s.learnValue(c.Open)
		if s.finished++; c.Open.Output.Outcome == lin.OK && c.Open.Output.Refusal == "" && input.Value != "" {
			s.unchecked = append(s.unchecked, input)
		}
	})
}

func (s *storeSearch) learnValue(op *lab.Operation) {
	switch op.Input.Kind {
	case lin.Append:
		s.value += op.Input.Value
	case lin.Put, lin.PutVersioned:
		s.value = op.Input.Value
	default:
		s.value = op.Output.Value
	}
}

func (s *storeSearch) cancel(c *Clerk, operation string) {
	if c.Busy() || !s.Impl.Sessions {
		return
	}
	ctx, cancel := context.WithTimeout(s.Context(), Heartbeat)
	defer cancel()
	op := c.Launch(ctx, s.input(operation), nil)
	if !s.Await(Patience, func() bool { return op.Returned }) {
		s.Fail(record.Liveness.Broken([]string{c.Name}, "Do did not return within %v of its context being done", Patience))
	}
}

func (s *storeSearch) finish(c *Clerk) { s.Wait(Timeout, func() bool { return !c.Busy() }) }

func (s *storeSearch) via(c *Clerk, x *lab.Server) {
	s.disturb(c, "none")
	s.affect(c, labrpc.Drop, FromClient(c.Client), To(s.Except(x)...))
}

func (s *storeSearch) disturb(c *Clerk, how string) {
	switch how {
	case "requests-lost":
		s.affect(c, labrpc.Drop, FromClient(c.Client))
	case "requests-held":
		s.affect(c, labrpc.Hold, FromClient(c.Client))
	case "replies-lost":
		s.affect(c, labrpc.Drop, ToClient(c.Client))
	default:
		for _, stop := range s.faults[c] {
			stop()
		}
		s.faults[c] = nil
		s.Forward(FromClient(c.Client))
	}
}

func (s *storeSearch) affect(c *Clerk, fate labrpc.Fate, filters ...Filter) {
	s.faults[c] = append(s.faults[c], s.intercept(fault.Intercept{Fate: fate, Count: fault.Every, Selector: Selector(filters)}))
}

// fill needs few writes to pass maxraftstate, as its values are long.
func (s *storeSearch) fill() {
	const size, writes = 150, MaxRaftState/150 + 2
	for i := 0; i < writes && !s.filler.Busy(); i++ {
		input := s.store.Overwrite("filler")
		input.Value += strings.Repeat(".", size)
		s.filler.Start(input)
		s.finish(s.filler)
		s.react()
	}
}

// readAt shows a server whose state has come to differ, which only a read at that server can.
func (s *storeSearch) readAt(x *lab.Server) {
	if !x.Leads() {
		s.elect(x, s.majorityWithout(x)[0])
	}
	s.finish(s.q)
	s.via(s.q, x)
	s.call(s.q, "get")
	s.finish(s.q)
}

// crowd is for a table of clients that forgets some, and for ids that are drawn from too few.
func (s *storeSearch) crowd() {
	const clients = 64
	for len(s.store.Clerks) < clients {
		c := s.store.NewClerk()
		c.Start(s.store.Write("crowd"))
		if s.finish(c); c.Busy() {
			return
		}
	}
}

// outliveSessions brings in new clients, since a leader may rightly have ended the sessions of the old.
func (s *storeSearch) outliveSessions() {
	if s.Impl.Sessions {
		s.mayExpire = slices.Clone(s.store.Clerks)
		s.p, s.q, s.filler, s.store.Janitor = s.store.NewClerk(), s.store.NewClerk(), s.store.NewClerk(), s.store.NewClerk()
	}
}

// Offer now and then brings in a new client, whose first request is often a special case.
func (s *storeSearch) Offer(dice *rand.Rand) {
	if !s.q.Busy() && choice.OneIn(dice, 16) {
		s.q = s.store.NewClerk()
	}
	s.call(choice.Pick(dice, s.p, s.q), choice.Pick(dice, "append", "append", "append", "get", "get", "put", "again", "same", "empty"))
}

func (s *storeSearch) Done() int { return s.finished }

func (s *storeSearch) Suspect() func() {
	for len(s.unchecked) > 0 {
		write := s.unchecked[0]
		s.unchecked = s.unchecked[1:]
		if followUp := s.unsavedWrite(write); followUp != nil {
			return followUp
		}
	}
	return s.twoLeaders()
}

// Prove reads the key. A handler may wait for good on a leader that is deposed or
// cut off, so the read begins when there is no such leader, and reaches only the group.
func (s *storeSearch) Prove(group []*lab.Server) {
	s.Elected(group...)
	if rest := s.Except(group...); len(rest) > 0 {
		s.store.CutOff(s.store.Janitor.Client, rest)
		defer s.Only(group...)
	}
	s.store.Janitor.Complete(s.store.Read(searchedKey), group...)
}

func (s *storeSearch) Finish() {
	s.store.Drain()
	s.Prove(s.Servers)
	s.lastWrite, s.unchecked = lin.Input{}, nil
}

// ask gives one server a short while to answer.
func (s *storeSearch) ask(c *Clerk, x *lab.Server, operation string) {
	s.via(c, x)
	s.call(c, operation)
	s.Await(Heartbeat, func() bool { return !c.Busy() })
}
