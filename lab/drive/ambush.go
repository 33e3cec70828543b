package drive

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// ambush waits until a server does something new, and then strikes at it.
//
// Most bugs need a fault just after some rare step, such as a vote, the answer to a snapshot,
// or a leader's giving up. A fault at a random time would nearly always meet a heartbeat.
// So a deed counts only as news: that server has done none like it for a while.
type ambush struct {
	lastDone map[deed]time.Duration
	saves    map[*lab.Server]int // as each last did something

	step script.SearchStep // the zero value while none is laid
	only *lab.Server       // or nil, for any
	// passing is how much news may go by first, and strikes how often it springs after that.
	passing, strikes int
	victim           *lab.Server
	// isStriking says that what happens now is the strike's own doing.
	isStriking bool
	// heldSince has had a goroutine held back during the strike, and is the next victim.
	heldSince *lab.Server
	parked    *lab.Server
}

// deed is what can be seen of something that a server does. It is the same for any code with any names.
type deed struct {
	by           *lab.Server
	what, method string
	leads, saved bool
}

// whatOf gives the script's word for an event, or "".
func whatOf(e *record.Event) string {
	switch {
	case IsCall(e):
		return "call"
	case e.Kind == record.Sent:
		return "answer"
	case e.Kind == record.Role && e.Leader:
		return "lead"
	case e.Kind == record.Role:
		return "role"
	case e.Kind == record.Apply:
		return "apply"
	case e.Kind == record.Snapshot:
		return "snapshot"
	case e.Kind == record.Installed:
		return "install"
	case e.Place != nil:
		return "hold"
	}
	return ""
}

func (a *ambush) lay(only *lab.Server, step script.SearchStep, dice *rand.Rand) {
	a.step, a.only, a.passing = step, only, max(0, slices.Index([]string{"first", "second", "third", "fourth"}, step.How))
	switch {
	case step.How != "each":
		a.strikes = 1
	case step.What == "hold": // each place has only one
		a.strikes = 32
	default:
		a.strikes = choice.Pick(dice, 2, 3, 4, 8, 8)
	}
}

func (a *ambush) isDue() bool { return a.victim != nil && !a.isStriking }

func (a *ambush) callOff() { a.step, a.victim, a.parked = script.SearchStep{}, nil, nil }

func (a *ambush) observe(c *lab.Cluster) func(*record.Event) {
	a.lastDone, a.saves = map[deed]time.Duration{}, map[*lab.Server]int{}
	return func(e *record.Event) {
		what := whatOf(e)
		x := c.Server(e.Node)
		if what == "" || x == nil || x.IsPlain() {
			return
		}
		if a.isStriking && what == "hold" && a.step.What == what {
			a.heldSince = x
		}
		d := deed{by: x, what: what, method: e.Message.Method, leads: x.Leads()}
		if what == "answer" {
			d.saved, a.saves[x] = x.Saves() != a.saves[x], x.Saves()
		}
		last, wasDone := a.lastDone[d]
		a.lastDone[d] = e.At
		if isNews := !wasDone || what == "hold" || e.At-last > Heartbeat; isNews && what == a.step.What && (a.only == nil || a.only == x) && a.victim == nil {
			if a.passing--; a.passing < 0 {
				a.victim = x
			}
		}
	}
}

func (s *Search) park(x *lab.Server) {
	s.isolate(s.sideOf(x)...)
	s.Play(fault.Pause{Server: x.Name})
	s.ambush.parked = x
}

// spring strikes, if there is a victim.
func (s *Search) spring() {
	a := &s.ambush
	if !a.isDue() {
		return
	}
	a.isStriking = true
	s.strike(a.victim, a.step.With)
	switch parked, victim := a.parked, a.victim; {
	case parked != nil && parked != victim:
		// What the victim has just sent still arrives, but it hears no more from the others.
		stop := s.Intercept(labrpc.Drop, To(victim))
		s.Advance(RoundTrip)
		stop()
		s.isolate(append(Without(s.sideOf(parked), victim), victim)...)
		s.stopIntercepts()
		s.Play(fault.Resume{Server: parked.Name})
		s.Advance(Heartbeat)
	case a.step.With == "restart" && a.step.How != "each" && slices.Contains(s.Servers, victim):
		// Whatever it has forgotten shows soonest if one of the others is missing.
		s.followUp = func() { s.survive(s.majorityWith(victim)) }
	}
	s.load.renew()
	a.victim, a.heldSince, a.parked, a.isStriking = a.heldSince, nil, nil, false
	if a.strikes--; a.strikes == 0 {
		a.callOff()
	}
}

func (s *Search) majorityWith(x *lab.Server) []*lab.Server {
	return append(choice.Shuffled(s.Dice, s.Except(x))[:s.Majority()-1], x)
}

func (s *Search) strike(victim *lab.Server, with string) {
	s.Note("the ambush springs on %s", victim.Name)
	switch with {
	case "restart":
		if s.Disks {
			victim.Restart()
		}
	case "isolate":
		s.offerWork() // so that a new leader is left with an entry of its own
		s.isolate(victim)
	case "pause":
		s.Play(fault.Pause{Server: victim.Name})
	case "outrun":
		s.outrun(victim)
	case "overtake":
		s.overtake(victim)
	}
}

// outrun has the others go on without x, through an election if they need one, some commits and a snapshot. Then x hears of all that.
func (s *Search) outrun(x *lab.Server) {
	s.isolate(x)
	s.work.Offer(s.Dice)
	others := Without(x.Group(), x)
	if s.Wait(2*Timeout, func() bool { return len(others) == 0 || s.Leader(others...) != nil }) {
		s.fill()
	}
	// From the new leader it would get the new log too. From the others it learns only the term.
	if leader := s.Leader(others...); leader != nil && len(others) > 1 && choice.OneIn(s.Dice, 2) {
		s.isolate(leader)
		s.Wait(2*Timeout, func() bool { return s.Leader(x.Group()...) != leader })
		s.fill()
	}
	s.Play(fault.Mend{})
	s.Wait(Heartbeat, never)
	s.letGo()
}

// overtake has x itself go through some commits and a snapshot. What its held goroutine
// then sends reaches everyone. One server is left behind again, for the next hold to meet.
func (s *Search) overtake(x *lab.Server) {
	s.fill()
	s.Play(fault.Mend{})
	s.letGo()
	s.Wait(RoundTrip, never)
	if followers := Without(x.Group(), s.Leader(x.Group()...)); len(followers) > 1 {
		s.isolate(choice.Pick(s.Dice, followers...))
		s.fill()
	}
}

func (s *Search) fill() {
	s.work.Take(script.SearchStep{Verb: script.Fill})
	s.Wait(RoundTrip, never)
}

func (s *Search) letGo() {
	if s.preempting != nil && s.ambush.heldSince == nil {
		s.preempting.LetGo()
	}
}
