package fault

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// Each method in this file is a [Draw]. They allow for a group of one.

func (m *Mixer) mend(*rand.Rand) { m.Try(Mend{}) }

// cutLeader leaves the leader in a minority, often alone.
func (m *Mixer) cutLeader(dice *rand.Rand) {
	if leader, _ := m.leader(); leader != "" {
		company := choice.Shuffled(dice, without(m.Servers, leader))[:dice.IntN(max(1, m.majority()-1))]
		m.Try(Split(append(company, leader), m.Servers))
	}
}

func (m *Mixer) partition(dice *rand.Rand) {
	m.Try(Split(choice.Shuffled(dice, m.Servers)[:1+dice.IntN(max(1, len(m.Servers)-1))], m.Servers))
}

func (m *Mixer) bareMajority(dice *rand.Rand) {
	m.Try(Only(choice.Shuffled(dice, m.Servers)[:m.majority()], m.Servers))
}

func (m *Mixer) cutOneWay(dice *rand.Rand) {
	if len(m.Servers) == 1 {
		return
	}
	victim, outwards := m.victim(dice), choice.OneIn(dice, 2)
	cut := Cut{From: choice.Shuffled(dice, without(m.Servers, victim))[dice.IntN(len(m.Servers)-1):], To: []string{victim}}
	if outwards {
		cut.From, cut.To = cut.To, cut.From
	}
	m.Try(Mend{})
	m.Try(cut)
}

// bridge leaves one server that both sides can reach.
func (m *Mixer) bridge(dice *rand.Rand) {
	names := choice.Shuffled(dice, m.Servers)
	m.Try(Partition{[][]string{names[:len(names)/2], names[len(names)/2+1:]}})
}

func (m *Mixer) holdAnswers(dice *rand.Rand) {
	m.holdForAWhile(dice, Selector{Kind: AnyAnswer, To: []string{m.victim(dice)}})
}

// holdAll holds all of a server's traffic, while its clock runs on.
func (m *Mixer) holdAll(dice *rand.Rand) {
	victim := []string{m.victim(dice)}
	m.cluster.Emit(record.Event{Kind: record.Note, Text: "all traffic of " + victim[0] + " is held"})
	m.holdForAWhile(dice, Selector{To: victim}, Selector{From: victim})
}

func (m *Mixer) holdForAWhile(dice *rand.Rand, selectors ...Selector) {
	for _, s := range selectors {
		m.intercept(Intercept{labrpc.Hold, Every, s})
	}
	m.work(dice)
	m.advance(choice.UpTo(dice, choice.UpTo(dice, longestHold)+time.Millisecond))
	m.StopIntercepts()
}

func (m *Mixer) intercept(move Intercept) {
	m.Try(move)
	m.intercepts = append(m.intercepts, move)
}

func (m *Mixer) keepCopies(dice *rand.Rand) {
	calls := Selector{Kind: AnyCall, To: []string{choice.Pick(dice, m.Servers...)}}
	if m.ClerksOnce {
		calls.From = m.Servers
	}
	if room := maxCopies - len(m.Held(Selector{})); room > 0 {
		m.intercept(Intercept{labrpc.HoldCopy, room, calls})
	}
}

func (m *Mixer) deliver(dice *rand.Rand) {
	m.StopIntercepts()
	m.Try(Deliver{IDs: IDs(choice.Shuffled(dice, m.Held(Selector{}))), Together: !choice.OneIn(dice, 2) && !m.Repeatable})
}

func (m *Mixer) slowApplies(dice *rand.Rand) {
	m.Try(SlowApplies{choice.Pick(dice, m.Servers...), choice.Pick(dice, 0, 5*time.Millisecond, 50*time.Millisecond)})
}

func (m *Mixer) down() []string {
	return slices.DeleteFunc(slices.Clone(m.Servers), func(name string) bool { return m.cluster.Server(name).Up() })
}

// crash keeps a majority up, or else the run would mostly wait.
func (m *Mixer) crash(dice *rand.Rand) {
	m.Try(Crash{[]string{m.victim(dice)}})
	if len(m.Servers)-len(m.down()) < m.majority() {
		m.revive(dice)
	}
}

func (m *Mixer) restart(dice *rand.Rand) { m.Try(Restart{[]string{m.victim(dice)}}) }

func (m *Mixer) restartAll(*rand.Rand) { m.Try(Restart{m.Servers}) }

func (m *Mixer) restartClient(dice *rand.Rand) {
	m.Try(Restart{[]string{choice.Pick(dice, m.Clients...)}})
}

func (m *Mixer) revive(dice *rand.Rand) {
	if down := m.down(); len(down) > 0 {
		m.Try(Restart{[]string{choice.Pick(dice, down...)}})
	}
}

func (m *Mixer) crashAtPacket(dice *rand.Rand) {
	victim := choice.Pick(dice, m.Servers...)
	m.Try(CrashAt{victim, choice.Pick(dice, CallLeaves, AnswerLeaves, AnswerLeaves), dice.IntN(3)})
	m.work(dice)
	if m.cluster.Await(longestHold/2, func() bool { return !m.cluster.Server(victim).Up() }) {
		m.Try(Restart{[]string{victim}})
	}
	m.Try(CrashAt{Server: victim, Point: Never})
}
