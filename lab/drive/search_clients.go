package drive

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// RoleOf gives 0 for a step about the client p, and 1 for q.
func RoleOf(step script.SearchStep) int { return max(0, slices.Index([]string{"p", "q"}, step.Client)) }

// Disturb plays that step on a client. It replaces the client's last disturbance.
func (s *Search) Disturb(c *lab.Client, how string) {
	if stop := s.disturbed[c]; stop != nil {
		stop()
		delete(s.disturbed, c)
	}
	fate, way := labrpc.Drop, FromClient(c)
	switch how {
	case "none":
		s.Forward(way)
		return
	case "requests-held":
		fate = labrpc.Hold
	case "replies-lost":
		way = ToClient(c)
	}
	s.disturbed[c] = s.intercept(fault.Intercept{Fate: fate, Count: fault.Every, Selector: Selector([]Filter{way})})
}

// Customers are the clerks of a search on a store with several keys. The first two are p and q.
type Customers struct {
	search *Search
	store  *Store
	clerks []*Clerk
	keys   []string
	// key is the one that p and q use.
	key string
	// Diet is the word of the latest step [script.Offer].
	Diet     string
	finished int
	// owed counts the operations that a load has yet to begin, which dice draws.
	owed int
	dice *rand.Rand
}

// NewCustomers adds so many clerks to a store.
func NewCustomers(s *Search, store *Store, clerks int, keys []string) *Customers {
	c := &Customers{search: s, store: store, keys: keys, key: keys[0]}
	for range clerks {
		c.clerks = append(c.clerks, store.NewClerk())
	}
	return c
}

// Take is as in a [Work].
func (c *Customers) Take(step script.SearchStep) {
	switch clerk := &c.clerks[RoleOf(step)]; step.Verb {
	case script.UseKey:
		c.key = c.keys[step.Count%len(c.keys)]
	case script.Offer:
		c.Diet = step.How
	case script.Begin:
		c.call(*clerk, c.input(step.How, c.key))
	case script.Finish:
		c.search.Wait(Timeout, func() bool { return !(*clerk).Busy() })
	case script.Disturb:
		c.search.Disturb((*clerk).Client, step.How)
	case script.Replace:
		if !(*clerk).Busy() {
			*clerk = c.store.NewClerk()
		}
	default:
	}
}

func (c *Customers) input(operation, key string) lin.Input {
	switch operation {
	case "get":
		return c.store.Read(key)
	case "put":
		return c.store.Overwrite(key)
	case "empty":
		input := c.store.Overwrite(key)
		input.Value = ""
		return input
	}
	return c.store.Write(key)
}

func (c *Customers) call(clerk *Clerk, input lin.Input) {
	if clerk.Busy() {
		return
	}
	clerk.Launch(c.store.Context(), input, func() {
		clerk.mustHaveAnswer()
		if c.finished++; c.owed > 0 {
			c.owed--
			c.call(clerk, c.draw())
		}
	})
}

// Offer has a clerk begin a few operations, one straight after another. So the
// work goes on for a while, and meets what a step brings about only later.
func (c *Customers) Offer(dice *rand.Rand) {
	const inARow, mostOwed = 6, 60
	c.dice, c.owed = dice, min(c.owed+inARow, mostOwed)
	c.call(choice.Pick(dice, c.clerks...), c.draw())
}

// Rest has no clerk begin another operation by itself.
func (c *Customers) Rest() { c.owed = 0 }

// draw now and then gives a Put a version that must be refused.
func (c *Customers) draw() lin.Input {
	operation := choice.Pick(c.dice, "append", "append", "append", "append", "append", "put")
	if c.Diet == "reads" || c.Diet != "writes" && choice.OneIn(c.dice, 3) {
		operation = "get"
	}
	input := c.input(operation, choice.Pick(c.dice, c.key, choice.Pick(c.dice, c.keys...), choice.Pick(c.dice, c.keys...)))
	if input.Kind == lin.PutVersioned && choice.OneIn(c.dice, 6) {
		input.Version = choice.Pick(c.dice, 0, input.Version/2, input.Version+1)
	}
	return input
}

// Done is as in a [Work].
func (c *Customers) Done() int { return c.finished }

// Situation tells what p and q are waiting for, and whether any other clerk waits.
func (c *Customers) Situation() string {
	var waits [2]lin.Kind
	for role, clerk := range c.clerks[:2] {
		if clerk.Busy() {
			waits[role] = clerk.Open.Input.Kind
		}
	}
	return fmt.Sprint(waits, slices.ContainsFunc(c.clerks[2:], (*Clerk).Busy))
}
