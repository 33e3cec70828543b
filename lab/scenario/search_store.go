package scenario

import (
	"context"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/plan"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// searchedKey is the one key of a search, so that all its operations bear on each other.
const searchedKey = "k0"

// storeSearch is a search of a key/value service.
type storeSearch struct {
	*search
	store *store
	// The filler does what the step Fill asks.
	p, q, filler *clerk
	// others are those of the step Throng.
	others []*clerk
	// faults end what steps have done to each client's messages.
	faults map[*clerk][]func() int
	// lastWrite is what "again" repeats.
	lastWrite lin.Input
	finished  int
	// unchecked are writes that have been answered, and not yet looked for on the disks.
	unchecked []lin.Input
	// rivalTerm is the latest in which a leader was seen beside an older one.
	rivalTerm int
}

func searchStore(r *run, steps plan.Plan) {
	onStore(func(st *store) {
		s := &search{run: r}
		s.subject = &storeSearch{search: s, store: st, p: st.newClerk(), q: st.newClerk(), filler: st.newClerk(), faults: map[*clerk][]func() int{}}
		s.follow(steps)
	})(r)
}

func (s *storeSearch) play(step plan.Step) {
	w, role := step.Words, &s.p
	if len(w) > 0 && w[0] == "q" {
		role = &s.q
	}
	switch c := *role; step.Action {
	case plan.Call:
		s.call(c, w[1])
	case plan.Cancel:
		s.cancel(c, w[1])
	case plan.Finish:
		s.finish(c)
	case plan.Via:
		s.via(c, s.role(w[1]))
	case plan.Client:
		s.disturb(c, w[1])
	case plan.Ask:
		s.ask(s.role(w[0]))
	case plan.Crowd:
		s.crowd()
	case plan.Throng:
		s.throng()
	case plan.Newcomer:
		if !c.busy() {
			*role = s.store.newClerk()
		}
	case plan.Fill:
		s.fill()
	default:
	}
}

func (s *storeSearch) input(operation string) lin.Input {
	if operation == "get" {
		return s.store.read(searchedKey)
	}
	input := s.store.write(searchedKey)
	switch {
	case operation == "again" && s.lastWrite.Kind != "":
		input.Kind, input.Value = s.lastWrite.Kind, s.lastWrite.Value
	case operation == "put":
		input = s.store.overwrite(searchedKey)
		s.lastWrite = input
	case operation == "empty":
		input = s.store.overwrite(searchedKey)
		input.Value = ""
	case s.lastWrite.Kind != lin.Put:
		s.lastWrite = input
	}
	return input
}

func (s *storeSearch) call(c *clerk, operation string) {
	if c.busy() {
		return
	}
	input := s.input(operation)
	c.begin(s.Context(), input, func() {
		c.mustHaveAnswer()
		if s.finished++; c.open.Output.Outcome == lin.OK && c.open.Output.Refusal == "" && input.Value != "" {
			s.unchecked = append(s.unchecked, input)
		}
	})
}

func (s *storeSearch) cancel(c *clerk, operation string) {
	if c.busy() || !s.impl.Sessions {
		return
	}
	ctx, cancel := context.WithTimeout(s.Context(), heartbeat)
	defer cancel()
	op := c.begin(ctx, s.input(operation), nil)
	if !s.Await(patience, func() bool { return op.Returned }) {
		s.Fail(lab.Liveness.Broken([]string{c.Name}, "Do did not return within %v of its context being done", patience))
	}
}

func (s *storeSearch) finish(c *clerk) { s.await(timeout, func() bool { return !c.busy() }) }

func (s *storeSearch) via(c *clerk, x *server) {
	s.disturb(c, "sound")
	s.befall(c, labrpc.Drop, fromClient(c.Client), to(s.except(x)...))
}

func (s *storeSearch) disturb(c *clerk, how string) {
	switch how {
	case "requests-lost":
		s.befall(c, labrpc.Drop, fromClient(c.Client))
	case "requests-held":
		s.befall(c, labrpc.Hold, fromClient(c.Client))
	case "replies-lost":
		s.befall(c, labrpc.Drop, toClient(c.Client))
	default:
		for _, stop := range s.faults[c] {
			stop()
		}
		s.faults[c] = nil
		s.forward(fromClient(c.Client))
	}
}

func (s *storeSearch) befall(c *clerk, fate labrpc.Fate, filters ...filter) {
	s.begin(fate, filters...)
	s.faults[c] = append(s.faults[c], s.stops[len(s.stops)-1])
}

// fill needs few writes to pass maxraftstate, as its values are long.
func (s *storeSearch) fill() {
	const size, writes = 150, maxRaftState/150 + 2
	for i := 0; i < writes && !s.filler.busy(); i++ {
		input := s.store.overwrite("filler")
		input.Value += strings.Repeat(".", size)
		s.filler.start(input)
		s.finish(s.filler)
		s.react()
	}
}

// ask shows a server whose state has come to differ, which only a read at that server can.
func (s *storeSearch) ask(x *server) {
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
	for len(s.store.clerks) < clients {
		c := s.store.newClerk()
		c.start(s.store.write("crowd"))
		if s.finish(c); c.busy() {
			return
		}
	}
}

// throng gives each client a key of its own, which keeps the history quick to check.
func (s *storeSearch) throng() {
	const clients = 12
	for len(s.others) < clients {
		s.others = append(s.others, s.store.newClerk())
	}
	for _, c := range s.others {
		if !c.busy() {
			c.start(s.store.write(c.Name))
		}
	}
}

func (s *storeSearch) offer() { s.call(s.p, "append") }

func (s *storeSearch) done() int { return s.finished }

func (s *storeSearch) suspect() func() {
	for len(s.unchecked) > 0 {
		write := s.unchecked[0]
		s.unchecked = s.unchecked[1:]
		if followUp := s.unsavedWrite(write); followUp != nil {
			return followUp
		}
	}
	return s.twoLeaders()
}

// prove reads the key. A handler may wait for good on a leader that is deposed or
// cut off, so the read begins when there is no such leader, and reaches only the group.
func (s *storeSearch) prove(group []*server) {
	s.elected(group...)
	if rest := s.except(group...); len(rest) > 0 {
		s.store.cutOff(s.store.janitor.Client, rest)
		defer s.only(group...)
	}
	s.store.janitor.complete(s.store.read(searchedKey), group...)
}

func (s *storeSearch) level() {
	s.store.drain()
	s.prove(s.Servers)
	s.lastWrite, s.unchecked = lin.Input{}, nil
}
