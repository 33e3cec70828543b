package controller

import (
	"slices"

	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Configurations say where the shards should be. They cannot tell the admin that
// a move is over. Nor can they tell a group with empty disks whether it is late,
// and has its part in every move still to play, or whether other servers have
// played that part under its gid. So the controller also keeps a ledger.

// Progress has, for each shard, the latest configuration whose group is known to
// have had that shard. Every move of the shard up to that one is over. It is 0
// for a shard that no group is known to have started.
type Progress [shardapi.NShards]int

// Merge keeps the later of each, so reports may come twice and in any order.
func (p *Progress) Merge(other Progress) {
	for shard, num := range other {
		p[shard] = max(p[shard], num)
	}
}

// Ticket tells one set of a group's disks from any other that has had its gid.
// It is above 0.
type Ticket int

// Ledger is what the controller has heard from the groups.
type Ledger struct {
	Reached Progress
	// Founders has the ticket of the one group that may start each shard empty.
	Founders   [shardapi.NShards]Ticket
	LastTicket Ticket
}

func (l *Ledger) record(r Report) {
	if r.Enrol {
		l.LastTicket++
	}
	if r.Founder != 0 {
		shards := r.Reached.shards()
		if slices.ContainsFunc(shards, func(shard int) bool { return l.Reached[shard] > 0 }) {
			return
		}
		for _, shard := range shards {
			l.Founders[shard] = r.Founder
		}
	}
	l.Reached.Merge(r.Reached)
}

// Grants reports whether the ledger lets a claim's founder start its shards.
func (l Ledger) Grants(claim Report) bool {
	return !slices.ContainsFunc(claim.Reached.shards(), func(shard int) bool { return l.Founders[shard] != claim.Founder })
}

// Covers reports whether p is at least as far as other, with every shard.
func (p Progress) Covers(other Progress) bool {
	other.Merge(p)
	return other == p
}

func (p Progress) shards() (started []int) {
	for shard, num := range p {
		if num > 0 {
			started = append(started, shard)
		}
	}
	return started
}

// needs reports whether group gid is present, has a shard, or has yet to get one
// and pass it on. It follows each shard back from the latest configuration, as
// far as the one that the shard is known to have reached.
func (s *State) needs(gid int) bool {
	if s.Latest().Groups[gid] != nil {
		return true
	}
	for shard, reached := range s.Ledger.Reached {
		for _, config := range slices.Backward(s.Configs) {
			owner := config.Shards[shard]
			if owner == 0 {
				continue
			}
			if owner == gid {
				return true
			}
			if config.Num <= reached {
				break
			}
		}
	}
	return false
}
