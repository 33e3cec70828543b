package scenario

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
)

// anySize is the cluster sizes of a random scenario. Small ones are cheap, and
// there a single server decides the majority.
var anySize = []int{3, 3, 3, 4, 5, 5, 7}

// maxCopies bounds the duplicates that wait to be delivered.
const maxCopies = 40

// mixture says which moves a random schedule may draw.
type mixture struct {
	moves   int
	crashes bool
	beyond  bool // faults that the course's network never makes
	// work, if set, is called before every move.
	work func(*rand.Rand)
	// meanwhile must see a majority get something done while the rest is cut off.
	meanwhile func(group []*server)
}

// mixer plays one random schedule.
type mixer struct {
	*run
	mixture
	faults labrpc.Faults
	stops  []func() // of the rules now in force
}

// mix plays random moves, and then puts the network right. The seed also
// chooses the fault rates and how likely each kind of move is, because a bug
// that hides in an even blend often shows in a lopsided one.
func (r *run) mix(with mixture) {
	m := &mixer{run: r, mixture: with, faults: randomFaults(r.dice, with.beyond)}
	var menu []func(*rand.Rand)
	for _, move := range m.kinds() {
		menu = append(menu, slices.Repeat([]func(*rand.Rand){move}, pick(r.dice, 0, 1, 1, 3))...)
	}
	menu = append(menu, m.cutLeader, m.heal)

	r.setFaults(m.faults)
	for i := range with.moves {
		if m.work != nil {
			r.move(m.work)
		}
		r.move(func(dice *rand.Rand) { pick(dice, menu...)(dice) })
		r.move(m.wait)
		if i == with.moves/2 {
			r.move(m.checkProgress)
		}
	}
	r.step("the faults end")
	m.calm()
	r.restore()
}

func (m *mixer) kinds() []func(*rand.Rand) {
	kinds := []func(*rand.Rand){m.cutLeader, m.partition, m.bareMajority, m.heal, m.holdReplies, m.release}
	if m.crashes {
		kinds = append(kinds, m.crash, m.bounce, m.revive)
	}
	if m.beyond {
		kinds = append(kinds, m.cutOneWay, m.bridge, m.freeze, m.keepCopies, m.release, m.slowReader)
	}
	if m.crashes && m.beyond {
		kinds = append(kinds, m.crashAtPacket)
	}
	return kinds
}

func randomFaults(dice *rand.Rand, beyond bool) labrpc.Faults {
	if !beyond {
		return pick(dice, labrpc.Faults{}, labrpc.Unreliable(), labrpc.Unreliable().WithLongReordering())
	}
	hazards := func() labrpc.Hazards {
		return labrpc.Hazards{
			Drop: pick(dice, 0, 0.02, 0.1, 0.2), Duplicate: pick(dice, 0, 0.05, 0.2), Late: pick(dice, 0, 0.05, 0.3),
			Delay:  pick(dice, 0, 5*time.Millisecond, 30*time.Millisecond),
			LateBy: pick(dice, 100*time.Millisecond, time.Second, 3*time.Second),
		}
	}
	return labrpc.Faults{Requests: hazards(), Replies: hazards(), Batch: pick(dice, 0, 0, 10*time.Millisecond)}
}

// wait lets a moment pass, or a while, or the time until there is a new
// leader: the instant after an election is when a fault does most harm.
func (m *mixer) wait(dice *rand.Rand) {
	switch dice.IntN(5) {
	case 0, 1:
		m.Advance(upTo(dice, 15*time.Millisecond))
	case 2:
		m.Advance(upTo(dice, 400*time.Millisecond))
	default:
		old := 0
		if leader := m.Leader(); leader != nil {
			old = leader.Term()
		}
		m.Await(upTo(dice, time.Second), func() bool { return m.Leader() != nil && m.Leader().Term() > old })
	}
}

// checkProgress gives a random majority a network no worse than the course's.
func (m *mixer) checkProgress(dice *rand.Rand) {
	m.step("a majority must get on while the rest is cut off")
	m.calm()
	m.restore()
	group := shuffled(dice, m.Servers)[:m.majority()]
	m.only(group...)
	m.meanwhile(group)
	m.setFaults(m.faults)
}

func (m *mixer) calm() {
	m.stopRules()
	m.setFaults(m.base)
}

func (m *mixer) stopRules() {
	for _, stop := range m.stops {
		stop()
	}
	m.stops = nil
}

// victim is the leader half the time.
func (m *mixer) victim(dice *rand.Rand) *server {
	if leader := m.Leader(); oneIn(dice, 2) && leader != nil {
		return leader
	}
	return pick(dice, m.Servers...)
}

func (m *mixer) heal(*rand.Rand) { m.Heal() }

