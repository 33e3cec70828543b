package machine_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// crowd is sessions that take turns to deposit, each with its window full.
type crowd struct {
	*machine.Machine
	sessions, window int
	requests         int
}

func newCrowd(sessions, window, requestsEach int) *crowd {
	c := &crowd{Machine: machine.New(machine.Sessions{}), sessions: sessions, window: window}
	for range sessions {
		next(c.Machine, register(window))
	}
	for range sessions * requestsEach {
		c.deposit()
	}
	return c
}

func (c *crowd) deposit() kvapi.Reply {
	request := add(kvapi.SessionID(c.requests%c.sessions+1), int64(c.requests/c.sessions+1), 1)
	request.Acked = max(0, request.Seq-int64(max(1, c.window)))
	c.requests++
	return next(c.Machine, request)
}

func (c *crowd) snapshotBytes() float64 {
	_, data := c.Snapshot()
	return float64(len(data))
}

func TestASnapshotGrowsWithSessionsAndWindowsAndNotWithRequests(t *testing.T) {
	size := newCrowd(200, 0, 8).snapshotBytes()
	assert.Less(t, newCrowd(200, 0, 80).snapshotBytes(), 1.25*size, "ten times the requests make only the numbers longer")
	assert.InEpsilon(t, 10*size, newCrowd(2000, 0, 8).snapshotBytes(), 0.15)
	assert.InEpsilon(t, 8*size, newCrowd(200, 8, 8).snapshotBytes(), 0.35)
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkSessions times one apply, and reports the table's size for each session.
func BenchmarkSessions(b *testing.B) {
	for _, window := range []int{0, 8} {
		for _, size := range [][2]int{{10_000, 10}, {10_000, 100}, {100_000, 10}} {
			b.Run(fmt.Sprintf("window=%d/sessions=%d/requests-each=%d", window, size[0], size[1]), func(b *testing.B) {
				before := heapBytes()
				c := newCrowd(size[0], window, size[1])
				table, snapshot := heapBytes()-before, c.snapshotBytes()
				for b.Loop() {
					if code := c.deposit().Code; code != kvapi.OK {
						b.Fatal(code)
					}
				}
				b.ReportMetric(table/float64(c.sessions), "table-B/session")
				b.ReportMetric(snapshot/float64(c.sessions), "snapshot-B/session")
			})
		}
	}
}
