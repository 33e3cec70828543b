package single

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
)

// searchers is how many clients a search has. The first two are p and q.
const searchers = 4

func searchSingle(search *drive.Search) {
	onSingle(func(s *single) {
		search.Follow(&singleSearch{Search: search, Customers: drive.NewCustomers(search, s.Store, searchers, []string{"k0", "k1", "k2"}), store: s.Store})
	})(search.Run)
}

// singleSearch is a search of a store of one server.
type singleSearch struct {
	*drive.Search
	*drive.Customers
	store *drive.Store
}

func (s *singleSearch) Situation() string { return s.Customers.Situation() }

func (s *singleSearch) Prove([]*lab.Server) { s.Finish() }

func (s *singleSearch) Finish() {
	s.Rest()
	s.store.Drain()
	s.Diet = ""
}

func searchLock(search *drive.Search) {
	onLocks(func(l *locks) {
		s := &lockSearch{Search: search, locks: l}
		for range searchers {
			s.lockers = append(s.lockers, l.newLocker())
		}
		search.Follow(s)
	})(search.Run)
}

// searchedLock is the only one, as not every year's contract has several.
const searchedLock = "l"

// lockSearch is a search of a lock.
type lockSearch struct {
	*drive.Search
	locks   *locks
	lockers []*locker
}

func (c *locker) isBusy() bool { return c.open != nil && !c.open.Returned }

func (s *lockSearch) holder() *locker { return s.locks.holders[searchedLock] }

func (s *lockSearch) Take(step script.SearchStep) {
	switch c := &s.lockers[drive.RoleOf(step)]; step.Verb {
	case script.Acquire:
		s.acquire(*c)
	case script.Unlock:
		s.release(*c)
	case script.Finish:
		s.Wait(drive.Heartbeat, func() bool { return !(*c).isBusy() })
	case script.Disturb:
		s.Disturb((*c).Client, step.How)
	case script.Replace:
		if !(*c).isBusy() && *c != s.holder() {
			*c = s.locks.newLocker()
		}
	default:
	}
}

func (s *lockSearch) acquire(c *locker) {
	if !c.isBusy() && c != s.holder() {
		c.acquire(searchedLock, nil)
	}
}

func (s *lockSearch) release(c *locker) {
	if c != nil && c == s.holder() {
		c.release(searchedLock, nil)
	}
}

func (s *lockSearch) Offer(dice *rand.Rand) {
	if choice.OneIn(dice, 2) {
		s.release(s.holder())
	}
	s.acquire(choice.Pick(dice, s.lockers...))
}

func (s *lockSearch) Done() int { return s.locks.steps }

func (s *lockSearch) Situation() (text string) {
	for _, c := range s.lockers {
		text += fmt.Sprint(c == s.holder(), c.isBusy(), c.isBusy() && c.open.Input.Expect != "")
	}
	return text
}

func (s *lockSearch) Prove([]*lab.Server) { s.Finish() }

// Finish has each client that waits get the lock, hold it for a moment, and let it go.
func (s *lockSearch) Finish() {
	for s.holder() != nil || slices.ContainsFunc(s.lockers, (*locker).isBusy) {
		if s.holder() != nil {
			s.Advance(4 * drive.RoundTrip)
			s.release(s.holder())
		}
		s.locks.mustStep(s.lockers)
	}
}
