package randomtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// Run these with -cpu 1, so that a second on the clock is one of processor time.

func BenchmarkIdle(b *testing.B) {
	var simulated time.Duration
	for b.Loop() {
		config := lab.Config{Seed: 1, Servers: 5, Node: reference.Design{}.Node}
		simulated += lab.Run(config, func(c *lab.Cluster) { c.Advance(time.Minute) }).Simulated
	}
	b.ReportMetric(simulated.Seconds()/b.Elapsed().Seconds(), "virtual-s/s")
}

func BenchmarkStorm(b *testing.B) {
	var total tally
	for seed := uint64(1); b.Loop(); seed++ {
		result, count := runRandom(variant{servers: 5}, seed, nil)
		require.Equal(b, record.Pass, result.Status)
		total.add(count, result)
	}
	b.ReportMetric(total.Simulated.Seconds()/b.Elapsed().Seconds(), "virtual-s/s")
	b.ReportMetric(float64(total.Completed)/total.Simulated.Seconds(), "ops/virtual-s")
}

// BenchmarkLongStorm sets one storm that lasts ten times as long against one of the usual length.
func BenchmarkLongStorm(b *testing.B) {
	timed := func(v variant, seed uint64) time.Duration {
		began := time.Now()
		result, _ := runRandom(v, seed, nil)
		require.Equal(b, record.Pass, result.Status, result.Cause)
		return time.Since(began)
	}
	var usual, long time.Duration
	for seed := uint64(1); b.Loop(); seed++ {
		usual += timed(variant{servers: 5}, seed)
		long += timed(variant{servers: 5, stretch: 10}, seed)
	}
	b.ReportMetric(float64(long)/float64(usual), "long/usual")
}
