package traces_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func playOnThree(t *testing.T, lines string) *record.Record {
	t.Helper()
	played, err := traces.Play("test", []byte("version 2\ncluster 3\n"+lines))
	require.NoError(t, err)
	return played
}

func TestAnInterruptedStepLeavesItsMessagesOnTheirWay(t *testing.T) {
	const asking = "interrupt 0ms campaign n1\nexpect n2 n3 vote none\n" // message 1 is for n2, and 2 for n3
	for lines, told := range map[string]string{
		"wait 5ms\nexpect n1 is leader":                                      "n1 leads",
		"lose 1\nlose 2\nwait 5ms\nexpect n1 is candidate":                   "lost (dropped)",
		"hold 1\nwait 5ms\nexpect n2 vote none\nlose 1":                      "held: RequestVote from n1 to n2",
		"duplicate 1\nwait 5ms\nexpect n2 vote n1":                           "copied: RequestVote from n1 to n2",
		"interrupt 0ms deliver 2\nexpect n3 vote n1\nexpect n2 vote none":    "n3 grants n1 a vote",
		"freeze n2\nwait 5ms\nexpect n2 term 0\nresume n2\nexpect n2 term 1": "arrives late",
	} {
		played := playOnThree(t, asking+lines)
		assert.Equal(t, record.Pass, traces.Verdict(played), traces.Narrate(played))
		assert.Contains(t, traces.Narrate(played), told)
	}
	assert.Contains(t, traces.Narrate(playOnThree(t, "elect n1\nlose 1")), "message 1 is neither held nor on its way")
}

func TestTimersStartInMidRunAndOneLinkIsMended(t *testing.T) {
	played := playOnThree(t, `elect n1
		partition n1 | n2 | n3
		wait 2s
		expect all term 1
		mend n2 and n3
		campaign n2
		expect n1 n2 is leader
		timers on
		restart n2 n3
		wait 1ms
		expect n2 n3 is follower
		wait 2s`)
	assert.Equal(t, record.Pass, traces.Verdict(played), traces.Narrate(played))
	assert.Contains(t, traces.Narrate(played), "leads term 3")
}

func TestSoftExpectsAndGoalsLetTheRunGoOn(t *testing.T) {
	played := playOnThree(t, "with soft-expects\ngoal n1 is leader\nexpect n1 term 9\nelect n1")
	assert.Equal(t, record.Pass, traces.Verdict(played))
	assert.Contains(t, traces.Narrate(played), "WARN  Expectation: line 5: the term at n1: wanted 9, got 0")

	played = playOnThree(t, "goal n1 is leader\nelect n1\ncrash n1")
	assert.Equal(t, record.Fail, traces.Verdict(played))
	assert.Contains(t, traces.Narrate(played), "Goal: n1 is leader is not met (the role at n1: (down))")
}

func TestAListInProseKeepsItsLines(t *testing.T) {
	played := playOnThree(t, "# Two rules:\n# 1. vote once,\n#    in term\n# 7. Then\n# 2. count.\n# - and so on\nelect n1")
	assert.Contains(t, traces.Narrate(played), "Two rules:\n1. vote once, in term 7. Then\n2. count.\n- and so on\n")
}
