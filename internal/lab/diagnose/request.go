package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// request is an operation of a client's, with all that became of it.
type request struct {
	linearizability.Operation
	call, answer *record.Event // answer is nil if none came
	// shownBy is the first wrong answer, if that is another request's.
	shownBy  *request
	attempts []*message
	slots    []slot
}

// slot is a place in the log that a request took.
type slot struct {
	position
	command string
	at      *step
}

func (j *judge) commits(s slot) bool {
	return j.groupOf(s.at.Node).committed[s.index].position == s.position
}

// operationAtFault starts from the first answer that cannot be right. If that
// holds a value twice, or lacks one, the write of that value is at fault.
func (j *judge) operationAtFault(failure *record.Check, events []record.Event) *request {
	history := (&record.Record{Events: events}).History()
	if failure.Rule == record.Liveness {
		i := slices.IndexFunc(history, func(op linearizability.Operation) bool {
			return op.Return == 0 && op.Input.Kind != linearizability.CAS && events[op.Call-1].Op == failure.Op
		})
		if i < 0 {
			return nil
		}
		return j.newRequest(history[i], events)
	}
	if len(history) == 0 || failure.Rule != record.Linearizability && failure.Rule != record.MajorityCommit {
		return nil
	}
	result := linearizability.Check(history, linearizability.Options{})
	if result.Violation == nil {
		return nil
	}
	wrong := j.newRequest(history[result.Violation.Culprit], events)
	var atFault *linearizability.Operation
	earliest := wrong.answer.At
	for _, op := range history {
		value := op.Input.Value
		if value == "" || op.Input.Key != wrong.Input.Key || op.Call >= wrong.Return || op.Call == wrong.Call {
			continue
		}
		done := op.Output.Outcome == linearizability.OK && op.Output.Refusal == "" && op.Return < wrong.Call
		shows := j.isUnique(value) || op.Input.Kind == linearizability.Append // to put a value again changes nothing
		if again := j.ranTwice(value); again != nil && again.At <= earliest {
			atFault, earliest = &op, again.At
		} else if done && shows && len(j.executionsOf(requestOf(op, events))) == 0 && atFault == nil {
			atFault = &op
		}
	}
	if atFault == nil {
		return wrong
	}
	write := j.newRequest(*atFault, events)
	write.shownBy = wrong
	return write
}

func requestOf(op linearizability.Operation, events []record.Event) *request {
	r := &request{Operation: op, call: &events[op.Call-1]}
	if op.Return > 0 {
		r.answer = &events[op.Return-1]
	}
	return r
}

// isOpenAfter reports whether the request had been made by an event, and not yet answered.
func (r *request) isOpenAfter(seq int) bool {
	return seq >= r.call.Seq && (r.answer == nil || seq < r.answer.Seq)
}

// newRequest finds a request's attempts and slots too.
func (j *judge) newRequest(op linearizability.Operation, events []record.Event) *request {
	r := requestOf(op, events)
	mentions := func(m *message) bool { return m.Body != nil && m.Body.Holds(op.Input.Value) }
	during := func(m *message) bool { return r.isOpenAfter(m.sent.Seq) && m.CopyOf == 0 }
	sent := func(wanted func(*message) bool) []*message {
		return slices.DeleteFunc(slices.Clone(j.messages), func(m *message) bool { return m.Kind != record.Request || m.from != op.Client || !wanted(m) })
	}
	if op.Input.Value != "" {
		r.attempts = sent(func(m *message) bool { return mentions(m) && (during(m) || j.isUnique(op.Input.Value)) })
	}
	if op.Input.Value == "" || len(r.attempts) == 0 && r.answer == nil { // a write may be waiting for its session
		r.attempts = sent(during)
	}
	// A sharded store's clerk also asks the controller, whose servers come first.
	if toGroup := func(m *message) bool { return j.groupOf(m.to) != j.groups[0] }; slices.ContainsFunc(r.attempts, toGroup) {
		r.attempts = slices.DeleteFunc(r.attempts, func(m *message) bool { return !toGroup(m) })
	}
	for _, m := range r.attempts {
		for _, t := range m.transitions {
			if log := t.after.log; log.last() > t.before.log.last() && len(log.entries) > 0 {
				entry := log.entries[len(log.entries)-1]
				r.slots = append(r.slots, slot{position{log.last(), entry.Term}, entry.Command, t.last()})
			}
		}
	}
	return r
}

// isUnique reports whether a value tells which request wrote it. A search repeats some values.
func (j *judge) isUnique(value string) bool { return value != "" && j.writes[value] == 1 }

// executionsOf tells the writes of a repeated value apart by their time.
func (j *judge) executionsOf(r *request) []*step {
	return slices.DeleteFunc(slices.Clone(j.executions[r.Input.Value]), func(s *step) bool {
		return !j.isUnique(r.Input.Value) && !r.isOpenAfter(s.seq)
	})
}

// ranTwice returns the second time that a write changed one replica's store, or nil.
// A replica that restarts may replay its log, so it counts anew unless it had the value.
func (j *judge) ranTwice(value string) *step {
	if !j.isUnique(value) {
		return nil
	}
	runs := j.executions[value]
	for i, s := range runs {
		doubled := slices.ContainsFunc(s.Changes, func(c probe.Change) bool {
			return strings.Contains(strings.TrimSuffix(strings.Replace(c.Text, `"`, ";", 1), value+`"`), ";"+value)
		})
		// Where shards move, a store also gets a value when its shard comes back.
		if doubled || len(j.groups) == 1 && slices.ContainsFunc(runs[:i], func(earlier *step) bool { return earlier.process == s.process }) {
			return s
		}
	}
	return nil
}

