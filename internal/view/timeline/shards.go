package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// maxShards bounds a strip. A record that has more shows the first so many.
const maxShards = 64

// Strip says who has each shard of a sharded store.
type Strip struct {
	Config int `json:"config"`
	// Seen is set if the servers show what they serve. A student's do not, and
	// a cell then has only the group that the configuration names.
	Seen  bool        `json:"seen"`
	Cells []ShardCell `json:"cells"`
}

// ShardCell is one shard.
type ShardCell struct {
	// Text is "g1", "g1→g2" while it is yet to leave, "→g2" while nobody serves
	// it, or "g1+g2" if two groups do.
	Text string `json:"text"`
	// Meaning puts any text but a plain group into words.
	Meaning string     `json:"meaning,omitempty"`
	State   ShardState `json:"state"`
	// Group is the one that serves it, if just one does.
	Group string `json:"group,omitempty"`
}

// ShardState sets some cells apart.
type ShardState string

// The states of a shard.
const (
	Served    ShardState = "served"
	Unserved  ShardState = "unserved"
	Contested ShardState = "contested"
)

// placement is what the record has said of the shards so far.
type placement struct {
	assignment record.Assignment
	// groups has the state of each one's furthest replica, which others may lag behind.
	groups map[string]*record.Service
}

func (b *builder) updateShards(e *record.Event) {
	p := &b.placement
	switch {
	case e.Kind == record.Assigned && e.Assignment != nil:
		p.assignment = *e.Assignment
	case e.Kind == record.ServiceState && e.Service.Shards != nil:
		if p.groups == nil {
			p.groups = map[string]*record.Service{}
		}
		if group := record.GroupName(e.Node); p.groups[group] == nil || e.Service.Applied >= p.groups[group].Applied {
			p.groups[group] = e.Service
		}
	default:
		return
	}
	strip := Strip{Config: p.assignment.Config, Seen: p.groups != nil}
	for shard := range min(len(p.assignment.Owners), maxShards) {
		strip.Cells = append(strip.Cells, p.cell(shard))
	}
	if was := b.Shards.At(b.now()); was.Config != strip.Config || !slices.Equal(was.Cells, strip.Cells) {
		b.Shards.set(b.now(), strip)
	}
}

func (p *placement) cell(shard int) ShardCell {
	owner := brief(p.assignment.Owners[shard])
	var serving []string
	for _, group := range slices.Sorted(maps.Keys(p.groups)) {
		if slices.Contains(p.groups[group].Shards.Serving, shard) {
			serving = append(serving, brief(group))
		}
	}
	if p.groups == nil && owner != "" {
		serving = []string{owner}
	}
	switch {
	case len(serving) > 1:
		return ShardCell{Text: strings.Join(serving, "+"), State: Contested, Meaning: "served by " + strings.Join(serving, " and ") + " at once"}
	case len(serving) == 0 && owner == "":
		return ShardCell{Text: "none", State: Unserved, Meaning: "assigned to no group"}
	case len(serving) == 0:
		return ShardCell{Text: "→" + owner, State: Unserved, Meaning: "assigned to " + owner + ", not yet served"}
	case serving[0] != owner:
		from, to := serving[0], cmp.Or(owner, "none")
		return ShardCell{Text: from + "→" + to, State: Served, Group: from, Meaning: "assigned to " + to + ", still at " + from}
	default:
		return ShardCell{Text: owner, State: Served, Group: owner}
	}
}

// shardFacts is where a server of a sharded store stands, once it has a configuration.
func shardFacts(s *record.Service) []string {
	if text := s.Standing(); text != "" {
		return []string{brief(text)}
	}
	return nil
}
