package rubric

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/scenario"
)

// hundred is the stages of a starter that attempts nothing optional.
const hundred = "\n[weights]\nelections = 15\nreplication = 20\npersistence = 15\nsnapshots = 15\nkv = 15\nkv-snapshots = 10\nsessions = 10"

// failing is a submission that passes every test but these, which have causes.
func failing(causes map[string]string) *report.Submission {
	s := new(report.Submission)
	for _, sc := range scenario.All() {
		test := report.Test{Name: sc.Name, Stage: string(sc.Stage), Status: report.Pass, Runs: 1, BeyondCourse: sc.Beyond}
		if cause, ok := causes[sc.Name]; ok {
			test.Status, test.Cause = report.Fail, cause
			test.Rule, _, _ = strings.Cut(cause, ":")
		}
		s.Tests = append(s.Tests, test)
	}
	return s
}

func race(a, b int) string {
	return fmt.Sprintf("Data Race: write at raft/raft.go:%d in f, and read at raft/raft.go:%d in g", a, b)
}

func TestPointsFollowHarm(t *testing.T) {
	const twoLeaders = "Election Safety: n1 and n2"
	for name, c := range map[string]struct {
		settings string
		causes   map[string]string
		lost     []string
	}{
		"one race, in many tests and a basic one": {"", map[string]string{
			"elections/new-leader": race(1, 2), "replication/leader-away": race(3, 3), "persistence/restarts": race(3, 1),
		}, []string{"1.5 elections"}},
		"many races cost less than two leaders": {"", map[string]string{
			"elections/new-leader": race(1, 1), "replication/leader-away": race(2, 2), "snapshots/install": race(3, 3), "kv/lost-reply": race(4, 4),
		}, []string{"1.5 elections", "1.5 replication"}},
		"two leaders, in the earliest stage": {"", map[string]string{
			"persistence/vote-survives-restart": twoLeaders, "kv/random": twoLeaders, "sessions/random": twoLeaders,
		}, []string{"7.5 persistence"}},
		"panics by their lines": {"", map[string]string{
			"kv/lossy": "Panic: x\nat a.go:1 in f\nat a.go:9 in g", "kv/random": "Panic: y\nat a.go:1 in f", "kv/restarts": "Panic: x\nat a.go:2 in f\nat a.go:9 in g",
		}, []string{"3.75 kv", "3.75 kv"}},
		"no snapshot code": {"", map[string]string{
			"kv-snapshots/size": "Log Compaction: large", "kv-snapshots/restarts": "Log Compaction: large",
		}, []string{"10 kv-snapshots"}},
		"the same, with ordinary basic tests": {"basic_tests = 'ordinary'", map[string]string{"kv-snapshots/size": "Log Compaction: large"}, []string{"1.5 kv-snapshots"}},
		"a cost of the TA's":                  {"[costs]\nsafety.stage = 100", map[string]string{"kv/random": twoLeaders}, []string{"15 kv"}},
		"a share of the whole past the stage": {"[costs]\nsafety.whole = 12", map[string]string{"sessions/random": twoLeaders}, []string{"12 sessions"}},
		"a test that counts double":           {"[tests]\n'KV/speed' = 2", map[string]string{"kv/speed": "Speed: slow"}, []string{"3 kv"}},
		"an unscored test":                    {"[tests]\n'elections/random' = 0", map[string]string{"elections/random": twoLeaders, "sessions/random": twoLeaders}, []string{"5 sessions"}},
	} {
		t.Run(name, func(t *testing.T) {
			rules, err := load(t, "version = 2\n"+c.settings+hundred)
			require.NoError(t, err)
			s := failing(c.causes)
			rules.Score(s)
			var lost []string
			for _, d := range s.Deductions {
				lost = append(lost, d.Points.String()+" "+d.Stage)
			}
			assert.Equal(t, c.lost, lost)
		})
	}
}

func TestTheCauseIsTheWorst(t *testing.T) {
	s := failing(map[string]string{"elections/new-leader": race(1, 2), "replication/random": "Liveness: none", "kv/random": "Linearizability: stale"})
	Default().Score(s)
	assert.Equal(t, "Linearizability: stale", s.Cause)
}

func TestEveryPointIsAccountedFor(t *testing.T) {
	causes := []string{"Election Safety: x", "Apply Order: x", "Liveness: x", "Speed: x", "Deadlock: x", race(1, 2), race(3, 4), ": gave up"}
	all := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return !s.Stage.Core() })
	for seed := range uint64(200) {
		dice, broken := rand.New(rand.NewPCG(seed, 0)), map[string]string{}
		for range 1 + dice.IntN(12) {
			broken[all[dice.IntN(len(all))].Name] = causes[dice.IntN(len(causes))]
		}
		s := failing(broken)
		Default().Score(s)
		var earned, lost report.Points
		for _, test := range s.Tests {
			require.True(t, 0 <= test.Score && test.Score <= test.MaxScore, "seed %d: %+v", seed, test)
			earned = earned.Plus(test.Score)
		}
		for _, d := range s.Deductions {
			lost = lost.Plus(d.Points)
		}
		require.Equal(t, []report.Points{s.Score, s.MaxScore}, []report.Points{earned, earned.Plus(lost)}, "seed %d", seed)
		require.Positive(t, lost, "seed %d", seed)
	}
}

func TestASavedReportIsScoredAgain(t *testing.T) {
	saved, err := report.Read("../report/testdata/report-v1.json")
	require.NoError(t, err)
	ann := &saved.Submissions[0]
	ann.Overrule(&report.Override{Points: 2, Added: true, Reason: "appeal"}, ann.Score)
	rescore := func(text string) string {
		rules, err := load(t, text)
		require.NoError(t, err)
		rules.Rescore(saved)
		return fmt.Sprintf("%s %v/%v", ann.Status, ann.Score, ann.MaxScore)
	}
	assert.Equal(t, "error 9.5/40", rescore("require = ['sessions']"))
	assert.Contains(t, saved.Caveats, "the rubric has the stage replication, which was not run and is left out")
	assert.Equal(t, "error 9.5/30", rescore("version = 1"))
	assert.Equal(t, "pass 22/20", rescore("version = 2\nbeyond_course = 'unscored'\n[weights]\nelections = 20"))
	assert.True(t, ann.Tests[1].Unscored)
}
