// Package flawed holds wrong designs that real systems have had. Each plugs
// into a seam of the reference, so that a lesson can run it and watch it fail.
// Do not copy from here.
package flawed

import (
	"context"

	"github.com/raftlab/raftlab/internal/lesson/reference"
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv/group"
)

// Flaw puts a wrong part into a design.
type Flaw func(*reference.Design)

// ByName is every flaw, under the name that a script gives it.
var ByName = map[string]Flaw{
	"no-dedup":          policy(noDedup),
	"keyed-by-number":   policy(keyedByNumber),
	"keyed-by-client":   policy(keyedByClient),
	"done-flag":         policy(doneFlag),
	"implicit-sessions": policy(implicitSessions),
	"command-digest":    policy(commandDigest),
	"no-tombstones":     func(d *reference.Design) { d.Policy = noTombstones{d.DedupPolicy()} },

	"snapshot-without-table": snapshot(func(now, _ *machine.State) { clear(now.Sessions) }),
	"snapshot-data-behind":   snapshot(func(now, before *machine.State) { now.Data = before.Data }),
	"snapshot-table-behind":  snapshot(func(now, before *machine.State) { now.Sessions = before.Sessions }),
	"snapshot-index-behind":  snapshot(func(now, before *machine.State) { now.Applied = before.Applied }),
	"local-clock-expiry":     stateMachine(newLocalExpiry),
	"mail-on-apply":          stateMachine(newMailer),

	"any-replica-reads": readPath(func(*raft.Raft) bool { return true }),
	"trusting-leader-reads": readPath(func(rf *raft.Raft) bool {
		_, isLeader := rf.GetState()
		return isLeader
	}),

	"renumbering-clerk":   clerk(renumber),
	"reregistering-clerk": clerk(reregister),
	"resending-clerk":     clerk(resendWhenExpired),

	"no-election-restriction": raftRule(func(r raft.Rules) raft.Rules { return anyLogWins{r} }),
	"commit-by-counting":      raftRule(func(r raft.Rules) raft.Rules { return commitByCounting{r} }),
	"direct-switch":           raftRule(func(r raft.Rules) raft.Rules { return directSwitch{r} }),
	"change-before-commit":    raftRule(func(r raft.Rules) raft.Rules { return eagerChange{r} }),

	"move-without-table":     shardRule(func(r group.Rules) group.Rules { return dataOnly{r} }),
	"serve-before-transfer":  shardRule(func(r group.Rules) group.Rules { return eagerOwner{r} }),
	"unnumbered-transfer":    shardRule(func(r group.Rules) group.Rules { return anyTransfer{r} }),
	"rebalance-in-map-order": func(d *reference.Design) { d.Order = mapOrder },

	"unsaved-vote": func(d *reference.Design) {
		d.Options.Raft.NoAssertions = true // the lab's rules are to show the damage, and not a panic
		d.Storages = append(d.Storages, func(inner raft.Storage) raft.Storage { return voteless{inner} })
	},
}

func stateMachine(wrap func(kvraft.StateMachine, reference.Outside) kvraft.StateMachine) Flaw {
	return func(d *reference.Design) { d.Machines = append(d.Machines, wrap) }
}

func clerk(wrap func(kvraft.Transport) kvraft.Transport) Flaw {
	return func(d *reference.Design) { d.Transports = append(d.Transports, wrap) }
}

// readPath answers queries from local state, with no word from a majority.
func readPath(mayAnswer func(*raft.Raft) bool) Flaw {
	return func(d *reference.Design) {
		d.Options.ReadPath = func(_ context.Context, rf *raft.Raft) (int, error) {
			if !mayAnswer(rf) {
				return 0, raft.ErrNotLeader
			}
			return 0, nil
		}
	}
}

// voteless saves everything but the vote.
type voteless struct{ raft.Storage }

func (s voteless) Save(state raft.Stable, kept int) error {
	state.VotedFor = raft.Nobody
	return s.Storage.Save(state, kept)
}
