package drive_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	_ "github.com/raftlab/raftlab/lab/tests"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/traces"
)

// solution is the reference, played as anyone's code would be.
var solution = reference.Implementation(raft.Options{})

func parse(t *testing.T, lines string) *script.Script {
	t.Helper()
	parsed, err := script.Parse(strings.ReplaceAll(lines, "; ", "\n"))
	require.Nil(t, err, lines)
	return parsed
}

func play(t *testing.T, steps *script.Script, sink func(record.Event)) lab.Result {
	t.Helper()
	s, err := scenario.OfScript(steps, solution.Contract)
	require.Nil(t, err)
	result, _ := s.Run(solution, scenario.Options{Seed: 1, Sink: sink})
	return result
}

const (
	stranded  = "cluster 3; elect n1; partition n1 | n2 n3; propose x at n1; elect n2; propose y; heal; "
	lostReply = `cluster 3; elect n2; register Alice; lose next reply to alice; alice append name "A b"; expect alice got nothing; `
	sharded   = "cluster 1; groups 2 of 3; elect n1; elect g1-1; elect g2-1; join g1; poll g1 g2; client alice; alice put k 100; join g2; leave g1; "
)

func TestScriptsOnCodeWithNoHooks(t *testing.T) {
	for lines, cause := range map[string]string{
		stranded + "expect all has-applied y; expect all has-not-applied x; expect n2 is leader": "",
		stranded + "expect n1 has-applied x":                                                     "Expectation: line 8: x at n1: wanted applied, got not applied",
		stranded + "expect n1 n3 is follower; expect n2 is follower":                             "Expectation: line 9: the role at n2: wanted not leader, got leader",
		stranded + "goal n1 is leader":                                                           "Goal: n1 is leader is not met",
		"cluster 3; elect n2; isolate leader; crash leader; expect n2 is down":                   "",
		"cluster 3; elect n1; crash n2 n3; restart n1; elect n1":                                 "Impossible Step: line 5: n1 does not win",

		"cluster 3; elect n1; expect all has voters n1 n2":                                                                            "the configuration at n1: wanted voters n1 n2, got voters n1 n2 n3",
		"cluster 2 spares 1; elect n2; propose x; members n1 n2 learners n3; expect all has voters n1 n2, learners n3":                "",
		"cluster 3; elect n1; propose x; partition n1 | n2 n3; members n1 n2; expect n1 has voters n1 n2; expect n3 has voters n1 n3": "line 7: the configuration at n3",

		lostReply + `retry alice; expect alice got ok; alice get name; expect alice got "A b"`:                                                                 "",
		lostReply + "retry alice; alice get name; expect alice got NEW_VALUE":                                                                                  `the answer to alice: wanted NEW_VALUE, got "A b"`,
		"cluster 1; stage kvsrv; client a; lose next reply to a; a append k x; retry a; a get k; expect a got x":                                               "",
		sharded + "poll g1 g2; alice add k 10; expect alice got nothing; hand-over g1; poll g2; hand-over g1; retry alice; alice read k; expect alice got 110": "",
	} {
		result := play(t, parse(t, lines), nil)
		if cause == "" {
			assert.Equal(t, record.Pass, result.Status, "%s: %v", lines, result.Cause)
		} else if assert.Equal(t, record.Fail, result.Status, lines) {
			assert.Contains(t, result.Cause.String(), cause)
		}
	}
}

func TestALessonIsNoFalseAlarm(t *testing.T) {
	played := 0
	for _, lesson := range traces.Lessons() {
		steps, _ := script.Parse(string(lesson.Script))
		_, refusal := scenario.OfScript(steps, solution.Contract)
		// A challenge is to be finished by its reader, and a wiped disk does break Raft.
		isGoal := func(line script.Line) bool { _, is := line.Step.(script.Goal); return is }
		if refusal == nil && !slices.ContainsFunc(steps.Lines, isGoal) && !drive.Wipes(steps) {
			result := play(t, steps, nil)
			assert.NotEqual(t, record.Fail, result.Status, "%s: %v", lesson.Name, result.Cause)
			played++
		}
	}
	assert.Greater(t, played, 20)
}

func TestWhatCannotBeJudgedIsKnownBeforeTheRunAndDoesNotPass(t *testing.T) {
	for _, claim := range []string{"n1 term 99", "all commit 99", "n1 log empty", "n1 n2 vote n1", "n1 k = v", "a got NOT_LEADER", "a got s1", "not linearizable", "n1 has-applied x"} {
		steps := parse(t, "cluster 3; client a; expect "+claim)
		unjudged := scenario.Unjudged(steps, solution.Contract)
		require.Len(t, unjudged, 1, claim)
		assert.Equal(t, 3, unjudged[0].Line)
		assert.Equal(t, record.Inconclusive, play(t, steps, nil).Status)
	}
	assert.Empty(t, scenario.Unjudged(parse(t, `cluster 3; client a; expect a got NEW_VALUE; expect a got "s1"; expect n2 is follower`), solution.Contract))
}

func TestWhatCannotBePlayedIsRefusedByItsLine(t *testing.T) {
	for _, lines := range []string{
		"flaw no-dedup", "with pre-vote", "log n1 1", "stage rsm", "stage kvv", "client a; expire a", "client a; a status 1",
		"client a; repeat 2 a withdraw k 1", "register b window 2",
	} {
		steps := parse(t, "cluster 3; "+lines)
		_, err := scenario.OfScript(steps, lab.Contract{Versioned: true})
		require.NotNil(t, err, lines)
		assert.Equal(t, len(steps.Lines), err.Line)
	}
}

func TestASearchPlaysTheSameFromItsScript(t *testing.T) {
	search, err := scenario.Find("snapshots/search")
	require.NoError(t, err)
	packets := func(into *[]record.Event) func(record.Event) {
		return func(e record.Event) {
			if e.Kind == record.Delivered {
				*into = append(*into, record.Event{At: e.At, Node: e.Node, Peer: e.Peer})
			}
		}
	}
	var dealt, scripted []record.Event
	skip := make([]int, 1000)
	for i := range skip {
		skip[i] = 20 + i
	}
	search.Run(solution, scenario.Options{Seed: 1, Skip: skip, Sink: packets(&dealt)})
	play(t, parse(t, search.Script(1).Without(skip).String()), packets(&scripted))
	require.NotEmpty(t, dealt)
	assert.Equal(t, dealt, scripted)
}

func TestAServiceSkipsOneSnapshotAndTakesTheNext(t *testing.T) {
	taken := map[int]int{}
	result := play(t, parse(t, "cluster 3; stage snapshots; with search; level; skip-snapshot b; fill; fill; wait 250ms"), func(e record.Event) {
		if e.Kind == record.Snapshot {
			taken[e.Index]++
		}
	})
	require.Equal(t, record.Pass, result.Status, result.Cause)
	assert.Equal(t, map[int]int{10: 2, 20: 3}, taken)
}
