package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

func TestAnIDThatEndsBeforeItsFirstRequestStaysEnded(t *testing.T) {
	for _, op := range []kvapi.Op{kvapi.Close, kvapi.Expire, kvapi.KeepAlive} {
		m := machine.New(machine.LastSequence{})
		require.Equal(t, kvapi.SessionExpired, next(m, kvapi.Request{Session: 7, Command: kvapi.Command{Op: op}}).Code, op)

		_, snapshot := m.Snapshot()
		restarted := machine.New(machine.LastSequence{})
		require.NoError(t, restarted.Restore(snapshot))
		for _, replica := range []*machine.Machine{m, restarted} {
			assert.Equal(t, kvapi.SessionExpired, next(replica, add(7, 1, 10)).Code, op)
			assert.Empty(t, replica.State().Data, op)
		}
	}
}
