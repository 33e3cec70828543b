package group

import (
	"github.com/raftlab/raftlab/kvraft/machine"
)

// Rules are three decisions on which the store's safety rests.
type Rules interface {
	// Serves reports whether a group may run a request for shard.
	Serves(p Placement, shard int) bool
	// Awaits reports whether a group is to install t.
	Awaits(p Placement, t Transfer) bool
	// Pack returns the bytes in which a shard's state travels.
	Pack(shard machine.State) []byte
}

// SafeRules are the store's own.
type SafeRules struct{}

// Serves waits for the transfer. Groups learn of a configuration at different
// times, and only the transfer proves that the last owner has stopped.
func (SafeRules) Serves(p Placement, shard int) bool {
	return p.Config.Shards[shard] == p.GID && !p.Awaited[shard]
}

// Awaits goes by the number as well. A shard may come to a group many times,
// and a late copy of an earlier transfer lacks all that was written since. So
// does a copy of one that other servers with this gid have installed.
func (SafeRules) Awaits(p Placement, t Transfer) bool {
	isCurrent := t.Num == p.Config.Num && t.Num > p.Reached[t.Shard]
	return isCurrent && p.Awaited[t.Shard]
}

// Pack takes the session rows along with the data, so that a retry finds its
// saved result at the new owner.
func (SafeRules) Pack(shard machine.State) []byte {
	replica := machine.New(nil)
	*replica.State() = shard
	_, packed := replica.Snapshot()
	return packed
}
