package linearizability

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplainsEachPattern(t *testing.T) {
	for summary, c := range map[string]struct {
		history        History
		counterexample []int
	}{
		"stale read on key k: saw 1; possible: 2": {
			sequence(wrote(Write, "0"), wrote(Write, "1"), saw(Read, "1"), wrote(Write, "2"), saw(Read, "1"), wrote(Write, "3")), []int{1, 3, 4},
		},
		`stale read on key k: saw ""; possible: A`:        {sequence(wrote(Put, "A"), saw(Get, "")), []int{0, 1}},
		"lost write on key k: saw B; possible: AB":        {sequence(wrote(Append, "A"), wrote(Append, "B"), saw(Get, "B")), []int{0, 1, 2}},
		"lost write on key k: saw 5; possible: 15":        {sequence(added(10, "10"), added(5, "5")), []int{0, 1}},
		"applied twice on key k: saw 120; possible: 110":  {sequence(wrote(Put, "100"), added(10, "120")), []int{0, 1}},
		`applied twice on key k: saw AA; possible: "", A`: {sequence(wrote(Append, "A").but(Unknown), saw(Get, "AA")), []int{0, 1}},
		"read of a failed write on key k: saw 2; possible: 1": {
			sequence(wrote(Write, "1"), wrote(Write, "2").but(Failed), saw(Read, "2")), []int{0, 1, 2},
		},
		"impossible answer on key k: saw 9; possible: 1": {sequence(wrote(Write, "1"), saw(Read, "9")), []int{0, 1}},
		// A stale read and the failed write explain this equally well.
		"stale read or read of a failed write on key k: saw 1; possible: 2": {
			sequence(wrote(Write, "1"), wrote(Write, "2"), wrote(Write, "1").but(Failed), saw(Read, "1")), []int{0, 1, 2, 3},
		},
	} {
		result := Check(c.history, Options{})
		assert.Equal(t, summary, result.Summary())
		assert.Equal(t, c.counterexample, result.Witness, summary)
	}
}

func TestEveryViolationHasAReason(t *testing.T) {
	for reason, history := range map[string]History{
		"It also fits if write k 1 (operation 3) took effect, though it is logged as failed.": sequence(
			wrote(Write, "1"), wrote(Write, "2"), wrote(Write, "1").but(Failed), saw(Read, "1")),
		"No write that can have run before read k (operation 2) returned has the value 9.": sequence(wrote(Write, "1"), saw(Read, "9"), wrote(Write, "9")),
		"No order of the operations up to get k (operation 3) lets it see BA.":             sequence(wrote(Append, "A"), wrote(Append, "B"), saw(Get, "BA")),
		"No order of the operations up to get k (operation 2) lets it see 7.":              sequence(added(10, "10"), saw(Get, "7")),
	} {
		assert.Contains(t, Check(history, Options{}).Violation.Reason(), reason)
	}
}

func TestACounterexampleStaysSmallInALongHistory(t *testing.T) {
	h := workload{request: unique, operations: 1500, clients: 10, keys: 1, unknown: 0.05}.run(rand.New(rand.NewPCG(1, 0)))
	last := 1200 + slices.IndexFunc(h[1200:], func(o Operation) bool { return o.Output.Value != "" })
	h[last].Output.Value = ""

	result := Check(h, Options{})
	require.Equal(t, NotLinearizable, result.Verdict)
	assert.Equal(t, last, result.Violation.Culprit)
	assert.LessOrEqual(t, len(result.Witness), 8)
}

func TestOneReadAfterManyAppends(t *testing.T) {
	var appends []Operation
	var parts []string
	for i := range 400 {
		appends, parts = append(appends, wrote(Append, tagged(i))), append(parts, tagged(i))
	}
	for pattern, read := range map[Pattern][]string{
		LostWrite:    slices.Concat(parts[:200], parts[201:]),
		AppliedTwice: slices.Concat(parts[:201], parts[200:]),
	} {
		result := Check(sequence(append(appends, saw(Get, strings.Join(read, "")))...), Options{})
		require.Equal(t, NotLinearizable, result.Verdict)
		assert.Equal(t, pattern, result.Violation.Pattern)
		assert.Equal(t, []int{0, 200, 400}, result.Witness, "the first append shows where the value began")
	}
}

