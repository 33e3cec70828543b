// Package expiry finds the sessions that have been idle for too long.
//
// Only the leader looks at a clock, and all that it does about an idle session
// is propose an Expire. The session ends when that entry is applied: at the
// same point of the log on every replica.
package expiry

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/raft"
)

const (
	sweepsPerLimit     = 4
	maxExpiriesAtATime = 256
)

// Server is a replica that has sessions.
type Server interface {
	Raft() *raft.Raft
	Inspect(look func(*machine.State))
}

// Watch calls propose with an Expire for each session that is idle for limit
// while server leads. It returns when ctx ends.
//
// It measures idleness by the log. At each sweep it notes the applied index. A
// session last used at or before the index noted one limit ago has been idle for that long.
func Watch(ctx context.Context, server Server, limit time.Duration, propose func(expire kvapi.Request)) {
	// The odd nanosecond keeps sweeps from sharing an instant with heartbeats,
	// whose order would then be the scheduler's choice, even in virtual time.
	ticker := time.NewTicker(limit/sweepsPerLimit + time.Nanosecond)
	defer ticker.Stop()

	var noted []int
	notedIn := 0
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		// No client can get through during an outage, so that time counts
		// against nobody: the measuring starts afresh.
		term, _ := server.Raft().GetState()
		if term != notedIn || !server.Raft().HasQuorum() {
			noted, notedIn = nil, term
			continue
		}
		server.Inspect(func(state *machine.State) {
			noted = append(noted, state.Applied)
			if len(noted) > sweepsPerLimit {
				proposeExpiries(state, noted[0], propose)
				noted = noted[1:]
			}
		})
	}
}

func proposeExpiries(state *machine.State, idleSince int, propose func(kvapi.Request)) {
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(state.Sessions)), func(id kvapi.SessionID) bool {
		return state.Sessions[id].LastUsed > idleSince
	})
	for _, id := range idle[:min(len(idle), maxExpiriesAtATime)] {
		propose(kvapi.Request{Session: id, Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: idleSince})
	}
}
