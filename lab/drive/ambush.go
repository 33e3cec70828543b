package drive

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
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
	// passing is how much news may go by first.
	passing int
	victim  *lab.Server
	parked  *lab.Server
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
	case e.Kind == record.Role:
		return "role"
	case e.Kind == record.Apply, e.Kind == record.Snapshot, e.Kind == record.Installed:
		return "entry"
	}
	return ""
}

func (a *ambush) lay(only *lab.Server, step script.SearchStep) {
	a.step, a.only, a.passing = step, only, max(0, slices.Index([]string{"first", "second", "third", "fourth"}, step.How))
}

func (a *ambush) callOff() { a.step, a.victim, a.parked = script.SearchStep{}, nil, nil }

func (a *ambush) observe(c *lab.Cluster) func(*record.Event) {
	a.lastDone, a.saves = map[deed]time.Duration{}, map[*lab.Server]int{}
	return func(e *record.Event) {
		what := whatOf(e)
		x := c.Server(e.Node)
		if what == "" || x == nil {
			return
		}
		d := deed{by: x, what: what, method: e.Message.Method, leads: x.Leads()}
		switch what {
		case "entry":
			d.method = string(e.Kind)
		case "answer":
			d.saved, a.saves[x] = x.Saves() != a.saves[x], x.Saves()
		}
		last, wasDone := a.lastDone[d]
		a.lastDone[d] = e.At
		if isNews := !wasDone || e.At-last > Heartbeat; isNews && what == a.step.What && (a.only == nil || a.only == x) && a.victim == nil {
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
func (s *Search) spring() (hasStruck bool) {
	step, victim, parked := s.ambush.step, s.ambush.victim, s.ambush.parked
	if victim == nil {
		return false
	}
	if s.ambush.parked = nil; step.How != "each" {
		s.ambush.callOff()
	}
	s.Note("the ambush springs on %s", victim.Name)
	switch step.With {
	case "restart":
		if s.Disks {
			victim.Restart()
		}
	case "isolate":
		s.isolate(victim)
	case "pause":
		s.Play(fault.Pause{Server: victim.Name})
	}
	if parked != nil && parked != victim {
		s.isolate(append(Without(s.sideOf(parked), victim), victim)...)
		s.stopIntercepts()
		s.Play(fault.Resume{Server: parked.Name})
		s.Advance(Heartbeat)
	}
	s.ambush.victim = nil // what the strike itself has caused is no reason for another
	return true
}
