package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

func linesOf(script string) (lines []scenario.Line) {
	for i, text := range strings.Split(script, "; ") {
		lines = append(lines, scenario.Line{Number: i + 1, Text: text})
	}
	return lines
}

const (
	stranded  = "cluster 3; elect n1; partition n1 | n2 n3; propose x at n1; elect n2; propose y; heal; "
	lostReply = `cluster 3; elect n2; register Alice; lose next reply to alice; alice append name "A b"; expect alice got nothing; `
)

func TestScriptsOnCodeWithNoHooks(t *testing.T) {
	for script, cause := range map[string]string{
		stranded + "expect all has-applied y; expect all has-not-applied x; expect n2 is leader":                                      "",
		stranded + "expect n1 has-applied x":                                                                                          `Expectation: line 8: x at n1: wanted "applied", got "not applied"`,
		stranded + "expect n1 is leader":                                                                                              `Expectation: line 8: the role at n1: wanted "leader", got "not leader"`,
		stranded + "expect n1 n3 is follower; expect n2 is follower":                                                                  `Expectation: line 9: the role at n2: wanted "not leader", got "leader"`,
		"cluster 3; elect n1; expect all has voters n1 n2":                                                                            `the configuration at n1: wanted "voters n1 n2", got "voters n1 n2 n3"`,
		"cluster 3; elect n1; propose x; members n1 n2 learners n3; expect all has voters n1 n2, learners n3":                         "",
		"cluster 3; elect n1; propose x; partition n1 | n2 n3; members n1 n2; expect n1 has voters n1 n2; expect n3 has voters n1 n3": "line 7: the configuration at n3",
		lostReply + "retry alice; alice get name; expect alice got NEW_VALUE":                                                         `wanted "NEW_VALUE", got "A b"`,
		"cluster 3; elect n1; crash n2 n3; restart n1; elect n1":                                                                      "Impossible Step: line 5: n1 does not win",
		lostReply + `retry alice; expect alice got ok; alice get name; expect alice got "A b"`:                                        "",
		lostReply + "retry alice; alice get name; expect alice got A":                                                                 `Expectation: line 9: the answer to alice: wanted "A", got "A b"`,
	} {
		s, err := scenario.Script(linesOf(script), solution.Contract)
		require.NoError(t, err)
		result, _ := s.Run(solution, scenario.Options{Seed: 1})
		if cause == "" {
			assert.Equal(t, record.Pass, result.Status, "%s: %v", script, result.Cause)
		} else if assert.NotNil(t, result.Cause, script) {
			assert.Contains(t, result.Cause.String(), cause)
		}
	}
}

func TestWhatCannotBeSeenIsSkippedByItsLine(t *testing.T) {
	s, err := scenario.Script(linesOf("cluster 3; elect n1; expect n1 term 99; expect all k = v"), solution.Contract)
	require.NoError(t, err)
	var skipped []string
	result, _ := s.Run(solution, scenario.Options{Sink: func(e record.Event) {
		if e.Kind == record.Checked && e.Check.Rule == "Skipped" {
			skipped = append(skipped, e.Check.Detail[:len("line 3")])
		}
	}})
	assert.Equal(t, record.Inconclusive, result.Status)
	assert.Equal(t, []string{"line 3", "line 4"}, skipped)
}

func TestWhatCannotBeJudgedIsKnownBeforeTheRun(t *testing.T) {
	for _, claim := range []string{"n1 term 99", "all commit 99", "n1 log empty", "n1 n2 vote n1", "n1 k = v", "a got NOT_LEADER", "a got s1", "not linearizable", "n1 has-applied x"} {
		assert.ErrorContains(t, scenario.Judgeable(linesOf("cluster 3; client a; expect "+claim)), `3: "expect `+claim+`" cannot be judged`)
	}
	assert.NoError(t, scenario.Judgeable(linesOf(`cluster 3; client a; expect a got NEW_VALUE; expect a got "s1"; expect n2 is follower; expect all has voters n1 n2 n3`)))
}

func TestWhatCannotBePlayedIsRefusedByItsLine(t *testing.T) {
	for _, line := range []string{"flaw no-dedup", "with pre-vote", "wipe n1", "expire a", "a status 1", "a add k 1", "repeat 2 a append k v", "propose x", "register b window 2"} {
		_, err := scenario.Script(linesOf("cluster 3; client a; "+line), lab.Contract{Versioned: true})
		assert.ErrorContains(t, err, `3: "`+line+`" cannot be played`)
	}
}