// cutLeader leaves the leader in a minority, often alone.
func (m *mixer) cutLeader(dice *rand.Rand) {
	if leader := m.Leader(); leader != nil {
		company := shuffled(dice, m.except(leader))[:dice.IntN(m.majority()-1)]
		m.split(append(company, leader)...)
	}
}

func (m *mixer) partition(dice *rand.Rand) {
	m.split(shuffled(dice, m.Servers)[:1+dice.IntN(len(m.Servers)-1)]...)
}

func (m *mixer) bareMajority(dice *rand.Rand) { m.only(shuffled(dice, m.Servers)[:m.majority()]...) }

func (m *mixer) cutOneWay(dice *rand.Rand) {
	victim, outwards := m.victim(dice), oneIn(dice, 2)
	var links []labrpc.Link
	for _, other := range shuffled(dice, m.except(victim))[dice.IntN(len(m.Servers)-1):] {
		link := labrpc.Link{From: other.Name, To: victim.Name}
		if outwards {
			link = link.Reverse()
		}
		links = append(links, link)
	}
	m.Heal()
	m.Cut(links...)
}

// bridge leaves one server that both sides can reach.
func (m *mixer) bridge(dice *rand.Rand) {
	names := lab.Names(shuffled(dice, m.Servers)...)
	m.Partition(names[:len(names)/2], names[len(names)/2+1:])
}

func (m *mixer) holdReplies(dice *rand.Rand) {
	m.stops = append(m.stops, m.intercept(labrpc.Hold, replies, to(m.victim(dice))))
	m.releaseSoon(dice)
}

// freeze holds all of a server's traffic, as a long pause of its machine would.
func (m *mixer) freeze(dice *rand.Rand) {
	victim := m.victim(dice)
	m.Note("all traffic of %s is held", victim.Name)
	m.stops = append(m.stops, m.intercept(labrpc.Hold, to(victim)), m.intercept(labrpc.Hold, from(victim)))
	m.releaseSoon(dice)
}

// releaseSoon stops holding after a while. What was caught stays held.
func (m *mixer) releaseSoon(dice *rand.Rand) {
	if m.work != nil {
		m.work(dice)
	}
	m.Advance(upTo(dice, upTo(dice, timeout)+time.Millisecond))
	m.stopRules()
}

func (m *mixer) keepCopies(dice *rand.Rand) {
	room := maxCopies - len(m.held())
	senders := filter(requests)
	if m.impl.Versioned {
		senders = from(m.Servers...)
	}
	m.stops = append(m.stops, m.intercept(labrpc.HoldCopy, requests, senders, to(pick(dice, m.Servers...)), func(*labrpc.Packet) bool {
		room--
		return room >= 0
	}))
}

func (m *mixer) release(dice *rand.Rand) {
	m.stopRules()
	if packets := shuffled(dice, m.held()); oneIn(dice, 2) {
		m.deliverLate(packets...)
	} else {
		m.deliverBurst(packets...)
	}
}

func (m *mixer) slowReader(dice *rand.Rand) {
	pick(dice, m.Servers...).SlowApplies(pick(dice, 0, 5*time.Millisecond, 50*time.Millisecond))
}

// crash keeps a majority up, or else the run would mostly wait.
func (m *mixer) crash(dice *rand.Rand) {
	m.victim(dice).Crash()
	if len(m.up()) < m.majority() {
		m.revive(dice)
	}
}

func (m *mixer) bounce(dice *rand.Rand) { m.victim(dice).Restart() }

func (m *mixer) revive(dice *rand.Rand) {
	if down := m.except(m.up()...); len(down) > 0 {
		pick(dice, down...).Restart()
	}
}

func (m *mixer) crashAtPacket(dice *rand.Rand) {
	victim, asReply, countdown := pick(dice, m.Servers...), !oneIn(dice, 3), dice.IntN(3)
	victim.CrashAsPacketLeaves(func(_ string, isReply bool) bool {
		if isReply == asReply {
			countdown--
		}
		return countdown < 0
	})
	if m.work != nil {
		m.work(dice)
	}
	if m.Await(timeout/2, func() bool { return !victim.Up() }) {
		victim.Restart()
	}
	victim.CrashAsPacketLeaves(nil)
}

// randomLog mixes faults with commands for every server that says it leads.
func randomLog(with mixture) func(*run) {
	return func(r *run) {
		with := with // each run fills in its own
		with.meanwhile = func(group []*server) { r.agree(group...) }
		with.work = func(dice *rand.Rand) {
			for _, s := range r.Servers {
				if s.Leads() {
					for range pick(dice, 0, 0, 1, 1, 2, 5) {
						s.Propose()
					}
				}
			}
		}
		r.agree()
		r.mix(with)
		r.converge()
	}
}
