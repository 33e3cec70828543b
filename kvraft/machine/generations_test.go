package machine_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

func closing(id kvapi.SessionID) kvapi.Request {
	return kvapi.Request{Session: id, Command: kvapi.Command{Op: kvapi.Close}}
}

func TestAClosedGenerationRefusesAllButItsLiveIDs(t *testing.T) {
	policy := machine.Generations{Size: 10}
	m := machine.New(policy)
	next(m, add(11, 1, 1))
	next(m, add(12, 1, 1))
	require.Equal(t, kvapi.OK, next(m, closing(11)).Code)
	assert.Empty(t, m.State().Tombstones)

	_, snapshot := m.Snapshot()
	m = machine.New(policy)
	require.NoError(t, m.Restore(snapshot))
	for id, want := range map[kvapi.SessionID]kvapi.Code{
		0: kvapi.Malformed, 3: kvapi.SessionExpired, 11: kvapi.SessionExpired, 12: kvapi.OK, 19: kvapi.SessionExpired, 20: kvapi.OK,
	} {
		assert.Equal(t, want, next(m, add(id, 2, 1)).Code, id)
	}
	_, code := policy.Lookup(m.State(), 11, 1)
	assert.Equal(t, kvapi.SessionExpired, code)
}

func TestTheLastIDStaysEnded(t *testing.T) {
	m := machine.New(machine.Generations{Size: 10})
	next(m, closing(math.MaxUint64))
	assert.Equal(t, kvapi.SessionExpired, next(m, add(math.MaxUint64, 1, 1)).Code)
}