func TestABalanceThatFallsAmongUnknownDeposits(t *testing.T) {
	var steps []Operation
	for i := range int64(100) {
		steps = append(steps, added(i+1, "").but(Unknown))
	}
	result := Check(sequence(append(steps, saw(Get, "500"), saw(Get, "499"))...), Options{Steps: 500_000})
	assert.Equal(t, []int{100, 101}, result.Witness)
}

func TestAHundredUnknownAppends(t *testing.T) {
	same := func(int) string { return "a" }
	nested := func(i int) string { return strings.Repeat("a", i+1) }
	for name, c := range map[string]struct {
		history History
		want    Verdict
	}{
		"a few seen":             {unknownAppends(100, tagged, "<70>", "<70><3><99>", "<70><3><99><41>"), Linearizable},
		"seen in two orders":     {unknownAppends(100, tagged, "<70><3>", "<3><70><99>"), NotLinearizable},
		"one seen twice":         {unknownAppends(100, tagged, "<70><3><70>"), NotLinearizable},
		"bare numbers":           {unknownAppends(100, strconv.Itoa, "7031", "7031994112"), Linearizable},
		"bare numbers vanish":    {unknownAppends(100, strconv.Itoa, "7031994112", "7031"), NotLinearizable},
		"all alike":              {unknownAppends(100, same, "aaa", strings.Repeat("a", 100)), Linearizable},
		"all alike, one more":    {unknownAppends(100, same, "aaa", strings.Repeat("a", 101)), NotLinearizable},
		"within one another":     {unknownAppends(100, nested, "aaaaa", strings.Repeat("a", 30)), Linearizable},
		"within, and then fewer": {unknownAppends(100, nested, strings.Repeat("a", 30), "aaaaa"), NotLinearizable},
	} {
		assert.Equal(t, c.want, Check(c.history, Options{}).Verdict, name)
	}
}

// subsetSum asks for an odd balance from even deposits. Only trying every
// subset shows that there is none.
func subsetSum(key string) History {
	var steps []Operation
	for i := range 40 {
		steps = append(steps, added(int64(2*i+2), "").but(Unknown))
	}
	h := sequence(append(steps, saw(Get, "801"))...)
	for i := range h {
		h[i].Input.Key = key
	}
	return h
}

func TestRunningOutIsInconclusive(t *testing.T) {
	h := slices.Concat(sequence(wrote(Put, "A")), subsetSum("hard"))
	for summary, opts := range map[string]Options{
		"the search of key hard ran out of its budget of 5000 steps":          {Steps: 5000},
		"the search of key hard ran out of its budget of 0.125 MiB of memory": {Memory: 1 << 17},
	} {
		result := Check(h, opts)
		assert.Equal(t, Inconclusive, result.Verdict)
		assert.Equal(t, []string{"hard"}, result.Undecided)
		assert.Equal(t, summary, result.Summary())
	}
}

func TestNoBudgetTurnsAVerdictAround(t *testing.T) {
	for seed := range uint64(40) {
		h, initial := smallHistory(seed, crowded["strings"])
		want := Check(h, Options{Initial: initial}).Verdict
		for steps := int64(1); steps < 200; steps += 3 {
			got := Check(h, Options{Initial: initial, Steps: steps}).Verdict
			require.Contains(t, []Verdict{want, Inconclusive}, got, "seed %d, %d steps", seed, steps)
		}
	}
}

func TestAViolationIsReportedThoughAnotherKeyRanOut(t *testing.T) {
	h := slices.Concat(subsetSum("hard"), sequence(wrote(Put, "A"), saw(Get, "B")))
	result := Check(h, Options{Steps: 5000})
	require.Equal(t, NotLinearizable, result.Verdict)
	assert.Equal(t, "k", result.Violation.Key)
}

func TestALongCheckShowsProgress(t *testing.T) {
	t.Parallel()
	var reports []Progress
	Check(subsetSum("hard"), Options{Steps: progressInterval, Progress: func(p Progress) { reports = append(reports, p) }})
	require.NotEmpty(t, reports)
	assert.Equal(t, Progress{Key: "hard", Keys: 1, Steps: reports[0].Steps}, reports[0])
	assert.GreaterOrEqual(t, reports[0].Steps, int64(progressInterval))
}

