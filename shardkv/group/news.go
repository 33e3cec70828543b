package group

import (
	"slices"

	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// News is the entry with which a group learns from the [controller.Ledger]. A group with
// empty disks goes through every configuration, like any other, but takes no
// part in the moves that it knows to be over.
type News struct {
	// Ticket is set in a group's first news, which comes before it takes a configuration.
	Ticket  controller.Ticket
	Reached controller.Progress
}

func (g *Machine) learn(news News) {
	if news.Ticket != 0 {
		if g.Ticket != 0 {
			// Two leaders have enrolled. The later one may have heard of this
			// group's own claim, and would take it for another's.
			return
		}
		g.Ticket = news.Ticket
	}
	g.Reached.Merge(news.Reached)
	g.Outbox = slices.DeleteFunc(g.Outbox, func(out Outgoing) bool { return out.IsOver(g.Reached) })
}

// IsOver reports whether the ledger shows that the transfer has been installed.
func (t Transfer) IsOver(reached controller.Progress) bool { return reached[t.Shard] >= t.Num }

// Progress returns what this group can vouch for: the shards that it has, and
// those that it had until it packed them.
func (p Placement) Progress() (had controller.Progress) {
	for _, out := range p.Outbox {
		had[out.Shard] = max(had[out.Shard], out.Num-1)
	}
	for shard, holder := range p.Holders {
		if holder == p.GID && !p.Awaited[shard] {
			had[shard] = p.Config.Num
		}
	}
	return had
}

// Claim asks to start the shards that next gives to this group as their first.
// It reports whether there are any.
func (p Placement) Claim(next shardapi.Config) (claim controller.Report, needed bool) {
	claim.Founder = p.Ticket
	for shard, to := range next.Shards {
		if to == p.GID && p.Holders[shard] == 0 {
			claim.Reached[shard], needed = next.Num, true
		}
	}
	return claim, needed
}

// Deserted returns the transfers whose servers have left, and so may have
// stopped before their receipt got through.
func (p Placement) Deserted() []Outgoing {
	return slices.DeleteFunc(slices.Clone(p.Outbox), func(out Outgoing) bool { return slices.Equal(p.Config.Groups[out.To], out.Servers) })
}

// SettledBy reports whether news would end this group's wait for its shards.
func (p Placement) SettledBy(news News) bool {
	after := p
	after.Reached.Merge(news.Reached)
	return !p.Settled() && after.Settled()
}
