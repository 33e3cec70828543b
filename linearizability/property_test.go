package linearizability

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func smallHistory(seed uint64, requests request) (h History, initial string) {
	r := rand.New(rand.NewPCG(seed, 0))
	w := workload{
		request: requests, operations: 2 + r.IntN(7), clients: 1 + r.IntN(4), keys: pick(r, 1, 1, 1, 2),
		unknown: pick(r, 0, 0.2, 0.5), failed: 0.1, initial: pick(r, "", "", "1"),
	}
	h = w.run(r)
	for range r.IntN(4) {
		damage(r, h)
	}
	if r.IntN(8) == 0 { // a coarse clock, with equal stamps
		for i := range h {
			h[i].Call, h[i].Return = h[i].Call/4, h[i].Return/4
		}
	}
	return h, w.initial
}

func TestAgreesWithTryingEveryOrder(t *testing.T) {
	const histories = 10_000
	for name, requests := range crowded {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdicts := map[Verdict]int{}
			for seed := range uint64(histories) {
				h, initial := smallHistory(seed, requests)
				result := Check(h, Options{Initial: initial})
				verdicts[result.Verdict]++
				if anyOrderWorks(h, everyIndex(h), newStore(initial)) {
					require.Equal(t, Linearizable, result.Verdict, "seed %d: %v", seed, h)
					require.True(t, isLinearization(h, result.Order, newStore(initial)), "seed %d: order %v of %v", seed, result.Order, h)
				} else {
					require.Equal(t, NotLinearizable, result.Verdict, "seed %d: %v", seed, h)
					confirmViolation(t, seed, h, initial, result)
				}
			}
			assert.Greater(t, verdicts[Linearizable], histories/10)
			assert.Greater(t, verdicts[NotLinearizable], histories/10)
		})
	}
}

func confirmViolation(t *testing.T, seed uint64, h History, initial string, result Result) {
	t.Helper()
	require.False(t, anyOrderWorks(h, result.Witness, newStore(initial)),
		"seed %d: counterexample %v can be ordered with the help of others in %v", seed, result.Witness, h)
	v := result.Violation
	require.Contains(t, result.Witness, v.Culprit, "seed %d", seed)

	require.Equal(t, firstWrongAnswer(h, initial), v.Culprit, "seed %d: %v", seed, h)

	known := knownAt(h, v.Culprit)
	works := func(answer Output) bool {
		mended := slices.Clone(known)
		if o := &mended[v.Culprit]; o.Input.Kind == CAS {
			o.Input.Kind, o.Output = Read, Output{Outcome: OK, Value: answer.Value}
		} else {
			o.Output = answer
		}
		return anyOrderWorks(mended, everyIndex(h), newStore(initial))
	}
	require.NotEmpty(t, v.Possible, "seed %d: %v", seed, h)
	for _, answer := range v.Possible {
		require.True(t, works(answer), "seed %d: %v is not possible in %v", seed, answer, h)
	}
	if kind := h[v.Culprit].Input.Kind; v.PossibleIsComplete && (kind == Get || kind == Read) {
		tried := map[Output]bool{}
		for _, o := range h {
			answer := Output{Outcome: OK, Value: o.Input.Value + o.Output.Value}
			if tried[answer] {
				continue
			}
			tried[answer] = true
			require.Equal(t, works(answer), slices.Contains(v.Possible, answer), "seed %d: is %v possible in %v?", seed, answer, h)
		}
	}
}

// Check takes these ways only on histories too long for the oracle, or that it
// cannot decide directly.
func TestShortcutsNeverContradictTheOracle(t *testing.T) {
	for name, requests := range crowded {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var ordered, refuted int
			for seed := range uint64(1000) {
				h, initial := smallHistory(seed, requests)
				h = slices.DeleteFunc(h, func(o Operation) bool { return o.Input.Key != "0" })
				if len(h) == 0 {
					continue
				}
				p, b := problemOf(h, initial)
				legal := anyOrderWorks(h, everyIndex(h), newStore(initial))

				require.Equal(t, legal, p.thriftily(b).verdict == Linearizable, "seed %d: %v", seed, h)
				if found := p.inStrides(1+int(seed%2), b); found.verdict == Linearizable {
					ordered++
					require.True(t, isLinearization(h, appendIndexes(nil, found.order), newStore(initial)), "seed %d: %v", seed, h)
				}
				if p.refutedNear(h[int(seed)%len(h)].Return, b) {
					refuted++
					require.False(t, legal, "seed %d: %v", seed, h)
				}
				firmer, possible := p.requiringWhatWasRead(b)
				require.Equal(t, legal, possible && firmer.search(unlimited, b).verdict == Linearizable, "seed %d: %v", seed, h)
				if easier, ok := p.excusing(); ok && legal {
					require.Equal(t, Linearizable, easier.search(0, b).verdict, "seed %d: %v", seed, h)
				}
			}
			assert.Greater(t, ordered, 50)
			assert.Greater(t, refuted, 50)
		})
	}
}

func TestLongHistoriesOfACorrectServerPass(t *testing.T) {
	for name, requests := range crowded {
		w := workload{request: requests, operations: 600, clients: 5, keys: 1, unknown: 0.05, failed: 0.05}
		h := w.run(rand.New(rand.NewPCG(1, 0)))
		result := Check(h, Options{})
		require.Equal(t, Linearizable, result.Verdict, name)
		assert.True(t, isLinearization(h, result.Order, newStore("")), name)
	}
}
