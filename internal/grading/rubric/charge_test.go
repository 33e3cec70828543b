package rubric

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// hundred is the stages of a starter that attempts nothing optional.
const hundred = "\n[weights]\nelections = 15\nreplication = 20\npersistence = 15\nsnapshots = 15\nkv = 15\nkv-snapshots = 10\nsessions = 10"

var (
	safety, crash, liveness, race, budget = record.ElectionSafety, record.Panic, record.Liveness, record.DataRace, record.Speed
	noVerdict                             record.Rule
)

// failing is a submission that passes every test but these, which break rules.
func failing(scenarios []scenario.Scenario, rules map[string]record.Rule) *report.Submission {
	s := new(report.Submission)
	for _, sc := range scenarios {
		test := report.Test{Name: sc.Name, Stage: string(sc.Stage), Status: report.Pass, Runs: 1, BeyondCourse: sc.Beyond}
		if rule, ok := rules[sc.Name]; ok {
			if test.Status = report.Fail; rule != noVerdict {
				test.Enter(rule.Broken(nil, "in %s", sc.Name))
			}
		}
		s.Tests = append(s.Tests, test)
	}
	return s
}

func TestWhatFailuresCost(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		rules    map[string]record.Rule
		lost     []string
	}{
		"a test loses its share": {"", map[string]record.Rule{"elections/new-leader": liveness}, []string{"4 Liveness (liveness): elections/new-leader"}},
		"an even cluster, in three tests": {
			"", map[string]record.Rule{"elections/no-quorum": safety, "elections/random": safety, "replication/even-split": safety},
			[]string{
				"1.2 Election Safety (safety): elections/no-quorum and 1 more", "0.5 Election Safety (safety): replication/even-split",
				"3.3 a safety failure caps the total at 95%: elections/no-quorum",
			},
		},
		"many races, one in a basic test": {
			"", map[string]record.Rule{"replication/basic": race, "persistence/restarts": race, "snapshots/install": race},
			[]string{"1.23 Data Race (race): replication/basic", "1.71 Data Race (race): persistence/restarts", "0.06 Data Race (race): snapshots/install"},
		},
		"no snapshot code":                    {"", map[string]record.Rule{"kv-snapshots/size": record.LogCompaction}, []string{"10 a basic test fails: kv-snapshots/size"}},
		"the same, with ordinary basic tests": {"basic_tests = 'ordinary'\n[costs]\nbudget.least = 0", map[string]record.Rule{"kv-snapshots/size": record.LogCompaction}, []string{"1 Log Compaction (budget): kv-snapshots/size"}},
		"a cap that is more than the stage": {
			"[costs]\nsafety.least = 12", map[string]record.Rule{"sessions/random": safety},
			[]string{"1 Election Safety (safety): sessions/random", "11 a safety failure caps the total at 88%: sessions/random"},
		},
		"a test that counts double": {"[tests]\n'Elections/new-leader' = 2", map[string]record.Rule{"elections/new-leader": liveness}, []string{"6 Liveness (liveness): elections/new-leader"}},
		"an unscored test":          {"[tests]\n'elections/random' = 0", map[string]record.Rule{"elections/random": safety}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			rules, err := load(t, "version = 3\n"+c.settings+hundred)
			require.NoError(t, err)
			s := failing(scenario.All(), c.rules)
			rules.Score(s)
			var lost []string
			for _, d := range s.Deductions {
				lost = append(lost, d.Points.String()+" "+d.Why())
			}
			assert.Equal(t, c.lost, lost)
		})
	}
}

func TestTheCauseIsTheWorst(t *testing.T) {
	s := failing(scenario.All(), map[string]record.Rule{"elections/new-leader": race, "replication/random": liveness, "kv/random": safety})
	Default().Score(s)
	assert.Equal(t, "Election Safety (§5.2): in kv/random", s.Cause)
}

// sample is some stages of one part or of all, under the default rubric, and some failures.
type sample struct {
	*rand.Rand
	rules     *Rubric
	scenarios []scenario.Scenario
	broken    map[string]record.Rule
}

