package fault

import (
	"errors"
	"slices"

	"github.com/raftlab/raftlab/labrpc"
)

// MendLinks undoes a [Cut], and leaves the other links as they are.
type MendLinks struct{ Cut Cut }

func readMend(r *reader) Move {
	if !r.More() {
		return Mend{}
	}
	return MendLinks{readCut(r).(Cut)}
}

func (m MendLinks) String() string { return "mend " + m.Cut.links() }

func (m MendLinks) names(link labrpc.Link) bool {
	leads := func(from, to string) bool { return slices.Contains(m.Cut.From, from) && slices.Contains(m.Cut.To, to) }
	return leads(link.From, link.To) || m.Cut.BothWays && leads(link.To, link.From)
}

func (m MendLinks) obstacle(p *Player) error {
	if !slices.ContainsFunc(p.net.Cuts(), m.names) {
		return errors.New("no such link is cut")
	}
	return nil
}

func (m MendLinks) play(p *Player) {
	left := slices.DeleteFunc(p.net.Cuts(), m.names)
	p.net.Heal()
	p.net.Cut(left...)
	p.recordCuts(m)
}
