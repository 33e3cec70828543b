package randomtest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
)

// changing has changes of membership, transfers, damaged disks, and leases on
// clocks that stay just within the bound of 400/300.
var changing = variant{changes: true, skew: 1.33, server: kvraft.Options{Raft: raft.Options{Lease: 300 * time.Millisecond}}}

// manySeeds are enough for runs with changes to draw each of their many kinds of move.
const manySeeds = 100

// drawChanges lets the seed pick the spares, and the options that a change has to work with.
func (s *randomRun) drawChanges() {
	options := &s.server.Raft
	options.Spares = s.dice.IntN(1 + len(s.replicas)/2)
	options.PreVote = choice.OneIn(s.dice, 4)
	options.CheckQuorum, options.NoOpOnElection = options.PreVote, choice.OneIn(s.dice, 4)
	if choice.OneIn(s.dice, 2) {
		options.Lease = 0
	}
}

func (s *randomRun) mixChanges(mixer *fault.Mixer) {
	mixer.Changes, mixer.Transfers, mixer.Spares = true, true, s.server.Raft.Spares
	mixer.Skew, mixer.Wipes = s.skew, s.wipes
	mixer.Work = func(*rand.Rand) {
		if leader := s.Leader(); leader != nil {
			s.replicas[leader.Index].Raft().Start(reference.Label(fmt.Sprint("work at ", s.Now())))
			s.Touch(leader)
		}
	}
	// A cluster can do without one server for good only while it has three voters.
	if len(s.Servers)-mixer.Spares >= 3 && choice.OneIn(s.dice, 3) {
		mixer.Damage, mixer.FewestVoters = true, 3
	}
	s.Observe(func(e *record.Event) {
		switch {
		case e.Kind == record.Delivered && e.Message.Method == "Raft.TimeoutNow" && e.Message.ReplyTo == 0:
			s.tally.Handovers++
		case e.Kind == record.Crash && strings.Contains(e.Text, "refuses to start"):
			s.tally.Refusals++
		}
	})
}

func (s *randomRun) up() []*lab.Server {
	return slices.DeleteFunc(slices.Clone(s.Servers), func(server *lab.Server) bool { return !server.Up() })
}

// bringAllIn makes a voter of every server that can start, so that the audit sees them all.
func (s *randomRun) bringAllIn() {
	for _, applied := range s.Configurations() {
		if s.tally.Changes++; len(applied.Outgoing) > 0 {
			s.tally.Joint++
		}
	}
	var voters []int
	for _, server := range s.up() {
		voters = append(voters, server.Index)
	}
	asking, done := false, false
	s.await("the last change of membership did not finish", func() bool {
		if leader := s.Leader(); leader != nil && !asking && !done {
			rf := s.replicas[leader.Index].Raft()
			ctx, cancel := context.WithTimeout(s.Context(), time.Second)
			var err error
			asking = true
			leader.Go(func() { err = rf.ChangeMembers(ctx, voters) }, func() { cancel(); asking, done = false, err == nil })
		}
		return done
	})
}

func TestRandomFaultsWithChanges(t *testing.T) {
	total := passSeeds(t, changing)
	assert.Positive(t, total.Changes)
	if *seeds >= manySeeds {
		assert.Positive(t, total.Handovers)
		assert.Positive(t, total.Joint)
		assert.Positive(t, total.Refusals)
	}
}

// The test is the same for each of these, but for the flaw or the fault itself.
func TestRandomFaultsFindEachFlawOfRaft(t *testing.T) {
	with := func(change func(*variant)) variant {
		v := changing
		change(&v)
		return v
	}
	flaws := map[string]variant{
		"lease-with-skew": with(func(v *variant) { v.skew = 16 }),
		"wiped-disk": with(func(v *variant) {
			v.wipes, v.flaw = true, func(d *reference.Design) { d.Options.Raft.NoAssertions = true }
		}),
	}
	for _, name := range []string{"no-election-restriction", "commit-by-counting", "direct-switch", "change-before-commit"} {
		flaws[name] = with(func(v *variant) { v.flaw = flawed.ByName[name] })
	}
	for _, name := range slices.Sorted(maps.Keys(flaws)) {
		t.Run(name, func(t *testing.T) {
			if name != "no-election-restriction" && *seeds < 1000 {
				t.Skip("it shows on few seeds; make soak runs enough")
			}
			for seed := *firstSeed; seed < *firstSeed+max(*seeds, 20); seed++ {
				result, _ := runRandom(flaws[name], seed, nil)
				if result.Status == record.Fail && result.Cause.Rule != record.Liveness {
					t.Logf("seed %d: %s", seed, result.Cause.Summary())
					return
				}
			}
			require.Fail(t, "no seed shows it")
		})
	}
}
