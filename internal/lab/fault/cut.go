package fault

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

func init() {
	verbs["partition"] = readPartition
	verbs["cut"] = readCut
	verbs["mend"] = readMend
	verbs["heal"] = func(*reader) Move { return Heal{} }
}

// Partition splits servers and clients into groups that cannot reach each
// other, and mends all other cuts. A name in no group reaches all.
type Partition struct{ Groups [][]string }

func readPartition(r *reader) Move {
	groups := [][]string{nil}
	var named []string
	for len(named) == 0 || r.More() {
		if r.Accept("|") {
			groups = append(groups, nil)
		}
		name := r.newName("node or client", slices.Concat(r.servers(), r.Clients), named)
		named = append(named, name)
		groups[len(groups)-1] = append(groups[len(groups)-1], name)
	}
	if len(groups) < 2 {
		r.Failf(`a partition needs two groups or more, as in "partition n1 | n2 n3"`)
	}
	return Partition{groups}
}

func (m Partition) String() string {
	var sides []string
	for _, group := range m.Groups {
		if len(group) > 0 {
			sides = append(sides, words(group...))
		}
	}
	if len(sides) < 2 { // nobody is parted from anybody
		return Mend{}.String()
	}
	return "partition " + strings.Join(sides, " | ")
}

func (m Partition) play(p *Player) {
	p.net.Partition(m.Groups...)
	p.recordCuts(m)
}

// Cut takes down the links from some names to others. An empty list is everyone.
type Cut struct {
	From, To []string
	BothWays bool
}

func readCut(r *reader) Move {
	m := Cut{From: r.parties("to", "and")}
	m.BothWays = r.OneOf("word", "to", "and") == "and"
	m.To = r.parties()
	return m
}

func (m Cut) String() string { return "cut " + m.links() }

func (m Cut) links() string {
	joint := "to"
	if m.BothWays {
		joint = "and"
	}
	return words(cmp.Or(words(m.From...), "all"), joint, cmp.Or(words(m.To...), "all"))
}

func (m Cut) play(p *Player) {
	for _, from := range orAnyone(m.From) {
		for _, to := range orAnyone(m.To) {
			link := labrpc.Link{From: from, To: to}
			if p.net.Cut(link); m.BothWays {
				p.net.Cut(link.Reverse())
			}
		}
	}
	p.recordCuts(m)
}

// orAnyone gives an empty list as the name that selects every link.
func orAnyone(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

// Mend ends every cut.
type Mend struct{}

func (Mend) String() string { return "mend" }

func (Mend) obstacle(p *Player) error {
	if len(p.net.Cuts()) == 0 {
		return errors.New("no link is cut")
	}
	return nil
}

func (m Mend) play(p *Player) {
	p.net.Heal()
	p.recordCuts(m)
}

// Heal ends every cut, and every [Intercept] of every message. What is held stays held.
type Heal struct{}

func (Heal) String() string { return "heal" }

func (Heal) play(p *Player) {
	if len(p.net.Cuts()) > 0 {
		Mend{}.play(p)
	}
	p.end(func(i *Interception) bool { return i.Count == Every })
}

func (p *Player) recordCuts(by Move) {
	e := record.Event{Kind: record.Partition, Text: "the network heals"}
	for _, cut := range p.net.Cuts() {
		e.Cuts = append(e.Cuts, record.Link(cut))
	}
	if len(e.Cuts) > 0 {
		e.Text = by.String()
		if split, isSplit := by.(Partition); isSplit {
			e.Sides = split.Groups
		}
	}
	p.cluster.Emit(e)
}