func forSamples(t *testing.T, check func(*testing.T, sample)) {
	all, defaults := scenario.All(), Default()
	for seed := range uint64(300) {
		s := sample{Rand: rand.New(rand.NewPCG(seed, 0)), broken: map[string]record.Rule{}}
		part := append(scenario.Parts(), "", "", "")[s.IntN(7)]
		absent := scenario.Stages()[s.IntN(len(scenario.Stages()))]
		s.rules = defaults.For(part, "")
		s.scenarios = slices.DeleteFunc(slices.Clone(all), func(sc scenario.Scenario) bool {
			return sc.Stage == absent || part != "" && sc.Stage.Part() != part || s.rules.Weights[string(sc.Stage)] == 0
		})
		for range s.IntN(1 << s.IntN(7)) {
			s.broken[s.someTest()] = s.someRule()
		}
		if check(t, s); t.Failed() {
			t.Fatalf("on seed %d, with %v", seed, s.broken)
		}
	}
}

func (s sample) someTest() string { return s.scenarios[s.IntN(len(s.scenarios))].Name }

func (s sample) someRule() record.Rule {
	return []record.Rule{safety, crash, liveness, race, race, budget, budget, noVerdict}[s.IntN(8)]
}

func (s sample) score(broken map[string]record.Rule) *report.Submission {
	graded := failing(s.scenarios, broken)
	s.rules.Score(graded)
	return graded
}

func TestFailingOneMoreTestNeverRaisesTheScore(t *testing.T) {
	forSamples(t, func(t *testing.T, s sample) {
		before := s.score(s.broken).Score
		for range 5 {
			more := map[string]record.Rule{s.someTest(): s.someRule()}
			maps.Copy(more, s.broken)
			assert.LessOrEqual(t, s.score(more).Score, before)
		}
	})
}

func TestAStageEarnsNoMoreThanTheSharesOfItsPassingTests(t *testing.T) {
	forSamples(t, func(t *testing.T, s sample) {
		graded := s.score(s.broken)
		for _, stage := range graded.Stages {
			var most, beyond report.Points
			for _, test := range graded.TestsOf(stage.Name) {
				if test.Status == report.Pass || test.Rule == race.Name || test.Rule == budget.Name {
					most = most.Plus(test.MaxScore)
				}
				if assert.Positive(t, test.MaxScore); test.BeyondCourse {
					beyond = beyond.Plus(test.MaxScore)
				}
			}
			assert.LessOrEqual(t, stage.Score, most, stage.Name)
			assert.LessOrEqual(t, beyond, stage.MaxScore/5, stage.Name)
		}
	})
}

func TestASafetyFaultCostsATwentiethAndMoreThanARace(t *testing.T) {
	forSamples(t, func(t *testing.T, s sample) {
		test := s.someTest()
		s.broken[test] = safety
		graded := s.score(s.broken)
		assert.LessOrEqual(t, float64(graded.Score), 0.95*float64(graded.MaxScore)+1e-9)

		races := map[string]record.Rule{}
		for test := range s.broken {
			races[test] = race
		}
		assert.Less(t, s.score(map[string]record.Rule{test: safety}).Score, s.score(races).Score)
	})
}

func TestCodeThatPassesTheCoursesTestsEarnsFourFifths(t *testing.T) {
	forSamples(t, func(t *testing.T, s sample) {
		broken := map[string]record.Rule{}
		for _, sc := range s.scenarios {
			if sc.Beyond {
				broken[sc.Name] = []record.Rule{safety, s.someRule()}[len(s.broken)%2]
			}
		}
		graded := s.score(broken)
		assert.GreaterOrEqual(t, float64(graded.Score), 0.8*float64(graded.MaxScore)-1e-9)
	})
}

func TestEveryPointIsAccountedFor(t *testing.T) {
	forSamples(t, func(t *testing.T, s sample) {
		graded := s.score(s.broken)
		var earned, lost report.Points
		for _, test := range graded.Tests {
			assert.True(t, 0 <= test.Score && test.Score <= test.MaxScore, "%+v", test)
			earned = earned.Plus(test.Score)
		}
		for _, d := range graded.Deductions {
			lost = lost.Plus(d.Points)
		}
		assert.Equal(t, []report.Points{graded.Score, graded.MaxScore}, []report.Points{earned, earned.Plus(lost)})
		assert.Equal(t, len(s.broken) > 0, lost > 0)
	})
}
