package fault

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
)

func init() {
	verbs["members"] = readChangeMembers
	verbs["transfer"] = func(r *reader) Move { return Transfer{To: r.server(), At: r.at()} }
}

// ChangeMembers asks a server for one step to these voters and learners. It may refuse.
type ChangeMembers struct {
	Voters, Learners []string
	At               string // "" is the leader of the latest term
}

func readChangeMembers(r *reader) Move {
	var m ChangeMembers
	m.Voters = r.serversBut(nil, "learners", "at")
	if r.Accept("learners") {
		m.Learners = r.serversBut(m.Voters, "at")
	}
	m.At = r.at()
	return m
}

func (m ChangeMembers) String() string {
	return words(introduced("members", m.Voters), introduced("learners", m.Learners), atText(m.At))
}

func (m ChangeMembers) obstacle(p *Player) error {
	name, err := p.addressee(m.At)
	if err == nil && !p.cluster.Server(name).CanChangeMembers() {
		return fmt.Errorf("%s offers no way to change the members", name)
	}
	return err
}

func (m ChangeMembers) play(p *Player) {
	name, _ := p.addressee(m.At)
	p.cluster.Server(name).ChangeMembers(m.Voters, m.Learners)
}

// Transfer asks a server to hand its leadership over. It may refuse.
type Transfer struct{ To, At string }

func (m Transfer) String() string { return words("transfer", m.To, atText(m.At)) }

func (m Transfer) obstacle(p *Player) error {
	name, err := p.addressee(m.At)
	if err == nil && !p.cluster.Server(name).CanTransfer() {
		return fmt.Errorf("%s offers no way to hand over", name)
	}
	return err
}

func (m Transfer) play(p *Player) {
	name, _ := p.addressee(m.At)
	p.cluster.Server(name).Transfer(m.To)
}

func (r *reader) at() string {
	if r.Accept("at") {
		return r.server()
	}
	return ""
}

func atText(name string) string {
	if name == "" {
		return ""
	}
	return "at " + name
}

// addressee returns the server that a move is for, which must be able to act.
func (p *Player) addressee(name string) (string, error) {
	if name == "" {
		if name = p.cluster.LeaderName(); name == "" {
			return "", errors.New(`no server leads yet: let one time out first, as in "campaign n1"`)
		}
	}
	if p.Frozen(name) {
		return "", fmt.Errorf("%s is frozen", name)
	}
	return name, p.running(name)
}

// members returns the configuration that was applied last.
func (m *Mixer) members() (voters, learners []string) {
	if voters, learners = m.cluster.Server(m.Servers[0]).Members(); voters == nil {
		voters = m.Servers[:len(m.Servers)-m.Spares]
	}
	return voters, learners
}

// changeMembers asks for one voter more or fewer, or for any set of the
// members. Most of those that then have no vote are to be learners.
func (m *Mixer) changeMembers(dice *rand.Rand) {
	voters, learners := m.members()
	pool := choice.Shuffled(dice, slices.Concat(voters, learners))
	switch one := pool[0]; {
	case choice.OneIn(dice, 3):
		voters = pool[:1+dice.IntN(len(pool))]
	case slices.Contains(voters, one):
		voters = without(voters, one)
	default:
		voters = append(slices.Clone(voters), one)
	}
	if len(voters) < max(1, m.FewestVoters) {
		voters, _ = m.members()
	}
	learners = slices.DeleteFunc(without(m.Servers, voters...), func(string) bool { return choice.OneIn(dice, 4) })
	m.Try(ChangeMembers{Voters: slices.Sorted(slices.Values(voters)), Learners: learners})
}

func (m *Mixer) transfer(dice *rand.Rand) {
	voters, _ := m.members()
	m.Try(Transfer{To: choice.Pick(dice, voters...)})
}

// cutLeaders cuts off one leader after another, each as it is elected or a few
// round trips later, and gives each work or a change that few others will see.
func (m *Mixer) cutLeaders(dice *rand.Rand) {
	give := choice.Pick(dice, m.work, m.changeMembers)
	for range 3 + dice.IntN(6) {
		_, old := m.leader()
		m.cutLeader(dice)
		give(dice)
		m.cluster.Await(longestHold, func() bool { _, term := m.leader(); return term > old })
		m.advance(choice.Pick(dice, 0, choice.UpTo(dice, 100*time.Millisecond)))
	}
	m.mend(dice)
}
