package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/check"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/plan"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	patience = check.Patience
	// heartbeat is long enough for the slowest leader to have sent one.
	heartbeat = 250 * time.Millisecond
	// timeout is long enough for the slowest follower to have timed out.
	timeout = 2 * time.Second
	// roundTrip is long enough for a request and its reply.
	roundTrip = 5 * time.Millisecond
)

// The rules that scenarios check, beside those that the cluster always does.
var (
	majorityVote   = lab.Rule{Name: "Majority Vote", Section: "§5.2"}
	majorityCommit = lab.Rule{Name: "Majority Commit", Section: "§5.3"}
	stableLeader   = lab.Rule{Name: "Stable Leader", Section: "§5.2"}
	electionTimer  = lab.Rule{Name: "Election Timeout", Section: "§5.2"}
	economy        = lab.Rule{Name: "RPC Budget", Section: "§5.3"}
	compaction     = lab.Rule{Name: "Log Compaction", Section: "§7"}
	staleRequest   = lab.Rule{Name: "Stale Request", Section: "§5.1"}
	speed          = lab.Rule{Name: "Speed"}
	sessionRules   = lab.Rule{Name: "Session Contract", Section: "§8"}
	notFired       = lab.Rule{Name: "Fault Did Not Fire"}
)

type server = lab.Server

// run is one play of a scenario.
type run struct {
	*lab.Cluster
	impl    lab.Implementation
	stage   Stage
	seed    uint64
	plan    plan.Plan
	saw     func(state uint32)
	base    labrpc.Faults // the network when it is at its best
	choices *lab.Choices
	dice    *rand.Rand
	skip    []int
	moves   int
	clients int
	// counters is set in the rsm stage.
	counters *counters
}

// step names the next part of the scenario in the record.
func (r *run) step(format string, args ...any) {
	r.Emit(record.Event{Kind: record.Step, Text: fmt.Sprintf(format, args...)})
}

// move is a fault or an operation that shrinking may leave out. It has dice of
// its own, so that leaving it out changes no other move.
func (r *run) move(play func(dice *rand.Rand)) {
	number := r.moves
	r.moves++
	if !slices.Contains(r.skip, number) {
		play(r.choices.Dice(choice.Move(number)))
	}
}

// rounds plays n moves of a kind. If none of them reports that the schedule
// came off, the run says so.
func (r *run) rounds(n int, schedule string, play func(dice *rand.Rand) (fired bool)) {
	fired := false
	for i := range n {
		r.move(func(dice *rand.Rand) {
			r.step("round %d: %s", i+1, schedule)
			fired = play(dice) || fired
		})
	}
	if !fired {
		r.Warn(notFired.Broken(nil, "this implementation never let it come to this: %s", schedule))
	}
}

// must waits for a group that can all talk to get something done.
func (r *run) must(group []*server, wanted string, done func() bool) {
	watch := r.Watch(group...)
	if !r.Await(patience, done) {
		r.Fail(watch.Stalled(wanted))
	}
}

// except returns all the servers but these.
func (r *run) except(left ...*server) []*server { return without(r.Servers, left...) }

func (r *run) majority() int { return len(r.Servers)/2 + 1 }

func (r *run) up() []*server {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(s *server) bool { return !s.Up() })
}

func without(group []*server, left ...*server) []*server {
	return slices.DeleteFunc(slices.Clone(group), func(s *server) bool { return slices.Contains(left, s) })
}
