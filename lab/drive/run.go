// Package drive plays steps on any implementation. A scenario calls the methods
// of a [Run]. A script is played by a [Driver], which uses the hooks of the code
// where it has them, and steers the network where it does not.
package drive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	// Patience is how long a sound majority gets for anything.
	Patience = check.Patience
	// Heartbeat is long enough for the slowest leader to have sent one.
	Heartbeat = 250 * time.Millisecond
	// Timeout is long enough for the slowest follower to have timed out.
	Timeout = 2 * time.Second
	// RoundTrip is long enough for a request and its reply.
	RoundTrip = 5 * time.Millisecond
)

// Run is one play of a scenario or a script.
type Run struct {
	*lab.Cluster
	Impl lab.Implementation
	Base labrpc.Faults // the network when it is at its best
	Dice *rand.Rand
	// Clients counts those that have been given a number for a name.
	Clients int

	choices *lab.Choices
	skip    []int
	moves   int
}

// NewRun returns a run that leaves out the moves with some numbers. Set its Cluster before use.
func NewRun(impl lab.Implementation, choices *lab.Choices, base labrpc.Faults, skip []int) *Run {
	return &Run{Impl: impl, Base: base, Dice: choices.Dice(choice.Schedule), choices: choices, skip: skip}
}

// MovesMade counts the calls of [Run.Move] so far.
func (r *Run) MovesMade() int { return r.moves }

// Step names the next part of the scenario in the record.
func (r *Run) Step(format string, args ...any) {
	r.Emit(record.Event{Kind: record.Step, Text: fmt.Sprintf(format, args...)})
}

// Move is a fault or an operation that shrinking may leave out. It has dice of
// its own, so that leaving it out changes no other move.
func (r *Run) Move(play func(dice *rand.Rand)) {
	number := r.moves
	r.moves++
	if !slices.Contains(r.skip, number) {
		play(r.choices.Dice(choice.Move(number)))
	}
}

// Rounds plays n moves of a kind. Each reports whether its fault fired. It must go by what the servers
// did, and not by what it sent them. If no fault fired, the run says so, and package suite tries other seeds.
//
// There may be several ways to bring the fault about. After a round that did not fire, the next way is taken.
func (r *Run) Rounds(n int, schedule string, ways ...func(dice *rand.Rand) (fired bool)) {
	fired, misses := false, 0
	for i := range n {
		r.Move(func(dice *rand.Rand) {
			r.Step("round %d: %s", i+1, schedule)
			if ways[misses%len(ways)](dice) {
				fired = true
			} else {
				misses++
			}
		})
	}
	if !fired {
		r.Warn(record.FaultDidNotFire.Warning("the test could not bring about this situation with your code: %s", schedule))
	}
}

// Must waits for a group that can all talk to get something done.
func (r *Run) Must(group []*lab.Server, wanted string, done func() bool) {
	watch := r.Watch(group...)
	if !r.Await(Patience, done) {
		r.Fail(watch.Stalled(wanted))
	}
}

// Except returns all the servers but these.
func (r *Run) Except(left ...*lab.Server) []*lab.Server { return Without(r.Servers, left...) }

// Majority is the least number of servers that is one.
func (r *Run) Majority() int { return len(r.Servers)/2 + 1 }

// Running returns the servers that are up.
func (r *Run) Running() []*lab.Server {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(s *lab.Server) bool { return !s.Up() })
}

// Without returns a group but for some of its servers.
func Without(group []*lab.Server, left ...*lab.Server) []*lab.Server {
	return slices.DeleteFunc(slices.Clone(group), func(s *lab.Server) bool { return slices.Contains(left, s) })
}

// StartSingle starts the one server that clerks are given.
func (r *Run) StartSingle(node func(lab.Boot) lab.Node) {
	r.Servers = []*lab.Server{r.AddServer("store", node)}
}

func never() bool { return false }
