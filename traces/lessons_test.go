package traces_test

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func play(t *testing.T, script string) *record.Record {
	t.Helper()
	played, err := traces.Play("test", []byte(script))
	require.NoError(t, err)
	return played
}

func scriptOf(t *testing.T, name string) string {
	t.Helper()
	lesson, err := traces.Find(name)
	require.NoError(t, err)
	return string(lesson.Script)
}

func encode(t *testing.T, r *record.Record) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, record.Write(&file, r))
	return file.String()
}

// failure returns what went wrong that the script did not expect, or "".
func failure(r *record.Record) string {
	for _, e := range r.Events {
		if e.Kind == record.Checked && e.Check.Status != record.Pass && !e.Check.Expected {
			return e.Check.Summary()
		}
	}
	return ""
}

func TestEveryLessonPassesAndRepeats(t *testing.T) {
	require.GreaterOrEqual(t, len(traces.Lessons()), 40)
	for _, lesson := range traces.Lessons() {
		t.Run(lesson.Name, func(t *testing.T) {
			t.Parallel()
			played := play(t, string(lesson.Script))
			require.Empty(t, failure(played), traces.Narrate(played))
			assert.Equal(t, record.Pass, traces.Verdict(played))
			assert.Equal(t, encode(t, played), encode(t, play(t, string(lesson.Script))))
		})
	}
}

func TestEveryLessonAsksAQuestionAndAnswersIt(t *testing.T) {
	ending := regexp.MustCompile(`\nexpect .*\n\n# Takeaway: (.*\n# )*.*\n$`)
	names := map[string]bool{}
	for _, lesson := range traces.Lessons() {
		assert.Contains(t, lesson.Question, "?", lesson.Name)
		assert.Regexp(t, ending, string(lesson.Script), lesson.Name)
		assert.False(t, names[lesson.Name], "two lessons are called %s", lesson.Name)
		names[lesson.Name] = true
	}
	assert.Equal(t, "balance-110-115", traces.Lessons()[0].Name)
}

var designLine = regexp.MustCompile(`(?m)^(flaw|with) (.*)$`)

// A wrong-design lesson must fail on the right design, and a lesson on an
// option must fail without it. Otherwise it would prove nothing of either.
func TestEveryFlawAndOptionMatters(t *testing.T) {
	flaws := map[string]bool{}
	for _, lesson := range traces.Lessons() {
		script := string(lesson.Script)
		for _, line := range designLine.FindAllStringSubmatch(script, -1) {
			if line[1] == "flaw" {
				flaws[line[2]] = true
			}
			t.Run(lesson.Name+" without "+line[0], func(t *testing.T) {
				played := play(t, strings.Replace(script, "\n"+line[0]+"\n", "\n\n", 1))
				assert.Equal(t, record.Fail, traces.Verdict(played))
				assert.Contains(t, traces.Narrate(played), "FAIL  Expectation: ")
			})
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(flawed.ByName)), slices.Collect(maps.Keys(flaws)), "each flaw has a lesson")
}

func TestTheHeadlineLessons(t *testing.T) {
	const accepted, rejected = "PASS  Porcupine: the history is linearizable", "FAILS AS EXPECTED  Porcupine: the history is NOT linearizable"
	for name, inOrder := range map[string][]string{
		"balance-110-115": {
			"B={balance=100}  D[s1]=(0, -, -)  a=10",
			"apply 11: (s1, 1, add balance 10)", "alice hears nothing", "B={balance=110}  D[s1]=(1, add balance 10, 110)  a=11",
			"n2 leads term 2",
			"apply 12: (s1, 1, add balance 10)", "alice gets 110", "11@1 12@2", "B={balance=110}  D[s1]=(1, add balance 10, 110)  a=12",
			"apply 13: (s1, 2, add balance 5)", "alice gets 115", "B={balance=115}  D[s1]=(2, add balance 5, 115)  a=13",
			"apply 14: (s1, 1, add balance 10)", "alice gets RESULT_FORGOTTEN", "B={balance=115}  D[s1]=(2, add balance 5, 115)  a=14",
			accepted,
		},
		"balance-120": {"apply 11", "apply 12", "alice gets 120", "PASS  Raft Invariants", rejected},
		"shard-move-retry": {
			"g2-3 apply 7: (s8, 1, add balance 10)", "alice hears nothing", "sends 8", "alice gets WRONG_GROUP", "install shard 8 for config 2",
			"alice gets 110 from g1-1", "alice gets 115 from g1-1", accepted,
		},
		"shard-move-without-table": {"alice hears nothing", "alice gets 120 from g1-1", "PASS  Raft Invariants", rejected},
		"append-lost-response":     {"alice hears nothing", "alice gets A from", accepted},
		"append-twice":             {"alice hears nothing", "alice gets AA from", "PASS  Raft Invariants", rejected},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			narration := traces.Narrate(play(t, scriptOf(t, name)))
			rest := narration
			for _, text := range inOrder {
				require.Contains(t, rest, text)
				_, rest, _ = strings.Cut(rest, text)
			}
			for range 20 {
				require.Equal(t, narration, traces.Narrate(play(t, scriptOf(t, name))))
			}
		})
	}
}

// Bob's 75 is right, and it is the retry that cannot have left 75 too.
func TestRecomputedResultBlamesTheRetry(t *testing.T) {
	assert.Contains(t, traces.Narrate(play(t, scriptOf(t, "recomputed-result"))), "saw 75; possible: 90")
}

// These have their cause in a step, and not in a line of the setup.
func TestALessonOnAFaultFailsWithoutIt(t *testing.T) {
	for name, step := range map[string]string{
		"lease-with-skew": "clock n1 0.5", "frozen-leader": "freeze n1|resume n1", "wiped-disk": "wipe n2", "torn-write": "tear n2",
		"partial-partition-plain": "cut n1 and n3", "leadership-transfer": "transfer n3", "figure-7": "log n5 .*",
		"add-server": "members n1 n2 n3 learners n4", "joint-consensus": "partition .*", "removed-server": "members n1 n2",
	} {
		script := regexp.MustCompile(`(?m)^(`+step+`)$`).ReplaceAllString(scriptOf(t, name), "")
		assert.Contains(t, failure(play(t, script)), "Expectation: ", name)
	}
}

func TestASavedRecordTellsTheSameStory(t *testing.T) {
	played := play(t, scriptOf(t, "balance-120"))
	saved, err := record.Read(strings.NewReader(encode(t, played)))
	require.NoError(t, err)
	assert.Equal(t, traces.Narrate(played), traces.Narrate(saved))
	assert.Equal(t, record.Pass, traces.Verdict(saved))
}

// The stepper's "what if" rests on this.
func TestAPrefixOfAScriptPlaysAsTheScriptBegins(t *testing.T) {
	lines := strings.Split(scriptOf(t, "balance-110-115"), "\n")
	whole := play(t, strings.Join(lines, "\n")).Events
	var steps []int
	for i, e := range whole {
		if e.Kind == record.Step && e.Text != "" {
			require.Equal(t, lines[e.Line-1], e.Text)
			steps = append(steps, i)
		}
	}
	for i, next := range steps[1:] {
		prefix := play(t, strings.Join(lines[:whole[steps[i]].Line], "\n"))
		require.Equal(t, whole[:next], prefix.Events[:next])
		require.Equal(t, record.Pass, traces.Verdict(prefix))
	}
}
