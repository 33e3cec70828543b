package fault

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/labrpc"
)

const (
	// maxCopies bounds the duplicates that wait to be delivered.
	maxCopies = 40
	// longestHold is long enough for the slowest follower to have timed out.
	longestHold = 2 * time.Second
)

// Mixer draws moves at random, for one group of servers.
type Mixer struct {
	*Player
	Servers []string
	// Clients are those that may crash.
	Clients []string
	Crashes bool
	// Repeatable leaves out bursts and crashes within an instant. How those end
	// depends on which goroutine runs first, which only a worker's runtime fixes.
	Repeatable bool
	// ClerksOnce keeps a client's request from being duplicated.
	ClerksOnce bool
	// Work, if set, gives the servers something to do while a fault lies in wait.
	Work func(*rand.Rand)
	// Changes and Transfers add those moves. The last Spares servers are not
	// members at first, and no change asks for fewer than FewestVoters.
	Changes, Transfers   bool
	Spares, FewestVoters int
	// Skew, if above 1, is the most that one clock may run faster than another.
	Skew float64
	// Damage may spoil one disk, which needs three voters at all times. Wipes
	// restart servers with empty disks, which Raft does not tolerate.
	Damage, Wipes bool

	damaged    bool
	intercepts []Intercept // of its own, and still in force
}

// Draw plays a move, or a few that belong together, as its dice say.
type Draw func(*rand.Rand)

// Menu returns draws to pick from. The dice choose how often each is on it,
// because a bug that hides in an even blend often shows in a lopsided one.
func (m *Mixer) Menu(dice *rand.Rand) []Draw {
	var menu []Draw
	for _, draw := range m.draws() {
		menu = append(menu, slices.Repeat([]Draw{draw}, choice.Pick(dice, 0, 1, 1, 3))...)
	}
	if len(m.Clients) > 0 {
		menu = append(menu, m.restartClient, m.restart)
	}
	if m.Changes { // most are refused, and the others need some peace to finish
		menu = append(menu, slices.Repeat([]Draw{m.changeMembers, m.changeMembers, m.mend}, 1+len(menu)/3)...)
	}
	return append(menu, m.cutLeader, m.mend)
}

func (m *Mixer) draws() []Draw {
	draws := []Draw{m.cutLeader, m.partition, m.bareMajority, m.mend, m.holdAnswers, m.deliver}
	if m.Crashes {
		draws = append(draws, m.crash, m.restart, m.revive)
	}
	draws = append(draws, m.cutOneWay, m.bridge, m.holdAll, m.keepCopies, m.deliver, m.slowApplies)
	if m.Crashes && !m.Repeatable {
		draws = append(draws, m.crashAtPacket)
	}
	if len(m.Clients) > 0 {
		draws = append(draws, m.restartAll, m.restartClient)
	}
	if m.Changes {
		draws = append(draws, m.cutLeaders, m.cutLeaders)
	}
	if m.Transfers {
		draws = append(draws, m.transfer)
	}
	if m.Skew > 1 {
		draws = append(draws, m.skewClock, m.slowLeader)
	}
	if m.Damage {
		draws = append(draws, m.damageDisk)
	}
	if m.Wipes {
		draws = append(draws, m.wipeDisk)
	}
	return draws
}

// DrawFaults draws the rates of a network.
func DrawFaults(dice *rand.Rand) labrpc.Faults {
	hazards := func() labrpc.Hazards {
		return labrpc.Hazards{
			Drop: choice.Pick(dice, 0, 0.02, 0.1, 0.2), Duplicate: choice.Pick(dice, 0, 0.05, 0.2), Late: choice.Pick(dice, 0, 0.05, 0.3),
			Delay:  choice.Pick(dice, 0, 5*time.Millisecond, 30*time.Millisecond),
			LateBy: choice.Pick(dice, 100*time.Millisecond, time.Second, 3*time.Second),
		}
	}
	return labrpc.Faults{Requests: hazards(), Replies: hazards(), Batch: choice.Pick(dice, 0, 0, 10*time.Millisecond)}
}

// Wait lets a moment pass, or a while, or the time until there is a new
// leader: the instant after an election is when a fault does most harm.
func (m *Mixer) Wait(dice *rand.Rand) {
	switch dice.IntN(5) {
	case 0, 1:
		m.advance(choice.UpTo(dice, 15*time.Millisecond))
	case 2:
		m.advance(choice.UpTo(dice, 400*time.Millisecond))
	default:
		_, old := m.leader()
		m.cluster.Await(choice.UpTo(dice, time.Second), func() bool {
			_, term := m.leader()
			return term > old
		})
	}
}

// StopIntercepts ends those that the mixer has begun. What they caught stays held.
func (m *Mixer) StopIntercepts() {
	for _, intercept := range m.intercepts {
		m.Try(Stop{intercept})
	}
	m.intercepts = nil
}

// Restore ends every cut, sets every held message free, and revives the servers.
func (p *Player) Restore(servers []string) {
	p.Try(Mend{})
	p.Try(Forward{})
	p.Revive(servers)
}

// Revive has each of the servers up, at full speed and with no crash awaiting it.
func (p *Player) Revive(servers []string) {
	for _, name := range servers {
		p.Try(Resume{name})
		p.Try(CrashAt{Server: name, Point: Never})
		p.Try(SlowApplies{Server: name})
		if !p.cluster.Server(name).Up() {
			p.Try(Restart{[]string{name}})
		}
	}
}

// Only lets the servers of group talk among themselves, and cuts off each other one.
func Only(group, servers []string) Partition {
	groups := [][]string{group}
	for _, name := range without(servers, group...) {
		groups = append(groups, []string{name})
	}
	return Partition{groups}
}

// Split parts some of the servers from the rest.
func Split(side, servers []string) Partition {
	return Partition{[][]string{side, without(servers, side...)}}
}

func without(names []string, left ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(left, name) })
}

func (m *Mixer) advance(d time.Duration) { m.cluster.Await(d, func() bool { return false }) }

func (m *Mixer) majority() int { return len(m.Servers)/2 + 1 }

// leader returns the server that leads the highest term, or "".
func (m *Mixer) leader() (name string, term int) {
	for _, candidate := range m.Servers {
		if s := m.cluster.Server(candidate); s.Leads() && (name == "" || s.Term() > term) {
			name, term = candidate, s.Term()
		}
	}
	return name, term
}

// victim is the leader half the time.
func (m *Mixer) victim(dice *rand.Rand) string {
	if leader, _ := m.leader(); choice.OneIn(dice, 2) && leader != "" {
		return leader
	}
	return choice.Pick(dice, m.Servers...)
}

func (m *Mixer) work(dice *rand.Rand) {
	if m.Work != nil {
		m.Work(dice)
	}
}
