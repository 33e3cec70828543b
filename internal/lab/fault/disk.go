package fault

import (
	"bytes"
	"fmt"
	"math/rand/v2"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/record"
)

// Damage is what can befall a disk. Each is also the verb for it.
type Damage string

// The kinds of damage.
const (
	Wipe    Damage = "wipe"    // all is gone
	Tear    Damage = "tear"    // only the first half of the last save of Raft's state was written
	Corrupt Damage = "corrupt" // one bit in the middle of Raft's state has flipped
)

func init() {
	for _, damage := range []Damage{Wipe, Tear, Corrupt} {
		verbs[string(damage)] = func(r *reader) Move { return DamageDisk{r.server(), damage} }
	}
}

// DamageDisk crashes a server if it is up, and damages its disk.
type DamageDisk struct {
	Server string
	Damage Damage
}

func (m DamageDisk) String() string { return words(string(m.Damage), m.Server) }

func (m DamageDisk) obstacle(p *Player) error {
	if state, _ := p.cluster.Server(m.Server).Saved(); len(state) < 2 {
		return fmt.Errorf("%s has saved nothing", m.Server)
	}
	return nil
}

func (m DamageDisk) play(p *Player) {
	Crash{[]string{m.Server}}.play(p)
	server := p.cluster.Server(m.Server)
	state, snapshot := server.Saved()
	var text string
	switch middle := len(state) / 2; m.Damage {
	case Wipe:
		state, snapshot, text = nil, nil, "the disk of %s is wiped"
	case Tear:
		state, text = state[:middle], "the last save of %s is cut short"
	case Corrupt:
		state, text = bytes.Clone(state), "a bit flips on the disk of %s"
		state[middle] ^= 1
	}
	server.Overwrite(state, snapshot)
	p.cluster.Emit(record.Event{Kind: record.Note, Text: fmt.Sprintf(text, m.Server)})
}

// damageDisk puts one server out of the run for good, and never a second.
func (m *Mixer) damageDisk(dice *rand.Rand) {
	if victim := m.victim(dice); !m.damaged && m.Play(DamageDisk{victim, choice.Pick(dice, Tear, Corrupt)}) == nil {
		m.damaged = true
		m.Try(Restart{[]string{victim}})
	}
}

func (m *Mixer) wipeDisk(dice *rand.Rand) {
	victim := m.victim(dice)
	m.Try(DamageDisk{victim, Wipe})
	m.Try(Restart{[]string{victim}})
}
