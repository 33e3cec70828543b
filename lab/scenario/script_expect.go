package scenario

import (
	"github.com/raftlab/raftlab/lab/record"
)

// expect judges what can be seen from outside. Terms and indexes can be, but they
// depend on the code's timers and no-ops, so it would be wrong to judge them.
func (s *scripted) expect(w *words) {
	if c := s.clients[w.Peek(0)]; c != nil {
		w.next()
		w.next()
		s.expectAnswer(c, w)
		return
	}
	subjects := s.up()
	if !w.Accept("all") {
		for subjects = nil; s.Server(w.Peek(0)) != nil && (subjects == nil || w.Peek(1) != "="); {
			subjects = append(subjects, s.Server(w.next()))
		}
	}
	switch property := w.next(); {
	case w.Peek(0) == "=":
		s.skip("the lab cannot look into a replica's store")
	case property == "invariants": // a breach would have ended the run
	case property == "linearizable" && s.store != nil:
		if check := s.CheckHistory(); check.Status != record.Pass {
			s.Fail(check)
		}
	case property == "is" && (w.Peek(0) == "leader" || w.Peek(0) == "down"):
		for _, x := range subjects {
			s.compare("the role at "+x.Name, w.Peek(0), roleOf(x))
		}
	case (property == "has-applied" || property == "has-not-applied") && s.store == nil:
		name, _ := w.Word("")
		for _, x := range subjects {
			s.expectApplied(x, name, property == "has-applied")
		}
	default:
		s.skip("that depends on the code's own state, timers or no-ops")
	}
}

func roleOf(x *server) string {
	switch {
	case !x.Up():
		return "down"
	case x.Leads():
		return "leader"
	}
	return "not leader"
}

// expectApplied is patient with code that is slow to apply.
func (s *scripted) expectApplied(x *server, name string, wanted bool) {
	applied := func() bool { return s.proposals[name] != nil && s.proposals[name].AppliedBy(x) }
	if wanted {
		s.Await(timeout, applied)
	}
	answers := map[bool]string{true: "applied", false: "not applied"}
	s.compare(name+" at "+x.Name, answers[wanted], answers[applied()])
}

func (s *scripted) compare(what, want, got string) {
	if want != got {
		s.fail(expectation, "%s: wanted %q, got %q", what, want, got)
	}
	s.Emit(record.Event{Kind: record.Checked, Check: &record.Check{Status: record.Pass, Rule: expectation.Name, Detail: what + ": " + got}})
}
