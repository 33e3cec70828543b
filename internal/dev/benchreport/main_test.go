package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheExitStatusSaysWhetherEveryTargetWasMet(t *testing.T) {
	grade := []benchmark{{name: "Grade", rows: func(m metrics) []row {
		return []row{under("time", m.in("ns/op")/1e9, 20, " s", ""), under("memory", m.in("peak-MB"), 400, " MB", "")}
	}}}
	for name, test := range map[string]struct {
		output string
		err    error
		status int
		says   string
	}{
		"both met":          {"goos: linux\nBenchmarkGrade-2 \t 3\t 4200000000 ns/op\t 123 peak-MB\nPASS\n", nil, 0, `4.2 s +under 20 s +met.*\n.*123 MB +under 400 MB +met`},
		"one missed":        {"BenchmarkGrade 3 4200000000 ns/op 401 peak-MB\n", nil, 1, `401 MB +under 400 MB +MISSED`},
		"one absent":        {"BenchmarkGrade 3 4200000000 ns/op\n", nil, 1, `memory +absent +under 400 MB +MISSED`},
		"one left at 0":     {"BenchmarkGrade 3 4200000000 ns/op 0 peak-MB\n", nil, 1, `memory +absent`},
		"another benchmark": {"BenchmarkGradeAll 3 1 ns/op 1 peak-MB\n", nil, 1, `time +absent`},
		"failed afterwards": {"BenchmarkGrade 3 1 ns/op 1 peak-MB\nFAIL\n", errors.New("exit status 1"), 1, `time +absent`},
	} {
		var out strings.Builder
		status := report(&out, io.Discard, grade, func(benchmark) ([]byte, error) { return []byte(test.output), test.err })
		assert.Equal(t, test.status, status, name)
		assert.Regexp(t, test.says, out.String(), name)
	}
}

func TestNoTargetIsMetWithoutItsFigure(t *testing.T) {
	for _, b := range benchmarks {
		for _, r := range b.rows(nil) {
			assert.False(t, r.met, r.what)
		}
	}
}

func TestAPatternChoosesBenchmarks(t *testing.T) {
	for pattern, want := range map[string]int{"": len(benchmarks), "start": 3, "^Idle$|HuntRate": 2} {
		chosen, err := choose(benchmarks, pattern)
		require.NoError(t, err)
		assert.Len(t, chosen, want, pattern)
	}
	_, err := choose(benchmarks, "nothing")
	assert.ErrorContains(t, err, "StartFirstLesson")
}
