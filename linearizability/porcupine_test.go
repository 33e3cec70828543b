package linearizability_test

import (
	"hash/maphash"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/linearizability/historyfile"
)

// porcupineData reads Porcupine's own test histories from the module cache.
func porcupineData(tb testing.TB, pattern string) map[string]linearizability.History {
	tb.Helper()
	dir, err := exec.CommandContext(tb.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	require.NoError(tb, err)
	return readAll(tb, filepath.Join(strings.TrimSpace(string(dir)), "test_data", pattern), historyfile.Options{})
}

func readAll(tb testing.TB, pattern string, opts historyfile.Options) map[string]linearizability.History {
	tb.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(tb, err)
	require.NotEmpty(tb, paths, pattern)
	histories := map[string]linearizability.History{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(tb, err)
		file, err := historyfile.Read(strings.NewReader(string(text)), opts)
		require.NoError(tb, err, path)
		histories[filepath.Base(path)] = file.History
	}
	return histories
}

// bare is Porcupine as its users set it up: split by key, with hashed states,
// and with unknown writes open to the end.
func bare(h linearizability.History) (check func() bool) {
	byKey := map[string][]porcupine.Operation{}
	for i := range h {
		o := &h[i]
		operation := porcupine.Operation{Input: o, Call: o.Call, Return: o.Return}
		if o.Output.Outcome != linearizability.OK {
			if o.Output.Outcome == linearizability.Failed || o.Input.Kind == linearizability.Read || o.Input.Kind == linearizability.Get {
				continue
			}
			operation.Return = math.MaxInt64
		}
		byKey[o.Input.Key] = append(byKey[o.Input.Key], operation)
	}
	seed := maphash.MakeSeed()
	model := porcupine.Model{
		Partition: func([]porcupine.Operation) [][]porcupine.Operation { return slices.Collect(maps.Values(byKey)) },
		Init:      func() any { return "" },
		Hash:      func(s any) uint64 { return maphash.String(seed, s.(string)) },
		Step: func(s, input, _ any) (bool, any) {
			switch o := input.(*linearizability.Operation); o.Input.Kind {
			case linearizability.Get, linearizability.Read:
				return s == o.Output.Value, s
			case linearizability.Append:
				return true, s.(string) + o.Input.Value
			default:
				if o.Input.Kind == linearizability.CAS && s != o.Input.Expect {
					return o.Output.Outcome == linearizability.Unknown, s
				}
				return true, o.Input.Value
			}
		},
	}
	return func() bool { return porcupine.CheckOperations(model, nil) }
}

func verdictOf(linearizable bool) linearizability.Verdict {
	if linearizable {
		return linearizability.Linearizable
	}
	return linearizability.NotLinearizable
}

func TestPorcupinesEtcdLogs(t *testing.T) {
	t.Parallel()
	verdicts := map[linearizability.Verdict]int{}
	for name, h := range porcupineData(t, "jepsen/*.log") {
		result := linearizability.Check(h, linearizability.Options{})
		assert.Equal(t, verdictOf(bare(h)()), result.Verdict, name)
		assert.LessOrEqual(t, len(result.Witness), 10, name)
		if v := result.Violation; v != nil {
			assert.NotEmpty(t, v.Possible, "%s: all was well until the culprit returned", name)
		}
		if len(h) > 0 {
			verdicts[result.Verdict]++
		}
	}
	assert.Equal(t, map[linearizability.Verdict]int{linearizability.Linearizable: 23, linearizability.NotLinearizable: 79}, verdicts)
}

func TestPorcupinesKVLogs(t *testing.T) {
	for name, h := range porcupineData(t, "kv/*.txt") {
		assert.Equal(t, verdictOf(strings.Contains(name, "-ok")), linearizability.Check(h, linearizability.Options{}).Verdict, name)
	}
}

func TestKnossosRegisters(t *testing.T) {
	dir := os.Getenv("KNOSSOS_DATA")
	if dir == "" {
		t.Skip("set KNOSSOS_DATA to a folder of register histories in good/ and bad/")
	}
	for _, folder := range []string{"good", "bad"} {
		for name, h := range readAll(t, filepath.Join(dir, folder, "*.edn"), historyfile.Options{NilIsUnobserved: true}) {
			assert.Equal(t, verdictOf(folder == "good"), linearizability.Check(h, linearizability.Options{Initial: "0"}).Verdict, name)
		}
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// Check's time includes its counterexample and explanation. Porcupine gives a
// verdict only.
func BenchmarkAgainstBarePorcupine(b *testing.B) {
	for _, set := range []struct {
		name      string
		histories map[string]linearizability.History
	}{
		{"etcd", porcupineData(b, "jepsen/*.log")},
		{"kv", porcupineData(b, "kv/*.txt")},
		{"unknown", map[string]linearizability.History{
			"legal":   linearizability.UnknownAppends(9, "<7><3>", "<7><3><5>"),
			"illegal": linearizability.UnknownAppends(9, "<7><3>", "<3><7><5>"),
		}},
	} {
		b.Run(set.name, func(b *testing.B) {
			var ours, theirs time.Duration
			for b.Loop() {
				for name, h := range set.histories {
					var got, want linearizability.Verdict
					check := bare(h)
					theirs += timed(func() { want = verdictOf(check()) })
					ours += timed(func() { got = linearizability.Check(h, linearizability.Options{}).Verdict })
					require.Equal(b, want, got, name)
				}
			}
			b.ReportMetric(float64(ours)/float64(theirs), "ours/bare")
		})
	}
}