func (j *judge) followRequest(r *request) *wrongStep {
	if answered := r.answeredAttempt(); answered != nil {
		j.turnTo(answered.to)
	}
	w := j.judgeRequest(r)
	blame := w.blame
	w.story, w.blame = j.storyOf(r), func(s *suspects) {
		s.only = (*function).inService
		blame(s)
	}
	return w
}

func (j *judge) judgeRequest(r *request) *wrongStep {
	what := fmt.Sprintf("%s's %v", r.Client, r.Input)
	answered := r.answeredAttempt()
	committed := slices.DeleteFunc(slices.Clone(r.slots), func(s slot) bool { return !j.commits(s) })
	if again := j.ranTwice(r.Input.Value); again != nil {
		return j.executedTwice(r, what, again, committed)
	}
	w := &wrongStep{rule: "request", guess: true, blame: func(s *suspects) {
		for _, m := range r.attempts[max(0, len(r.attempts)-6):] {
			j.blameAttempt(s, m, 1)
		}
		j.blameSnapshotting(s, 0.6)
	}}
	if len(r.attempts) == 0 {
		return cmp.Or(j.lastWork("the service"), w)
	}
	w.at = r.attempts[len(r.attempts)-1].sender
	switch {
	case r.answer == nil:
		w.say("%s got no answer, and this is the code that ran for its attempts", what)
		w.also(func(s *suspects) {
			for _, m := range r.attempts[max(0, len(r.attempts)-len(j.members)):] {
				if s.lastRun(m.steps, 1.2, aboutAnything); m.reply == nil {
					s.ranAnywhere(m.steps, 0.9, aboutAnything)
				}
			}
		})
	case answered != nil && len(committed) == 0 && j.has(commitPart) && j.has(logPart):
		w.rule, w.at, w.guess = "answered without an entry", answered.reply.sender, r.Input.Value == ""
		w.forbids = "a request is answered from its own committed entry, and a read only by a server that knows that it still leads (§8)"
		w.say("%s answered %s, although no entry for it had committed", answered.to, what).also(func(s *suspects) {
			s.ranAnywhere(answered.steps, 1.1, newTopic(`leader|term|index|start|getstate|wait|reply`))
			s.calledAbout(r.attempts[0].sender.before(), 0.75, aboutRetries) // it may have the number of an earlier request
			s.only = nil
			s.ranAnywhere(answered.receiver.stepsBetween(answered.delivered, answered.reply.sender.order), 1.2, newTopic(`read\b|confirm|answered|heard`))
		})
	case len(j.forgotten) > 0:
		return j.forgotten[0]
	case answered != nil && r.shownBy != nil:
		// If no write at all was seen, it may be the store that the probe cannot see.
		w.rule, w.at, w.guess, w.forbids = "never runs", answered.reply.sender, len(j.executions) == 0, "a request that is answered has taken effect (§8)"
		w.say("%s answered %s, and was not seen to run it", answered.to, what).also(func(s *suspects) {
			applying := slices.DeleteFunc(slices.Clone(answered.receiver.stepsBetween(answered.delivered, w.at.order)), func(other *step) bool {
				return other.cause == answered
			})
			s.ranAnywhere(applying, 1.6, newTopic(`put|append|dup|request|seq|last`))
		})
	default:
		w.say("the first wrong answer is to %s, and this is the code that ran for it", what)
	}
	return w
}

func (r *request) answeredAttempt() *message {
	for _, m := range slices.Backward(r.attempts) {
		if r.answer != nil && m.reply != nil && m.reply.deliveredAt != nil && m.reply.deliveredAt.Seq < r.answer.Seq {
			return m
		}
	}
	return nil
}

func (j *judge) executedTwice(r *request, what string, again *step, committed []slot) *wrongStep {
	const forbids = "a request that is resent takes effect once (§8)"
	for _, w := range j.forgotten {
		if w.at.process == again.process {
			return w.note("Then it ran %s a second time.", what)
		}
	}
	i := slices.IndexFunc(r.attempts, func(m *message) bool { return m.Fields != r.attempts[0].Fields && m.Method == r.attempts[0].Method })
	if i > 0 && (j.alone || len(j.groups) == 1 && len(committed) > 1 && committed[0].command != committed[len(committed)-1].command) {
		m := r.attempts[i]
		return (&wrongStep{rule: "retry differs", at: m.sender, forbids: "a retry is the same request, under the same number (§8)", blame: func(s *suspects) {
			between := m.sender.process.stepsBetween(r.attempts[i-1].sender.order, m.sender.order)
			s.stack(m.sender, 0.6)
			s.ranAnywhere(between, 0.8, aboutRetries)
			s.rare(between, 1.2)
		}}).say("%s sent %v again as another request", r.Client, r.Input).note("At first: %s", r.attempts[0].Fields).note("Then: %s", m.Fields)
	}
	return (&wrongStep{rule: "runs twice", at: again, forbids: forbids, blame: func(s *suspects) {
		s.stack(again, 0.8)
		s.ranAnywhere(again.before(), 1.2, aboutRetries)
		s.ranAnywhere(again.after(), 1.2, aboutRetries) // which should note that it has run
		if cause := j.lastSnapshotAt(again.process); cause != nil {
			j.blameSnapshotting(s, 0.9)
		}
	}}).say("%s ran %s a second time", again.Node, what)
}
