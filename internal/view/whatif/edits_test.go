package whatif

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/traces"
)

func played(t *testing.T, text string) *Run {
	t.Helper()
	run, err := Play("test", text)
	require.NoError(t, err)
	return run
}

func TestAChallengeKeepsItsGoalsWhereverItIsCut(t *testing.T) {
	for _, challenge := range traces.Challenges() {
		run := lesson(t, challenge.Name)
		for _, step := range run.Steps {
			for _, moment := range []int{step.First, (step.First + step.Last) / 2, step.Last} {
				next, err := run.Do(run.at(moment), "cut n1 and n2 n3")
				require.NoError(t, err, "%s at %d", challenge.Name, moment)
				assert.Len(t, next.Goals, len(run.Goals), next.Script)
				assert.Equal(t, "GOAL NOT MET", next.Verdict, next.Script)
			}
		}
	}
}

func TestASwitchKeepsALineAboutTheSameMessage(t *testing.T) {
	run := played(t, "cluster 3\nelect n1\ninterrupt 0ms propose x\nwait 1ms\n")
	m := run.Messages[slices.IndexFunc(run.Messages, func(m timeline.Message) bool { return m.Gist == "1 entry" && m.To == 2 })]
	run, err := run.Do(run.at(run.Steps[2].Last), "lose "+strconv.Itoa(m.ID))
	require.NoError(t, err)

	next, notice, err := run.Switch("with pre-vote")
	require.NoError(t, err)
	assert.Empty(t, notice)
	lost := next.Messages[slices.IndexFunc(next.Messages, func(m timeline.Message) bool { return m.Lost != "" })]
	assert.NotEqual(t, m.ID, lost.ID)
	assert.Equal(t, []any{m.Gist, m.From, m.To}, []any{lost.Gist, lost.From, lost.To})

	back, _, err := next.Switch("with pre-vote")
	require.NoError(t, err)
	assert.Equal(t, run.Script, back.Script)
}

func TestASwitchTellsOfTheLinesThatCannotStay(t *testing.T) {
	next, notice, err := played(t, "cluster 3\nwith no-op\ninterrupt 2ms elect n1\nlose 6\ndeliver 5\ncrash n2\n").Switch("with pre-vote")
	require.NoError(t, err)
	assert.Regexp(t, `\nlose next entries from n1 to n\d\n# deliver 5\ncrash n2\n$`, next.Script)
	assert.Contains(t, notice, `"lose 6" has become "lose next entries`)

	_, notice, err = played(t, "cluster 3\nelect n1\ncampaign n2\npropose x at n2\n").Switch("with pre-vote")
	require.NoError(t, err)
	assert.Equal(t, "On this design the run stops at line 5, because n2 does not lead, so it cannot add to the log.", notice)

	_, _, err = played(t, "cluster 5\ncrash n5\n").Switch("cluster 3")
	assert.ErrorContains(t, err, `the script's line "crash n5" does not fit "cluster 3"`)
}

func TestNoSwitchLeavesALineWithoutItsMessage(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for _, line := range []string{"with pre-vote", "with no-op", "with seed 1", "cluster 5"} {
		run := played(t, "cluster 3\nwith timers\nwait 1s\n")
		for _, verb := range []string{"lose ", "deliver ", "hold "} {
			m := run.Messages[len(run.Messages)-1-dice.IntN(4)]
			var err error
			run, err = run.Do(run.at(m.Sent), verb+strconv.Itoa(m.ID))
			require.NoError(t, err)
			run, err = run.Wait(run.end(), 3e8)
			require.NoError(t, err)
		}
		next, _, err := run.Switch(line)
		require.NoError(t, err)
		assert.Nil(t, next.impossibleStep(), next.Script)
	}
}

func TestARetryBeginsAgainACommandThatFoundNoSession(t *testing.T) {
	run := played(t, "cluster 3\nelect n1\nclient alice\nlose next reply to alice\nalice append k A\nretry alice\nexpect all k = A\nexpect linearizable\n")
	assert.Equal(t, "PASS", run.Verdict, traces.Narrate(run.Record))
}
