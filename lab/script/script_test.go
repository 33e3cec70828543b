package script_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/traces"
)

func Example() {
	parsed, _ := script.Parse("Cluster 3\nelect N1  # the first leader\nrepeat 2 crash-at leader after-save skip 0")
	for _, step := range parsed.Actions() {
		fmt.Printf("%T: %v\n", step, step)
	}
	// Output:
	// script.Elect: elect n1
	// script.Repeat: repeat 2 crash-at leader after-save
}

func parse(t *testing.T, text string) *script.Script {
	t.Helper()
	parsed, err := script.Parse(strings.ReplaceAll(text, "; ", "\n"))
	require.Nil(t, err, text)
	return parsed
}

// everyStep has each verb, in the very words that it prints.
var everyStep = []string{
	`version 3; cluster 3 spares 2; stage kv; log n1 1 1 4; term 5; flaw no-dedup; with timers; with lease 300ms; with seed 0; with max-log-bytes 900; ` +
		`client alice window 2; register bob at n2; register alice; campaign n1 n2; elect leader; propose x "two words" "at" at n1; snapshot n1; ` +
		`isolate leader; wait 1.5s; timers off; repeat 2 retry alice 3 at n1; interrupt 1ms repeat 2 alice put "" "a = b"; alice get k; alice append k v; ` +
		`alice add k -5 for order-7; alice withdraw k 5; alice read k at n3; alice status 0; alice send -1 add k 1 acked 2; alice close; ` +
		`alice keep-alive; expire bob; quota 0; goal not linearizable; expect linearizable; expect invariants hold; expect broken election-safety; ` +
		`expect effects 2; expect alice got "OK"; expect alice got OK; expect all k = ""; expect n1 leader is down; expect n1 log 1@1 2@3; ` +
		`expect n1 entry 2 (s1, 1, add k 1); expect n1 session alice none; expect n1 has voters n1 n2, learners n3; expect n1 has-applied "two words"; expect n1 vote none`,
	`cluster 3; client alice; partition n1 alice | n2; cut n1 to n2 n3; cut leader and alice; mend; mend n1 to n2; heal; crash n1 alice; restart n1; ` +
		`crash-at n1 before-save skip 2; lose next reply to alice; hold next 3 call from n1 to n2 above-term 4; duplicate every entries; copy 7; ` +
		`stop lose every message; forward answer; release message from n1; deliver copies 4 5 together; remember call; resend 9; freeze n1; pause n1; ` +
		`resume n1; chance from n1 to n2 call-drop 0.25 timeout 1s; chance none; clock n1 0.5; wipe n1; tear n1; corrupt n1; slow-applies n1 20ms; ` +
		`skip-snapshot n1; members n1 n2 learners n3 at n1; transfer n2 at leader`,
	`cluster 1; groups 2 of 3; join g1 g2; leave g1; move shard 8 to g2; poll g1 g2-1; hand-over g2; register alice for k at g1; crash admin; expect g1-1 config 2: serves 0-4, awaits 8`,
	`cluster 5; with search; level; survive without leader; elect b with c; wait for term; work for 3 messages; resend to a 5; start 12 at c; route p to b; cut a to b; expect a is leader`,
}

func TestEveryStepPrintsAsItIsRead(t *testing.T) {
	var verbs []string
	for _, text := range everyStep {
		assert.Equal(t, strings.ReplaceAll(text, "; ", "\n")+"\n", parse(t, text).String())
		for line := range strings.SplitSeq(text, "; ") {
			verbs = append(verbs, strings.Fields(line)[0])
		}
	}
	assert.Subset(t, verbs, fault.Verbs(), "a new move needs a line in everyStep")
}

func TestEveryLessonReadsBack(t *testing.T) {
	for _, lesson := range traces.Lessons() {
		first, err := script.Parse(string(lesson.Script))
		require.Nil(t, err, lesson.Name)
		again, err := script.Parse(first.String())
		require.Nil(t, err, lesson.Name)
		steps := slices.DeleteFunc(first.Lines, func(line script.Line) bool { return line.Step == nil })
		require.Len(t, again.Lines, len(steps), lesson.Name)
		for i, line := range again.Lines {
			assert.Equal(t, steps[i].Step, line.Step, lesson.Name)
			assert.Equal(t, steps[i].Number, line.Number, lesson.Name)
		}
	}
}

func TestAClientMayHaveTheNameOfAVerbOrARole(t *testing.T) {
	steps := parse(t, "cluster 3; client mend; client leader; mend put k v; mend; crash leader; expect leader got OK").Actions()
	assert.IsType(t, script.Call{}, steps[2])
	assert.IsType(t, fault.Mend{}, steps[3])
	assert.Equal(t, script.Expect{Claim: script.Got{Client: "leader", Answer: "OK"}}, steps[5])
}

func TestASearchHasStepsOfItsOwn(t *testing.T) {
	for text, want := range map[string]string{
		"cluster 3; level":                   `"level" is a step of a search, and needs the line "with search"`,
		"cluster 3; crash a":                 `unknown node or client "a"`,
		"cluster 3; with search; propose x":  `a script "with search" cannot have "propose"`,
		"cluster 3; with search; levvl":      `did you mean "level"?`,
		"cluster 3; with search; elect a":    "the word is missing; the choices are with",
		"cluster 4; with search; elect a":    "a search has a cluster of 3 or of 5",
		"cluster 3; with search; start 99 a": "the count must be from 0 to 24",
	} {
		_, err := script.Parse(strings.ReplaceAll(text, "; ", "\n"))
		require.NotNil(t, err, text)
		assert.Contains(t, err.Message, want)
	}
}

func TestAShrunkScriptIsWrittenForItsReader(t *testing.T) {
	shrunk := parse(t, "cluster 3; with search; level; mend; start 1 at a; crash b").Without([]int{1})
	assert.Regexp(t, `^# Two lines\n#\n# of prose.\ncluster 3\nwith search\nlevel +# the faults end.*\nstart 1 at a +# call Start so many times\ncrash b\n$`,
		shrunk.Annotated("Two lines\n\nof prose."))
}
