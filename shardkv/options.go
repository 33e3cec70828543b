package shardkv

import (
	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/shardkv/internal/core"
)

// Options tunes a server of a group. The zero value serves.
type Options struct {
	// KV tunes the key/value server under it, whose Machine is then the store in
	// which the group keeps its shards. Raft's NoOpOnElection is always on.
	KV kvraft.Options
	// Manual leaves it to the caller to call [KVServer.Advance] and [KVServer.Send].
	// It is for lessons: the group does not use the controller's ledger, so it must
	// keep its disks, and [Admin.MayStop] does not hear of it.
	Manual bool
	// Rules replaces [SafeRules], to show what a wrong design leads to.
	Rules Rules
}

// WrongGroup is the answer of a group that does not serve the request's shard.
const WrongGroup = core.WrongGroup

type (
	// Rules are four decisions on which the store's safety rests. To break one,
	// embed [SafeRules] and replace that method.
	Rules = core.Rules
	// SafeRules are the store's own.
	SafeRules = core.SafeRules

	// Controller is the policy that makes a kvraft server a controller.
	Controller = core.Controller
	// Change is what an [Admin] asks of it.
	Change = core.Change
	// Placement is where a group stands with each shard.
	Placement = core.Placement
	// Transfer is a shard on its way to its new owner.
	Transfer = core.Transfer
	// Outgoing is a transfer that its sender still has to get a receipt for.
	Outgoing = core.Outgoing
	// Receipt is the entry with which the sender deletes it.
	Receipt = core.Receipt
	// News is the entry with which a group learns which moves are over.
	News = core.News
)
