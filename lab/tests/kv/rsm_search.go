package kv

import (
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

func counterSearchScenario() scenario.Scenario {
	search := scenario.BuiltSearch(func(r *drive.Run) (func(lab.Boot) lab.Node, func(*drive.Search)) {
		c := newCounters(r)
		return c.start, func(s *drive.Search) {
			s.Follow(&counterSearch{Search: s, counters: c})
			c.finish()
		}
	}, &plan.RSM, 7, 3)
	search.MaxRaftState = drive.MaxRaftState
	return search
}

// counterSearch is a search of replicated counters. Its work is calls of Submit, on any server.
type counterSearch struct {
	*drive.Search
	counters *counters
	calls    []*submitted
}

func (s *counterSearch) Take(step script.SearchStep) {
	switch step.Verb {
	case script.Start:
		s.submit(s.Named(step.Server), step.Count)
	case script.Fill:
		s.submit(s.Named(script.Leader), crowd)
		s.Wait(4*drive.Heartbeat, func() bool { return len(s.waiting()) == 0 })
	default:
	}
}

// submit keeps at most a crowd waiting on one server.
func (s *counterSearch) submit(x *lab.Server, n int) {
	if x.Up() && !s.Moves().Frozen(x.Name) {
		there := slices.DeleteFunc(slices.Clone(s.waiting()), func(call *submitted) bool { return call.server != x })
		s.calls = append(s.calls, s.counters.submitMany(x, min(n, crowd-len(there)))...)
	}
}

// waiting returns the calls that have not returned, and whose server has not crashed.
func (s *counterSearch) waiting() []*submitted {
	s.calls = slices.DeleteFunc(s.calls, func(call *submitted) bool {
		return call.returned || !call.server.Up() || call.machine != s.counters.present[call.server.Index]
	})
	return s.calls
}

func (s *counterSearch) Offer(dice *rand.Rand) {
	s.submit(choice.Pick(dice, s.Named(script.Leader), choice.Pick(dice, s.Servers...)), choice.Pick(dice, 1, 1, 3))
}

func (s *counterSearch) Done() int { return s.counters.highest }

func (s *counterSearch) Prove(group []*lab.Server) { s.counters.increment(group...) }

// Finish keeps the log growing: a server may learn that an entry was lost only by seeing another at its index.
func (s *counterSearch) Finish() {
	s.counters.increment()
	for n := 0; n < 2*crowd && !s.Await(drive.Heartbeat, func() bool { return len(s.waiting()) == 0 }); n++ {
		s.counters.increment()
	}
	s.counters.mustReturn(s.waiting(), "the faults ended, and many later requests ran")
}
