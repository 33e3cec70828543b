package core

import (
	"encoding/json"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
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

// merge keeps the later of each, so reports may come twice and in any order.
func (p *Progress) merge(other Progress) {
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

// Report is what a group tells the controller, which answers with the ledger.
// It needs no session: a second copy does no more than use up a ticket.
type Report struct {
	// Enrol asks for a new ticket, which is then the answer's LastTicket.
	Enrol bool `json:",omitempty"`
	// Founder, if set, asks to start the shards in Reached.
	Founder Ticket `json:",omitempty"`
	Reached Progress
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
	l.Reached.merge(r.Reached)
}

// Grants reports whether the ledger lets a claim's founder start its shards.
func (l Ledger) Grants(claim Report) bool {
	return !slices.ContainsFunc(claim.Reached.shards(), func(shard int) bool { return l.Founders[shard] != claim.Founder })
}

// Covers reports whether p is at least as far as other, with every shard.
func (p Progress) Covers(other Progress) bool {
	other.merge(p)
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

// Needs reports whether group gid is present, has a shard, or has yet to get one
// and pass it on. It goes back from the latest configuration, for as long as
// some shard may be that far behind.
func (l Ledger) Needs(gid int, latest shardapi.Config, query func(num int) (shardapi.Config, error)) (needed bool, err error) {
	if latest.Groups[gid] != nil {
		return true, nil
	}
	var located [shardapi.NShards]bool
	for config := latest; config.Num > 0; {
		for shard, owner := range config.Shards {
			if located[shard] || owner == 0 {
				continue
			}
			if owner == gid {
				return true, nil
			}
			located[shard] = l.Reached[shard] >= config.Num
		}
		if !slices.Contains(located[:], false) {
			break
		}
		if config, err = query(config.Num - 1); err != nil {
			return true, err
		}
	}
	return false, nil
}

// Request returns the report as a group sends it.
func (r Report) Request() kvapi.Request {
	return kvapi.Request{Seq: 1, Command: kvapi.Command{Op: kvapi.Put, Key: reportKey, Value: encode(r)}}
}

// ReportIn undoes [Report.Request], if command holds a report.
func (Controller) ReportIn(command kvapi.Command) (report Report, ok bool) {
	ok = command.Op == kvapi.Put && command.Key == reportKey && json.Unmarshal([]byte(command.Value), &report) == nil
	return report, ok
}

// LedgerIn reads a value of the controller's. No value gives an empty ledger.
func LedgerIn(value string) Ledger { return decode[Ledger](value) }
