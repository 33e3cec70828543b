package labtest_test

import (
	"testing"

	"github.com/raftlab/raftlab/lab/labtest"
	"github.com/raftlab/raftlab/lab/scenario"
)

// A starter's raft/lab_test.go declares these two functions, as TestMain and
// TestElections. They need a starter around them, so here they are not called.
func Example() {
	_ = func(m *testing.M) { labtest.Main(m, "raft") }
	_ = func(t *testing.T) { labtest.Run(t, scenario.Elections) }
}
