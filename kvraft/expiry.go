package kvraft

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

// Only the leader looks at a clock, and all that it does about an idle session
// is propose an Expire. The session ends when that entry is applied: at the
// same point of the log on every replica.

const (
	sweepsPerLimit     = 4
	maxExpiriesAtATime = 256
)

// expireIdleSessions measures idleness by the log. At each sweep it notes the
// applied index; a session last used at or before the index noted one idle
// limit ago has been idle for that long.
func (kv *KVServer) expireIdleSessions() {
	// The odd nanosecond keeps sweeps from sharing an instant with heartbeats,
	// whose order would then be the scheduler's choice, even in virtual time.
	ticker := time.NewTicker(kv.options.IdleLimit/sweepsPerLimit + time.Nanosecond)
	defer ticker.Stop()

	var noted []int
	notedIn := 0
	for {
		select {
		case <-ticker.C:
		case <-kv.alive.Done():
			return
		}
		// No client can get through during an outage, so that time counts
		// against nobody: the measuring starts afresh.
		term, _ := kv.rf.GetState()
		if term != notedIn || !kv.rf.HasQuorum() {
			noted, notedIn = nil, term
			continue
		}
		kv.Inspect(func(state *machine.State) {
			noted = append(noted, state.Applied)
			if len(noted) > sweepsPerLimit {
				kv.proposeExpiries(state, noted[0])
				noted = noted[1:]
			}
		})
	}
}

func (kv *KVServer) proposeExpiries(state *machine.State, idleSince int) {
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(state.Sessions)), func(id kvapi.SessionID) bool {
		return state.Sessions[id].LastUsed > idleSince
	})
	for _, id := range idle[:min(len(idle), maxExpiriesAtATime)] {
		kv.rf.Start(kvapi.Request{Session: id, Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: idleSince})
	}
}
