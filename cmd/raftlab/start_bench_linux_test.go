package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The benchmarks in this file take a new user's first steps, with this tree and with the latest release.

// reportCosts gives the mean of some rounds. In each, ours and the release take a turn, so that they meet a like load.
func reportCosts(b *testing.B, rounds int, ours, latest func() cost) {
	b.Helper()
	sums := map[string]float64{}
	add := func(name string, took cost) {
		sums[name+"-s"] += took.wall.Seconds()
		sums[name+"-cpu-s"] += took.cpu.Seconds()
	}
	for range rounds {
		add("ours", ours())
		add("latest", latest())
	}
	for unit, sum := range sums {
		b.ReportMetric(sum/float64(rounds), unit)
	}
}

// firstAttempt writes a starter whose Raft has a mistake. An untouched one would need no diagnosis.
func firstAttempt(b *testing.B, binary string) (dir string) {
	b.Helper()
	dir = b.TempDir()
	timed(b, dir, nil, binary, "new", ".")
	source, err := os.ReadFile("../../internal/lab/suite/testdata/_no_heartbeats.go")
	require.NoError(b, err)
	require.NoError(b, os.WriteFile(filepath.Join(dir, "raft", "raft.go"), source, 0o600))
	return dir
}

func firstStage(b *testing.B, dir string, env []string) cost {
	b.Helper()
	took := timed(b, dir, env, "go", "test", "-race", "./raft", "-run", "elections")
	require.Regexp(b, `raft/raft\.go:\d+ in `, string(took.output), "the failure has no finding")
	return took
}

func BenchmarkStartFirstFinding(b *testing.B) {
	ours, latest := oursAndLatest(b)
	with := func(binary string) func() cost {
		return func() cost { return firstStage(b, firstAttempt(b, binary), emptyCache(b)) }
	}
	for b.Loop() {
		reportCosts(b, 1, with(ours), with(latest))
	}
}

func BenchmarkStartEditThenStage(b *testing.B) {
	ours, latest := oursAndLatest(b)
	with := func(binary string) func() cost {
		dir := firstAttempt(b, binary)
		firstStage(b, dir, nil) // fills the build cache
		return func() cost {
			edit(b, filepath.Join(dir, "raft"), "raft")
			return firstStage(b, dir, nil)
		}
	}
	for b.Loop() {
		reportCosts(b, 5, with(ours), with(latest))
	}
}

func BenchmarkStartFirstLesson(b *testing.B) {
	_, latest := oursAndLatest(b)
	in := func(checkout string) func() cost {
		return func() cost {
			took := timed(b, checkout, emptyCache(b), "go", "run", "./cmd/raftlab", "trace", "run", "balance-110-115")
			require.Contains(b, string(took.output), "115")
			return took
		}
	}
	for b.Loop() {
		reportCosts(b, 1, in("../.."), in(latest+".src"))
	}
}
