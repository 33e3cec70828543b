package single

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/retained"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// memory has the course's budgets, with fewer clients and smaller values: the
// measure is exact, so it needs no bulk to stand out from noise.
func memory(s *single) {
	const clients, large, small = 200, 100_000, 1000
	perWriter := 200
	if s.Impl.Single.Stateless {
		perWriter = 10
	}
	a, b := s.newBulkClerk(), s.newBulkClerk()
	a(lin.Put, "shared", small)
	b(lin.Get, "shared", 0)

	s.within(clients*perWriter, fmt.Sprintf("%d clients have each put %d bytes on one key", clients, small), func() {
		for range clients {
			s.newBulkClerk()(lin.Put, "shared", small)
		}
	})
	if s.Impl.Versioned { // its contract has no more to say
		return
	}
	s.within(clients*10-1, fmt.Sprintf("%d clients have each read one key", clients), func() {
		for range clients {
			s.newBulkClerk()(lin.Get, "shared", 0)
		}
	})
	s.within(large-1, fmt.Sprintf("a value of %d bytes has been read by two clients and overwritten", large), func() {
		a(lin.Put, "read", large)
		a(lin.Get, "read", 0)
		b(lin.Get, "read", 0)
		a(lin.Put, "read", 1)
	})
	s.within(large-1, fmt.Sprintf("one client has put %d bytes, and another has overwritten them", large), func() {
		a(lin.Put, "put", large)
		b(lin.Put, "put", 1)
	})
	s.within(3*large+large/10, fmt.Sprintf("two clients have each appended %d bytes", large), func() {
		a(lin.Append, "twice", large)
		b(lin.Append, "twice", large)
	})
	s.within(3*large, fmt.Sprintf("one client has appended %d bytes, %d at a time", large, small), func() {
		c := s.newBulkClerk()
		for range large / small {
			c(lin.Append, "often", small)
		}
	})
}

// within holds what work adds to the server's memory to a budget.
func (s *single) within(budget int, after string, work func()) {
	s.Step("memory is measured before and after %s", after)
	before := retained.By(s.services...)
	work()
	s.Advance(drive.Timeout) // for a server that tidies up in the background
	if growth, field := retained.By(s.services...).Since(before); growth > budget {
		breach := record.MemoryBudget.Broken(s.ServerNames(), "the server holds %d bytes more once %s, and the budget is %d; what grew most is %s", growth, after, budget, field)
		breach.Seen = record.Pair{Key: field, Value: strconv.Itoa(growth)}
		s.Fail(breach)
	}
}

// newBulkClerk returns a client whose values, of a given size, stay out of the history.
func (s *single) newBulkClerk() func(kind lin.Kind, key string, size int) {
	c := s.NewClerk()
	boot := c.ClerkBoot()
	return func(kind lin.Kind, key string, size int) {
		input := lin.Input{Kind: kind, Key: key, Value: strings.Repeat("x", size)}
		if s.Impl.Versioned && kind == lin.Put {
			input.Kind, input.Version = lin.PutVersioned, s.Versions[key]
			s.Versions[key]++
		} else if s.Impl.Versioned {
			input.Kind = lin.GetVersioned
		}
		var output lin.Output
		s.FinishTask(s.StartTask(c.Client, fmt.Sprintf("%s %s", kind, key), func() {
			if c.Do == nil {
				c.Do = s.Impl.Clerk(boot)
			}
			output = c.Do(s.Context(), input)
		}, nil), s.Servers)
		if output.Outcome != lin.OK || output.Refusal != "" || key == "shared" && kind == lin.Get && output.Value == "" {
			s.Fail(record.Linearizability.Broken([]string{c.Name}, "%s got %v for %s %s, although no other client was active and the network was perfect", c.Name, output, kind, key))
		}
	}
}
