package linearizability

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (o Operation) during(call, end int64) Operation {
	o.Call, o.Return = call, end
	return o
}

func (o Operation) on(key string) Operation {
	o.Input.Key = key
	return o
}

func TestAReadIsNotBlamedForALaterAnswer(t *testing.T) {
	result := Check(History{added(10, "99").during(1, 4), saw(Get, "10").during(2, 3)}, Options{})
	assert.Equal(t, "impossible answer: saw 99; possible: 10", result.Summary())
}

func TestTheFirstWrongAnswerMayBeOnAnyKey(t *testing.T) {
	result := Check(History{
		wrote(Put, "A").on("first").during(1, 2),
		saw(Get, "B").on("first").during(3, 6),
		saw(Get, "C").on("second").during(4, 5),
	}, Options{})
	assert.Equal(t, 2, result.Violation.Culprit)
}

// One answer is replaced by a value that nothing can make.
func TestTheOneFaultOfALongHistoryIsBlamed(t *testing.T) {
	for name, requests := range crowded {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(8) {
				r := rand.New(rand.NewPCG(seed, 0))
				h := workload{request: requests, operations: 200, clients: 5, keys: 2, unknown: 0.03, failed: 0.03}.run(r)
				from := r.IntN(100)
				fault := from + slices.IndexFunc(h[from:], func(o Operation) bool { return o.Output.Value != "" })
				h[fault].Output.Value = "never written"

				v := Check(h, Options{}).Violation
				require.NotNil(t, v, "seed %d", seed)
				assert.Equal(t, fault, v.Culprit, "seed %d", seed)
				assert.NotEmpty(t, v.Possible, "seed %d", seed)
			}
		})
	}
}