func TestResultsRepeatInsideABubble(t *testing.T) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 0))
		h := workload{request: unique, operations: 300, clients: 6, keys: 3, unknown: 0.1}.run(r)
		damage(r, h)
		want := Check(h, Options{})
		synctest.Test(t, func(t *testing.T) { assert.Equal(t, want, Check(h, Options{})) })
	}
}

func TestAMalformedHistoryNeverPasses(t *testing.T) {
	for flaw, h := range map[string]History{
		`operation 1 is of the unknown kind "delete"`: sequence(wrote("delete", "")),
		`operation 1 has the unknown outcome ""`:      sequence(wrote(Put, "A").but("")),
		"line 7 returns before its call":              {{Input: Input{Kind: Get}, Output: Output{Outcome: OK}, Call: 2, Return: 1, Line: 7}},
		"operation 2 mixes versioned and plain":       sequence(wrote(PutVersioned, "A"), saw(Get, "A")),
	} {
		result := Check(h, Options{})
		assert.Equal(t, Inconclusive, result.Verdict)
		assert.Contains(t, result.Summary(), flaw)
	}
}

func TestExplanationsAreSafeAndShort(t *testing.T) {
	long := strings.Repeat("é", 5000)
	text := Check(sequence(wrote(Put, long+"\x1b[2J"+long), saw(Get, long+"\n"+long)), Options{}).Explain()
	assert.NotContains(t, text, "\x1b")
	assert.Contains(t, text, `é\x1b[2Jé`, "the place where the values differ is shown")
	assert.Less(t, len(text), 1000)
}

func TestDifferentValuesNeverLookTheSame(t *testing.T) {
	gap := strings.Repeat("-", 100)
	var h History
	for _, parts := range []string{"a1", "a2", "b1", "b2"} {
		value := gap + parts[:1] + gap + parts[1:] + gap
		h = append(h, wrote(Put, value), saw(Get, value))
	}
	lines, looks := Result{}.Describe(h), map[string]bool{}
	for i := 0; i < len(lines); i += 2 {
		look := strings.TrimPrefix(lines[i+1], "get → ")
		assert.Equal(t, "put "+look+" → ok", lines[i], "one value looks the same wherever it stands")
		looks[look] = true
	}
	assert.Len(t, looks, 4)
}

func TestWords(t *testing.T) {
	assert.Equal(t, "add balance 10", Input{Kind: Add, Key: "balance", Amount: 10}.String())
	assert.Equal(t, "cas nil 2", Input{Kind: CAS, Value: "2"}.String())
	assert.Equal(t, `put-versioned k "a b" at version 3`, Input{Kind: PutVersioned, Key: "k", Value: "a b", Version: 3}.String())
	assert.Equal(t, "110", Output{Outcome: OK, Value: "110"}.String())
	assert.Equal(t, "OVERFLOW", Output{Outcome: OK, Refusal: Overflow}.String())
	assert.Equal(t, `get → ""`, saw(Get, "").String())
	assert.Equal(t, `""`, saw(Get, "").Answer())
	assert.Equal(t, "ok", wrote(Put, "").Answer())
	assert.Equal(t, "unknown", Output{Outcome: Unknown}.String())
}

func TestRecorderOrdersConcurrentClients(t *testing.T) {
	var recorder Recorder
	var clients sync.WaitGroup
	var mu sync.Mutex
	server := newStore("")
	for client := range 4 {
		clients.Go(func() {
			for range 50 {
				in := Input{Kind: Add, Key: "k", Amount: 1}
				done := recorder.Call(strconv.Itoa(client), in)
				mu.Lock()
				out := server.do(in)
				mu.Unlock()
				done(out)
			}
		})
	}
	clients.Wait()
	recorder.Call("gone", Input{Kind: Get, Key: "k"})

	h := recorder.History()
	require.Len(t, h, 201)
	assert.Equal(t, Unknown, h[200].Output.Outcome)
	assert.EqualValues(t, 401, h[200].Call)
	assert.Equal(t, Linearizable, Check(h, Options{}).Verdict)
}
