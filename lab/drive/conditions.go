package drive

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// conditions are what the steps of a search set up, to last until the faults end.
type conditions struct {
	load   load
	ambush ambush
	// isStormy says that a step has set the network's chances.
	isStormy       bool
	stopPreempting func()
}

func (s *Search) endConditions() {
	if s.isStormy {
		s.SetFaults(s.Base)
	}
	s.endPreemption()
	s.ambush.callOff()
	s.load, s.isStormy = load{}, false
}

// load is work that comes at a steady pace.
type load struct {
	pace, next time.Duration
	dice       *rand.Rand
}

// diceOf depends on the step's words and not on its place, so that a script keeps its meaning when others are left out.
func (s *Search) diceOf(step script.SearchStep) *rand.Rand {
	return s.choices.Dice(choice.Step(step.String()))
}

func (s *Search) setLoad(step script.SearchStep) {
	pace := map[string]time.Duration{"light": 200 * time.Millisecond, "heavy": 25 * time.Millisecond}[step.How]
	s.load = load{pace: pace, next: s.Now(), dice: s.diceOf(step)}
}

// offerWork offers what is due, and returns how long it is until more is.
func (s *Search) offerWork() time.Duration {
	l := &s.load
	if l.pace == 0 {
		return math.MaxInt64
	}
	if s.Now() >= l.next {
		l.next = s.Now() + 1 + choice.UpTo(l.dice, 2*l.pace)
		s.work.Offer(l.dice)
	}
	return l.next - s.Now()
}

// preempt takes nil for all servers.
func (s *Search) preempt(only *lab.Server, step script.SearchStep) {
	s.endPreemption()
	s.stopPreempting = s.Preempt(lab.Preemption{
		At:    func(x *lab.Server, place int) bool { return (only == nil || x == only) && place%step.Of == step.Count },
		Until: func(x *lab.Server, e *record.Event) bool { return endsHold(step.How, x.Name, e) },
		Dice:  s.diceOf(step),
	})
}

func (s *Search) endPreemption() {
	if s.stopPreempting != nil {
		s.stopPreempting()
		s.stopPreempting = nil
	}
}

// endsHold is never true for "later", so that such a hold lasts as long as one may.
func endsHold(until, server string, e *record.Event) bool {
	switch until {
	case "message":
		return e.Kind == record.Sent && e.Node == server && e.Message.ReplyTo != 0
	case "commit":
		return e.Kind == record.Apply || e.Kind == record.Return
	case "term":
		return e.Kind == record.Role && e.Node == server
	case "snapshot":
		return (e.Kind == record.Snapshot || e.Kind == record.Installed) && e.Node == server
	}
	return false
}
