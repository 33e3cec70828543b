package group

import (
	"maps"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// A shard moves in three entries, so that each step survives a crash and is at
// the same point among the requests on every replica:
//
//	old owner  NextConfig  stops serving it, and packs it into the outbox
//	new owner  Transfer    installs it and serves it, once it has that configuration too
//	old owner  Receipt     deletes it from the outbox
//
// Any of them may reach the log twice, or late, and then does nothing.

// Placement is where a group stands with each shard.
type Placement struct {
	GID    int
	Config shardapi.Config
	// Holders is the last group that each shard was assigned to, which keeps it
	// while it is assigned to none. It is 0 for a shard that has never had one.
	Holders [shardapi.NShards]int
	// Awaited marks the shards that Config assigns here, and that have yet to arrive.
	Awaited [shardapi.NShards]bool
	Outbox  []Outgoing

	// Ticket and Reached are what the group has heard from the ledger.
	Ticket  controller.Ticket
	Reached controller.Progress
}

// NextConfig is the configuration that a group is to take.
type NextConfig shardapi.Config

// Transfer is a shard on its way to the group that configuration Num assigns it to.
type Transfer struct {
	Num, Shard int
	State      []byte // its part of B and of D, and its allocator
}

// Outgoing is a transfer that has no receipt yet.
type Outgoing struct {
	Transfer
	To      int
	Servers []string
}

// Receipt says that the new owner has committed a transfer.
type Receipt struct{ Num, Shard int }

// Receipt returns the one that answers t.
func (t Transfer) Receipt() Receipt { return Receipt{t.Num, t.Shard} }

// IsValid reports whether t can be installed at all.
func (t Transfer) IsValid() bool { return isShard(t.Shard) && machine.New(nil).Restore(t.State) == nil }

// Settled reports whether the group may take the next configuration. The outbox
// holds nothing up.
func (p Placement) Settled() bool { return !p.lacksShard() }

// lacksShard is true while the group may have to hand on a shard that it has not
// got. It need not if other servers with its gid have taken the shard further.
func (p Placement) lacksShard() bool {
	for shard, awaited := range p.Awaited {
		if awaited && p.Reached[shard] <= p.Config.Num {
			return true
		}
	}
	return false
}

// adopt takes every configuration, in order. Otherwise two groups could disagree
// on who hands a shard to whom.
func (g *Machine) adopt(config shardapi.Config) {
	if config.Num != g.Config.Num+1 || !g.Settled() {
		return
	}
	g.Config = config
	for shard, to := range config.Shards {
		isOver := g.Reached[shard] >= config.Num // other servers with this gid have played its part
		switch from := g.Holders[shard]; {
		case to == 0 || to == from:
			continue
		case from == g.GID && isOver:
			g.Awaited[shard] = false
		case from == g.GID:
			transfer := Transfer{Num: config.Num, Shard: shard, State: g.rules.Pack(g.remove(shard))}
			g.Outbox = append(g.Outbox, Outgoing{transfer, to, config.Groups[to]})
		case to == g.GID:
			g.Awaited[shard] = from != 0 || isOver // a shard's first group starts it empty
		}
		g.Holders[shard] = to
	}
}

// remove takes all that belongs to a shard out of the store, and returns it.
func (g *Machine) remove(shard int) machine.State {
	store := g.store.State()
	return machine.State{
		Data:     extract(store.Data, func(key string) bool { return shardapi.ShardOf(key) == shard }),
		Sessions: extract(store.Sessions, func(id kvapi.SessionID) bool { return shardOfSession(id) == shard }),
		LastID:   g.lastIDs[shard],
	}
}

func extract[K comparable, V any](table map[K]V, belongs func(K) bool) map[K]V {
	part := map[K]V{}
	for key, value := range table {
		if belongs(key) {
			part[key] = value
			delete(table, key)
		}
	}
	return part
}

func (g *Machine) install(index int, t Transfer) {
	arrived := machine.New(nil)
	if !g.rules.Awaits(g.Placement, t) || arrived.Restore(t.State) != nil {
		return
	}
	shard, store := arrived.State(), g.store.State()
	for _, session := range shard.Sessions {
		session.LastUsed = index // it was an index of another group's log
	}
	maps.Copy(store.Data, shard.Data)
	maps.Copy(store.Sessions, shard.Sessions)
	g.lastIDs[t.Shard] = shard.LastID
	g.Awaited[t.Shard] = false
}

func (g *Machine) forget(receipt Receipt) {
	g.Outbox = slices.DeleteFunc(g.Outbox, func(out Outgoing) bool { return out.Receipt() == receipt })
}
