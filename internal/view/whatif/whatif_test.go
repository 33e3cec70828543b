package whatif

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func lesson(t *testing.T, name string) *Run {
	t.Helper()
	found, err := traces.Find(name)
	require.NoError(t, err)
	run, err := Play(name, string(found.Script))
	require.NoError(t, err)
	return run
}

func (r *Run) at(moment int) Place { return Place{moment, r.TimeAt(moment)} }

func (r *Run) end() Place { return r.at(len(r.Moments) - 1) }

// happenings leaves out what tells of the script and not of the cluster.
func happenings(moments []timeline.Moment) (texts []string) {
	for _, m := range moments {
		if m.Kind != record.Step && m.Kind != record.Checked && m.Kind != record.End {
			texts = append(texts, m.At.String()+" "+m.Text)
		}
	}
	return texts
}

func TestABranchFromAnyEventKeepsItsPastAndNothingLater(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"append-twice", "election", "split-vote"} {
		run := lesson(t, name)
		for range 6 {
			at := run.at(dice.IntN(len(run.Moments)))
			next, err := run.Do(at, "client zoe")
			require.NoError(t, err)
			before, after := happenings(run.Moments[:at.Moment+1]), happenings(next.Moments)
			require.GreaterOrEqual(t, len(after), len(before), next.Script)
			assert.Equal(t, before, after[:len(before)], next.Script)
			if strings.Contains(next.Script, "interrupt") {
				later := slices.IndexFunc(run.Moments, func(m timeline.Moment) bool { return m.At > at.Time })
				assert.Equal(t, happenings(run.Moments[:later]), after, next.Script)
			}
		}
	}
}

func TestAMessageUnderTheCursorIsLost(t *testing.T) {
	run := lesson(t, "append-twice")
	i := slices.IndexFunc(run.Messages, func(m timeline.Message) bool { return m.Gist == "yes" })
	next, err := run.Do(run.at(run.Messages[i].Sent), "lose 3")
	require.NoError(t, err)
	assert.Regexp(t, `cluster 3\nflaw no-dedup\ninterrupt 0\.\d+ms elect n1\n\n# What if.*\nlose 3\n$`, next.Script)
	assert.Equal(t, "dropped", next.Messages[i].Lost)

	_, err = next.Do(next.end(), "lose 3")
	assert.EqualError(t, err, "message 3 is neither held nor on its way")
}

func TestASwitchedFlawShowsTheSameScriptGoDifferently(t *testing.T) {
	run := lesson(t, "balance-110-115")
	flawed, _, err := run.Switch("Flaw  no-dedup")
	require.NoError(t, err)
	assert.Len(t, flawed.Steps, len(run.Steps))
	assert.Contains(t, flawed.Failure.Summary, "Linearizability")
	assert.Contains(t, traces.Narrate(flawed.Record), "the answer to alice: wanted 110, got 120")

	back, _, err := flawed.Switch("flaw no-dedup")
	require.NoError(t, err)
	assert.Equal(t, happenings(run.Moments), happenings(back.Moments))
}

func TestTimeRunsInOneLine(t *testing.T) {
	run, err := Play("test", "cluster 3\r\n")
	require.NoError(t, err)
	for range 2 {
		run, err = run.Wait(run.end(), 500*time.Millisecond)
		require.NoError(t, err)
	}
	assert.Equal(t, "cluster 3\ntimers on\nwait 1s\n", run.Script)

	idle := Place{run.Steps[2].First, 123_400 * time.Microsecond}
	assert.Greater(t, run.TimerAt(&run.Lanes[0], idle.Moment), 399*time.Millisecond)
	run, err = run.Do(idle, "crash n1")
	require.NoError(t, err)
	assert.Equal(t, "cluster 3\ntimers on\nwait 123ms\ncrash n1\n", run.Script)
}

func TestEachChallengeIsOpenAndCanBeMet(t *testing.T) {
	solutions := map[string]string{
		"make-it-120":    "lose next reply to alice; alice add balance 10; retry alice",
		"two-leaders":    "cut n1 and n2 n3; campaign n2",
		"erase-an-entry": "campaign n3; propose y at n3; heal; wait 200ms",
		"vote-twice":     "cut n1 and n2; cut n2 and n3; campaign n1; restart n3; mend n2 and n3; campaign n2",
		"read-the-past":  "cut n1 and n2 n3; campaign n2; alice put x new; bob read x at n1",
	}
	require.Len(t, traces.Challenges(), len(solutions))
	for name, solution := range solutions {
		run := lesson(t, name)
		assert.Equal(t, "GOAL NOT MET", run.Verdict, name)
		_, _, err := run.Switch("flaw no-dedup")
		require.ErrorContains(t, err, "challenge")
		for line := range strings.SplitSeq(solution, "; ") {
			run, err = run.Do(run.end(), line)
			require.NoError(t, err, name)
		}
		assert.Equal(t, record.Pass, traces.Verdict(run.Record), traces.Narrate(run.Record))
	}
}

func TestARecordGivesItsScriptBack(t *testing.T) {
	for _, name := range []string{"balance-110-115", "figure-8"} {
		played := lesson(t, name).Record
		again, err := Play(name, Of(played).Script)
		require.NoError(t, err)
		assert.Equal(t, traces.Narrate(played), traces.Narrate(again.Record))
	}
}

func TestTheServerRefusesWhatTheTerminalDoes(t *testing.T) {
	for script, want := range map[string]response{
		"cluster 3\nelcet n1": {Error: `unknown verb or client "elcet"; did you mean "elect"?`, ErrorLine: 2},
		"cluster 3\nwait 6m":  {Error: `the time to wait must be from 1ms to 5m0s, written like 500ms or 2s, not "6m"`, ErrorLine: 2},
		"cluster 3":           {Error: "the run has no such place"},
	} {
		asked, err := json.Marshal(request{Script: script, Line: "crash n1", Place: Place{Moment: 1000}})
		require.NoError(t, err)
		assert.Equal(t, want, new(Server).respond(asked))
	}
}
