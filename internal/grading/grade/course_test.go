package grade

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
)

// beyondCourse returns the first thing in a run that the course's tests never do, or "".
// A clerk must retry for ever, so any number of its messages may be lost.
func beyondCourse(stage scenario.Stage, events []record.Event) string {
	networks, slowestReply := []labrpc.Faults{{}, {Batch: drive.RoundTrip}, labrpc.Unreliable()}, 30*time.Millisecond
	if stage.Part() == "raft" {
		networks = []labrpc.Faults{labrpc.Faults{}.WithLongDelays(), labrpc.Unreliable().WithLongDelays(), labrpc.Unreliable().WithLongDelays().WithLongReordering()}
		slowestReply += 2200 * time.Millisecond
	}
	// These moves are judged by what they do. A restart of nobody has no text.
	plain := []string{"", "partition", "cut", "mend", "heal", "crash", "restart", "lose", "hold", "stop", "forward", "deliver"}
	sentAt, groupOf, isLossy := map[int]time.Duration{}, map[string]string{}, false
	for _, e := range events {
		verb, _, _ := strings.Cut(e.Text, " ")
		took := e.At - sentAt[e.Message.ID]
		switch {
		case e.Kind == record.Sent:
			sentAt[e.Message.ID] = e.At
		case e.Kind == record.Group && len(e.Members)%2 == 0:
			return "an even number of servers"
		case e.Kind == record.Group:
			for _, member := range e.Members {
				groupOf[member] = e.Members[0]
			}
		case e.Kind == record.Move && verb == "chance":
			i := slices.IndexFunc(networks, func(f labrpc.Faults) bool { return fault.Chance{Faults: f}.String() == e.Text })
			if i < 0 {
				return "another network: " + e.Text
			}
			isLossy = networks[i].Requests.Drop > 0
		case e.Kind == record.Move && !slices.Contains(plain, verb):
			return "the move " + e.Text
		case e.Kind == record.Duplicated, e.Kind == record.Freeze, e.Kind == record.Crash && e.Text != "":
			return fmt.Sprint(e.Kind, " ", e.Text)
		case e.Kind == record.Delivered && (took > slowestReply || took > 30*time.Millisecond && e.Message.ReplyTo == 0):
			return fmt.Sprintf("a message that takes %v", took)
		case e.Kind == record.Lost && e.Text == record.Dropped && !isLossy && groupOf[e.Node] != "" && groupOf[e.Peer] != "":
			return "a one-way loss between servers"
		}
		for _, cut := range e.Cuts {
			if !slices.Contains(e.Cuts, record.Link{From: cut.To, To: cut.From}) {
				return "a one-way cut"
			} else if !stage.Core() && groupOf[cut.From] != "" && groupOf[cut.From] == groupOf[cut.To] {
				return "a partition inside a group"
			}
		}
	}
	return ""
}

func TestOnlyAMarkedScenarioGoesBeyondTheCoursesFaults(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	// The reference lacks the stages from 2025 on, and this solution those of the sharded lab before it.
	c := readyFor(t, modern(t).with(load(t, "testdata/more-2025")), scenario.KV, scenario.Lock, scenario.Mover)
	play := func(s scenario.Scenario) (events []record.Event) {
		if !c.has(s.Stage) {
			s.Run(reference.Implementation(raft.Options{}), scenario.Options{Seed: 1, Sink: func(e record.Event) { events = append(events, e) }})
			return events
		}
		outcome, err := c.stackOf(s.Stage).workers.Run(t.Context(), suite.Job{Scenario: s.Name, Seed: 1, Record: true})
		require.NoError(t, err)
		return outcome.Record.Events
	}
	for _, s := range scenario.All() {
		if isOfCourse := s.CoursePart(2026) != "" || s.CoursePart(2024) != ""; isOfCourse && !s.Beyond {
			events := play(s)
			require.NotEmpty(t, events, s.Name)
			assert.Empty(t, beyondCourse(s.Stage, events), "%s must be marked Beyond", s.Name)
		}
	}
	for name, why := range map[string]string{
		"elections/no-quorum": "even", "elections/second-reign": "one-way", "kv/frozen-leader": "takes", "replication/late-appends": "copy",
		"snapshots/slow-reader": "the move", "persistence/crash-as-ack-leaves": "crash", "shardkv/minority": "inside a group",
	} {
		s, err := scenario.Find(name)
		require.NoError(t, err)
		assert.Contains(t, beyondCourse(s.Stage, play(s)), why, name)
	}
}

func TestALeaderMayTellOfEachCommandAndOfEachCommit(t *testing.T) {
	t.Parallel()
	eager := classic(t).replacing(t, "rf.commit = index\n", "rf.commit = index\ndefer rf.broadcast()\n")
	result := ready(t, eager).result(t, "replication/rpc-count")
	assert.Empty(t, result.Cause)
}
