package drive

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// conditions are what the steps of a search set up, to last until the faults end.
type conditions struct {
	load   load
	ambush ambush
	// isStormy says that a step has set the network's chances.
	isStormy   bool
	preempting *lab.Preempting
}

func (s *Search) endConditions() {
	if s.isStormy {
		s.clearWeather()
	}
	s.endPreemption()
	s.ambush.callOff()
	s.load, s.isStormy = load{}, false
}

// clearWeather slows the answers to clients a little. A clerk that never
// pauses would otherwise fill the run with its attempts during each election.
func (s *Search) clearWeather() {
	if s.Clients == 0 {
		s.SetFaults(s.Base)
		return
	}
	slow, servers := s.Base, lab.Names(s.AllServers()...)
	slow.Replies.Delay = 30 * time.Millisecond
	s.SetFaults(slow)
	s.setChance(fault.Chance{From: servers, To: servers, Faults: s.Base})
}

func (s *Search) setChance(step fault.Chance) {
	if s.Play(step); s.AfterChance != nil {
		s.AfterChance(step.Faults)
	}
}

// load is work that comes after each step, and for each new leader. Work at
// other times would cost much, and meet nothing new.
type load struct {
	// Each time, there are so many pieces of work, about so far apart.
	pieces int
	apart  time.Duration
	dice   *rand.Rand

	left, term int
	next       time.Duration
}

// diceOf depends on the step's words and not on its place, so that a script keeps its meaning when others are left out.
func (s *Search) diceOf(step script.SearchStep) *rand.Rand {
	return s.choices.Dice(choice.Step(step.String()))
}

func (s *Search) setLoad(step script.SearchStep) {
	s.load = map[string]load{"light": {pieces: 2, apart: 50 * time.Millisecond}, "heavy": {pieces: 12, apart: 5 * time.Millisecond}}[step.How]
	s.load.dice = s.diceOf(step)
}

func (l *load) renew() { l.left = l.pieces }

// offerWork offers what is due, and returns how long it is until more is.
func (s *Search) offerWork() time.Duration {
	l := &s.load
	if s.hasNewLeaderToLoad() {
		l.term = s.leadersTerm()
		l.renew()
	}
	if l.left > 0 && s.Now() >= l.next {
		l.left, l.next = l.left-1, s.Now()+1+choice.UpTo(l.dice, 2*l.apart)
		s.work.Offer(l.dice)
	}
	if l.left == 0 {
		return math.MaxInt64
	}
	return l.next - s.Now()
}

func (s *Search) hasNewLeaderToLoad() bool { return s.load.pieces > 0 && s.leadersTerm() > s.load.term }

// preempt takes nil for all servers.
func (s *Search) preempt(only *lab.Server, step script.SearchStep) {
	s.endPreemption()
	s.preempting = s.Preempt(lab.Preemption{
		At: func(x *lab.Server, place int) bool { return (only == nil || x == only) && place%step.Of == step.Count },
		Until: func(x *lab.Server, e *record.Event) bool {
			return endsHold(step.How, x.Name, e)
		},
		Dice: s.diceOf(step),
	})
}

func (s *Search) endPreemption() {
	if s.preempting != nil {
		s.preempting.Stop()
		s.preempting = nil
	}
}

// endsHold is never true for "later", so that such a hold lasts as long as one may.
func endsHold(until, server string, e *record.Event) bool {
	switch until {
	case "message":
		return e.Kind == record.Sent && e.Node == server && e.Message.ReplyTo != 0
	case "commit":
		return e.Kind == record.Apply && e.Node == server || e.Kind == record.Return
	case "term":
		return e.Kind == record.Role && e.Node == server
	case "snapshot":
		return (e.Kind == record.Snapshot || e.Kind == record.Installed) && e.Node == server
	}
	return false
}
