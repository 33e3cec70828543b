package linearizability

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func uniquePuts(r *rand.Rand, n int, _ cell) Input { return withValue(pick(r, Get, Put), tagged(n)) }
func uniqueAppends(r *rand.Rand, n int, _ cell) Input {
	return withValue(pick(r, Get, Append), tagged(n))
}

func uniqueSwaps(r *rand.Rand, n int, current cell) Input {
	swap := Input{Kind: CAS, Expect: current.value, Value: strconv.Itoa(n + 2)}
	return pick(r, Input{Kind: Read}, Input{Kind: Write, Value: swap.Value}, swap, swap)
}

// problemOf is a history of one key, as Check would pose it.
func problemOf(h History, initial string) (problem, budget) {
	c := checker{history: h, opts: Options{Initial: initial, Steps: DefaultSteps, Memory: DefaultMemory}}
	c.meter.nextReport = math.MaxInt64
	return c.problem(&key{indexes: everyIndex(h)}), c.budget()
}

func TestDirectVerdictsArePorcupines(t *testing.T) {
	for name, requests := range map[string]request{"puts": uniquePuts, "appends": uniqueAppends, "both": unique, "swaps": uniqueSwaps} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const histories, bare = 600, 10 // past which appends are too hard for Porcupine alone
			verdicts := map[Verdict]int{}
			for seed := range uint64(histories) {
				r := rand.New(rand.NewPCG(seed, 0))
				w := workload{
					request: requests, operations: pick(r, 6, bare, 40), clients: 1 + r.IntN(5), keys: 1,
					unknown: pick(r, 0, 0.1), failed: 0.05, initial: pick(r, "", "1"),
				}
				h := w.run(r)
				for range r.IntN(3) {
					damage(r, h)
				}
				p, b := problemOf(h, w.initial)
				found := p.directly(b)
				verdicts[found.verdict]++
				require.Equal(t, p.thriftily(b).verdict, found.verdict, "seed %d: %v", seed, h)
				if len(h) <= bare {
					require.Equal(t, porcupineAccepts(h, w.initial), found.verdict == Linearizable, "seed %d: %v", seed, h)
				}
				if found.verdict == Linearizable {
					require.True(t, isLinearization(h, appendIndexes(nil, found.order), newStore(w.initial)), "seed %d: %v", seed, h)
				}
			}
			assert.Zero(t, verdicts[Inconclusive])
			assert.Greater(t, verdicts[Linearizable], histories/5)
			assert.Greater(t, verdicts[NotLinearizable], histories/5)
		})
	}
}

func TestAnswersThatNameNoOneWriteAreLeftToTheSearch(t *testing.T) {
	for name, h := range map[string]History{
		"a value written twice": sequence(wrote(Put, "A"), wrote(Put, "A"), saw(Get, "A")),
		"the initial value":     sequence(wrote(Put, ""), saw(Get, "")),
		"two spellings":         sequence(wrote(Append, "1"), wrote(Append, "2"), wrote(Append, "12"), saw(Get, "12")),
		"a put or an append":    sequence(wrote(Append, "A"), wrote(Put, "A"), saw(Get, "A")),
	} {
		p, b := problemOf(h, "")
		assert.Equal(t, Inconclusive, p.directly(b).verdict, name)
	}
}

func TestSwapsCannotFeedEachOther(t *testing.T) {
	swap := func(from, to string) Operation {
		return Operation{Input: Input{Kind: CAS, Expect: from, Value: to}, Output: Output{Outcome: OK}, Call: 1, Return: 2}
	}
	p, b := problemOf(History{swap("1", "2"), swap("2", "1")}, "")
	assert.Equal(t, NotLinearizable, p.directly(b).verdict)
}

// busyKey is a correct history of one key but for one read, two thirds of the way
// in. That read sees what a write left, though a later write had returned too.
func busyKey(requests request, clients, operations int, seed uint64) (h History, stale int) {
	h = workload{request: requests, operations: operations, clients: clients, keys: 1}.run(rand.New(rand.NewPCG(seed, 0)))
	lastBefore := func(instant int64, wanted func(Operation) bool) Operation {
		earlier := slices.DeleteFunc(slices.Clone(h), func(o Operation) bool { return o.Return >= instant || !wanted(o) })
		return earlier[len(earlier)-1]
	}
	isRead := func(o Operation) bool { return o.Input.Kind == Get }
	stale = 2 * operations / 3
	stale += slices.IndexFunc(h[stale:], isRead)
	newer := lastBefore(h[stale].Call, func(o Operation) bool { return !isRead(o) })
	h[stale].Output = lastBefore(newer.Call, isRead).Output
	return h, stale
}

func TestTheStaleReadOnABusyKeyIsBlamedWithoutASearch(t *testing.T) {
	for _, c := range []struct {
		write               request
		clients, operations int
		seeds               uint64
	}{
		{uniquePuts, 10, 300, 20}, {uniquePuts, 100, 1000, 3}, {uniquePuts, 40, 5000, 1},
		{uniqueAppends, 10, 300, 5}, {uniqueAppends, 100, 1000, 1},
	} {
		for seed := range c.seeds {
			name := fmt.Sprintf("%d clients, %d operations, seed %d", c.clients, c.operations, seed)
			h, stale := busyKey(c.write, c.clients, c.operations, seed)
			result := Check(h, Options{})
			require.Equal(t, NotLinearizable, result.Verdict, name)
			assert.Equal(t, stale, result.Violation.Culprit, name)
			assert.Equal(t, StaleRead, result.Violation.Pattern, name)
			assert.NotEmpty(t, result.Violation.Possible, name)
			assert.LessOrEqual(t, len(result.Witness), 9, name)
			assert.Less(t, result.Steps, int64(200*c.operations), name)

			h[stale].Output = Output{Outcome: Unknown}
			result = Check(h, Options{})
			require.Equal(t, Linearizable, result.Verdict, name)
			assert.True(t, isLinearization(h, result.Order, newStore("")), name)
		}
	}
}

// Porcupine may try steps in any order, and again.
func TestAStepDependsOnItsArgumentsAlone(t *testing.T) {
	for name, requests := range crowded {
		r := rand.New(rand.NewPCG(1, 0))
		p, b := problemOf(workload{request: requests, operations: 30, clients: 4, keys: 1, unknown: 0.1}.run(r), "")
		s := newSearch(p, unlimited, b)
		s.traceReads(p)

		var again []func()
		for nodes := []*node{s.root(p.start)}; len(nodes) > 0 && len(again) < 300; {
			from := nodes[len(nodes)-1]
			nodes = nodes[:len(nodes)-1]
			for _, id := range from.waiting {
				first := s.step(from, &s.moves[id])
				again = append(again, func() {
					second := s.step(from, &s.moves[id])
					require.True(t, reflect.DeepEqual(first, second), name)
				})
				if first.to != nil {
					nodes = append(nodes, first.to)
				}
			}
		}
		require.Greater(t, len(again), 20, name)
		r.Shuffle(len(again), func(i, j int) { again[i], again[j] = again[j], again[i] })
		for _, step := range again {
			step()
		}
	}
}
