package labrpc

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"
)

// Link is one direction between two names. Where a Link selects others, an
// empty name stands for any, so the zero Link is the whole network.
type Link struct{ From, To string }

// Matches reports whether l selects other.
func (l Link) Matches(other Link) bool {
	return (l.From == "" || l.From == other.From) && (l.To == "" || l.To == other.To)
}

// Reverse returns the link that runs the other way.
func (l Link) Reverse() Link { return Link{From: l.To, To: l.From} }

// Cut takes down the links that match, in that direction only. Packets that
// are on their way over them are lost, unless the cut is mended before they arrive.
func (n *Network) Cut(links ...Link) {
	n.rewire(func() { n.links.setCuts(append(n.links.cuts, links...)) })
}

// Partition cuts every link between two different groups, both ways, and
// mends all others. A name that is in no group still reaches everyone.
func (n *Network) Partition(groups ...[]string) {
	var cuts []Link
	for i, group := range groups {
		others := slices.Concat(slices.Concat(groups[:i]...), slices.Concat(groups[i+1:]...))
		for _, from := range group {
			for _, to := range others {
				cuts = append(cuts, Link{from, to})
			}
		}
	}
	n.rewire(func() { n.links.setCuts(cuts) })
}

// Heal mends every cut.
func (n *Network) Heal() { n.Partition() }

// Cuts returns the cuts in force.
func (n *Network) Cuts() []Link {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.links.cuts)
}

// links holds the settings, and what they come to for each link in use.
type links struct {
	dice     func(Link) *rand.Rand
	mode     mode
	cuts     []Link
	faults   []faultSetting
	revision int // of cuts and faults
	states   map[Link]*linkState
}

type faultSetting struct {
	on     Link
	faults Faults
}

type linkState struct {
	dice     *rand.Rand
	busyTill time.Time // when the latest packet arrives, faults aside

	revision int
	down     bool
	faults   Faults
}

func newLinks(dice func(Link) *rand.Rand) links {
	return links{dice: dice, revision: 1, states: map[Link]*linkState{}}
}

// seeded gives each link a stream of its own.
func seeded(seed uint64) func(Link) *rand.Rand {
	return func(link Link) *rand.Rand {
		name := fnv.New64a()
		name.Write([]byte(link.From + "\x00" + link.To))
		return rand.New(rand.NewPCG(seed, name.Sum64()))
	}
}

func (l *links) setCuts(cuts []Link) {
	l.cuts = cuts
	l.revision++
}

func (l *links) setFaults(on Link, faults Faults) {
	l.faults = slices.DeleteFunc(l.faults, func(old faultSetting) bool { return on.Matches(old.on) })
	l.faults = append(l.faults, faultSetting{on, faults})
	l.revision++
}

func (l *links) state(link Link) *linkState {
	s := l.states[link]
	if s == nil {
		s = &linkState{dice: l.dice(link)}
		l.states[link] = s
	}
	if s.revision != l.revision {
		s.revision = l.revision
		s.down = slices.ContainsFunc(l.cuts, func(cut Link) bool { return cut.Matches(link) })
		for _, setting := range l.faults {
			if setting.on.Matches(link) {
				s.faults = setting.faults
			}
		}
	}
	return s
}
