package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	lin "github.com/raftlab/raftlab/linearizability"
)

// An expectation is judged by what every correct Raft must do, as far as that
// can be seen from outside. Terms and indexes can be seen, but they depend on
// the code's timers and no-ops.

// Judgeable names the first expectation that cannot be judged on someone's own
// code. The error begins with its line's number.
func Judgeable(lines []Line) error {
	clients := clientsOf(lines)
	for _, line := range lines {
		if w := stepOf(line); w.Accept("expect") {
			if _, why := readExpectation(w, clients); why != "" {
				return fmt.Errorf("%d: %q cannot be judged on a student's code: %s", line.Number, line.Text, why)
			}
		}
	}
	return nil
}

// expect leaves the run inconclusive where it cannot judge, since what is skipped has not held.
func (s *scripted) expect(w *words) {
	judge, why := readExpectation(w, s.clientNames)
	if why == "" {
		judge(s)
		return
	}
	s.Undecided(skippedStep.Broken(nil, "line %d: %s", s.line.Number, why))
}

// readExpectation returns what judges the words after "expect", or why nothing can.
func readExpectation(w *words, clients []string) (judge func(*scripted), why string) {
	if slices.Contains(clients, w.Peek(0)) && w.Peek(1) == "got" {
		return readAnswer(w.next(), w)
	}
	var names []string
	if !w.Accept("all") {
		for isServerName(w.Peek(0)) && (names == nil || w.Peek(1) != "=") {
			names = append(names, w.next())
		}
	}
	atEach := func(judge func(*scripted, *server)) func(*scripted) {
		return func(s *scripted) {
			for _, x := range s.Servers {
				if slices.Contains(names, x.Name) || names == nil && (x.Up() || w.Peek(0) == "down") {
					judge(s, x)
				}
			}
		}
	}
	switch property := w.next(); {
	case w.Peek(0) == "=":
		return nil, "the lab cannot look into a replica's store; have a client get the key"
	case property == "invariants":
		return func(*scripted) {}, "" // a breach would have ended the run
	case property == "linearizable" && len(clients) > 0:
		return (*scripted).expectLinearizable, ""
	case property == "linearizable":
		return nil, "the script has no clients, and so no history"
	case property == "not" || property == "broken" || property == "effects":
		return nil, "only a flaw of the reference's brings that about"
	case property == "is":
		return atEach(func(s *scripted, x *server) { s.expectRole(x, w.Peek(0)) }), ""
	case property == "has":
		want := strings.ToLower(strings.Join(w.left, " "))
		return atEach(func(s *scripted, x *server) { s.expectMembers(x, want) }), ""
	case (property == "has-applied" || property == "has-not-applied") && len(clients) == 0:
		name, _ := w.Word("")
		return atEach(func(s *scripted, x *server) { s.expectApplied(x, name, property == "has-applied") }), ""
	}
	return nil, "that depends on the code's own state, timers or no-ops, and two correct Rafts may differ in it"
}

func isServerName(word string) bool { return isNumbered("n", word) }

func isNumbered(letter, word string) bool {
	number, hasLetter := strings.CutPrefix(word, letter)
	_, err := strconv.ParseUint(number, 10, 64)
	return hasLetter && err == nil
}

func (s *scripted) expectLinearizable() {
	if check := s.CheckHistory(); check.Status != record.Pass {
		s.Fail(check)
	}
}

// expectRole cannot tell a follower from a candidate, only that neither leads.
// A leader that has been replaced has until its next heartbeat to find out.
func (s *scripted) expectRole(x *server, want string) {
	if want != "leader" && want != "down" {
		want = "not leader"
		s.Await(timeout, func() bool { return !x.Leads() })
	}
	s.compare("the role at "+x.Name, want, roleOf(x))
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

// expectMembers goes by the configurations that are applied. A server uses one
// before that, unseen, so any that may yet be in its log will do as well.
func (s *scripted) expectMembers(x *server, want string) {
	applied := func() (own string, later []string) {
		own = "voters " + strings.Join(lab.Names(s.Servers...), " ")
		for _, c := range s.Configurations() {
			if c.Index <= x.Applied() {
				own = lab.ShowMembers(c.Members)
			} else {
				later = append(later, lab.ShowMembers(c.Members))
			}
		}
		return own, later
	}
	s.Await(timeout, func() bool { own, _ := applied(); return own == want })
	got, later := applied()
	if slices.Contains(later, want) || s.isDisturbed && slices.Contains(s.unsettled(), want) {
		got = want
	}
	s.compare("the configuration at "+x.Name, want, got)
}

// unsettled lists the configurations of the changes that a leader has accepted, and that nobody has applied.
func (s *scripted) unsettled() (shown []string) {
	now := s.configuration()
	for _, change := range s.changes {
		if change.index > now.Index || len(now.Outgoing) > 0 {
			joint := change.members
			joint.Outgoing = now.Voters
			shown = append(shown, lab.ShowMembers(change.members), lab.ShowMembers(joint))
		}
	}
	return shown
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

// unseenCodes are in the replies that a clerk keeps to itself.
var unseenCodes = []kvapi.Code{
	kvapi.LeadershipLost, kvapi.Timeout, kvapi.ResultForgotten, kvapi.SessionExpired, kvapi.NotLeader, kvapi.SequenceGap,
	kvapi.IdentityConflict, kvapi.QuotaExceeded, kvapi.SessionActive, kvapi.NotSoFar, kvapi.Malformed,
}

func readAnswer(client string, w *words) (judge func(*scripted), why string) {
	w.Accept("got")
	want, quoted := w.Word("")
	if !quoted && (isNumbered("s", want) || slices.Contains(unseenCodes, kvapi.Code(want))) {
		return nil, "the lab sees what a clerk returns, and not the codes or sessions that it is sent; if this is a value, put it in quotes"
	}
	return func(s *scripted) {
		got, isValue := answerTo(s.clients[client].open)
		// A versioned Put that was sent twice may rightly end in ErrMaybe.
		if !quoted && !isValue && (strings.EqualFold(want, got) || got == maybe && s.impl.Versioned && strings.EqualFold(want, "OK")) {
			want = got
		}
		s.compare("the answer to "+client, want, got)
	}, ""
}

const maybe = "an unknown outcome"

func answerTo(op *lab.Operation) (answer string, isValue bool) {
	switch {
	case op == nil || !op.Returned:
		return "nothing", false
	case op.Output.Outcome != lin.OK:
		return maybe, false
	case op.Output.Refusal != "" && op.Output.Refusal != lin.NoKey:
		return string(op.Output.Refusal), false
	case op.Input.Kind == lin.Put || op.Input.Kind == lin.Append || op.Input.Kind == lin.PutVersioned:
		return "OK", false
	}
	return op.Output.Value, true
}

func (s *scripted) compare(what, want, got string) {
	if want != got {
		s.fail(Expectation, "%s: wanted %q, got %q", what, want, got)
	}
	s.Emit(record.Event{Kind: record.Checked, Check: &record.Check{Status: record.Pass, Rule: Expectation.Name, Detail: what + ": " + got}})
}
