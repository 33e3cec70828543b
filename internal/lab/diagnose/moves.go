package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// acrossGroups explains a request by the moves of its shard. It is nil if one group alone had a part.
func (j *judge) acrossGroups(r *request) *wrongStep {
	if len(j.groups) == 1 || len(r.attempts) == 0 {
		return nil
	}
	var w *wrongStep
	switch {
	case r.answer == nil:
		w = j.neverServed(r)
	case j.ranTwice(r.Input.Value) != nil:
		w = j.ranInTwoGroups(r)
	case r.shownBy != nil:
		w = j.staleCopy(r.shownBy)
	default:
		w = j.staleCopy(r)
	}
	if w != nil {
		blame := w.blame
		w.story, w.blame = j.storyOf(r), func(s *suspects) {
			s.only = (*function).inService
			blame(s)
		}
	}
	return w
}

// transferSteps returns what ran, until some step, for the calls that move shards to or from a group.
func (j *judge) transferSteps(g *raftGroup, until int) (steps []*step) {
	const latest = 30
	var calls []*message
	for _, m := range j.messages {
		from, to := j.groupOf(m.from), j.groupOf(m.to)
		betweenGroups := from != nil && from != to || j.isAdmin(m.from)
		if m.request == nil && betweenGroups && to != j.groups[0] && (from == g || to == g) && m.sender.order < until {
			calls = append(calls, m)
		}
	}
	for _, m := range calls[max(0, len(calls)-latest):] {
		if steps = slices.Concat(steps, m.sender.before(), m.steps); m.reply != nil {
			steps = append(steps, m.reply.steps...)
		}
	}
	return steps
}

func (j *judge) ranInTwoGroups(r *request) *wrongStep {
	first, again := j.executions[r.Input.Value][0], j.ranTwice(r.Input.Value)
	arrival := j.arrivalOf(again.process, r.Input.Key, again.order)
	if j.groupOf(first.Node) == j.groupOf(again.Node) && arrival == nil {
		return nil
	}
	return (&wrongStep{
		rule: "runs again after a move", at: again, guess: true, // either group may have lost it
		forbids: "what a group knows of its clients' requests moves with the shard, and replaces nothing newer (§8)",
		blame: func(s *suspects) {
			if arrival != nil {
				s.ranAnywhere(arrival, 1.4, aboutRetries)
			}
			s.ranAnywhere(j.transferSteps(j.groupOf(again.Node), again.order), 1.1, aboutRetries)
			s.ranAnywhere(again.before(), 0.8, aboutRetries)
		},
	}).say("%s ran %s's %v, which %s had run before the shard moved", again.Node, r.Client, r.Input, first.Node)
}

// changesTo returns the steps of p, before some step, that changed a key in its store.
func changesTo(p *process, key string, until int) (steps []*step, texts []string) {
	for _, s := range p.stepsBetween(0, until-1) {
		if i := slices.IndexFunc(s.Changes, func(c probe.Change) bool {
			return strings.Contains(c.Path, "["+key+"]") && (c.Gone || written.MatchString(c.Text))
		}); i >= 0 {
			steps, texts = append(steps, s), append(texts, s.Changes[i].Text)
		}
	}
	return steps, texts
}

// isCopy is true of a change that gives a key a value which some store has had before. Replicas aside, only a move does that.
func (j *judge) isCopy(s *step, text string) bool {
	match := written.FindStringSubmatch(text)
	if match == nil {
		return true
	}
	runs := j.executions[match[1]]
	return len(runs) > 0 && (j.groupOf(runs[0].Node) != j.groupOf(s.Node) ||
		slices.ContainsFunc(runs, func(run *step) bool { return run.process == s.process && run.order < s.order }))
}

// arrivalOf returns the steps in which a server last took in a key from a transfer, with those that follow at once.
func (j *judge) arrivalOf(p *process, key string, until int) []*step {
	steps, texts := changesTo(p, key, until)
	for i, s := range slices.Backward(steps) {
		if s.Kind == probe.Wrote && j.isCopy(s, texts[i]) {
			return append(s.before(), s.after()...)
		}
	}
	return nil
}

// staleCopy explains a wrong answer by how the server that gave it came by its value.
func (j *judge) staleCopy(r *request) *wrongStep {
	answered := r.answeredAttempt()
	if answered == nil || answered.receiver == nil {
		return nil
	}
	p, at, key := answered.receiver, answered.reply.sender, r.Input.Key
	own, texts := changesTo(p, key, at.order)
	newest := j.newestWrite(key, answered.delivered)
	if newest == nil {
		return nil
	}
	what, moves := fmt.Sprintf("%s's %v", r.Client, r.Input), j.transferSteps(j.groupOf(p.name), at.order)
	served := append(slices.Clone(answered.steps), p.stepsBetween(answered.delivered, at.order)...)

	if n := len(own) - 1; n >= 0 && own[n].order > newest.order && own[n].Kind == probe.Wrote && j.isCopy(own[n], texts[n]) {
		return (&wrongStep{
			rule: "stale copy", at: own[n], forbids: "a shard is taken in once for each move, whole, and only after its old group has stopped serving it",
			blame: func(s *suspects) {
				s.stack(own[n], 1.3)
				s.ranAnywhere(own[n].before(), 1.5, aboutExpecting)
				s.ranAnywhere(moves, 0.8, aboutMoving)
			},
		}).say("%s replaced its value of %s after %s had run a write to it, and then answered %s from that", p.name, key, newest.Node, what)
	}
	if j.groupOf(newest.Node) != j.groupOf(p.name) {
		return (&wrongStep{
			rule: "two owners", at: at, guess: true, // the other group may be the one that should not serve
			forbids: "a group serves a shard only while it has the shard's latest data, and decides that as it applies the request",
			blame: func(s *suspects) {
				s.ranAnywhere(served, 1.3, aboutOwning)
				s.ranAnywhere(moves, 1.1, aboutExpecting)
			},
		}).say("%s answered %s without a write that %s, of another group, had run", p.name, what, newest.Node)
	}
	if len(j.forgotten) > 0 || len(moves) == 0 {
		return nil
	}
	return (&wrongStep{rule: "wrong after a move", at: at, guess: true, blame: func(s *suspects) {
		s.ranAnywhere(j.arrivalOf(p, key, at.order), 1.2, aboutMoving)
		s.ranAnywhere(served, 1, aboutOwning)
		s.ranAnywhere(moves, 0.9, aboutMoving)
	}}).say("the first wrong answer is to %s, and this code served it or moved its shard", what)
}

// newestWrite returns the first execution of the last write to a key, before some step.
func (j *judge) newestWrite(key string, until int) (newest *step) {
	for _, runs := range j.executions {
		first := runs[0]
		if first.order < until && (newest == nil || first.order > newest.order) &&
			slices.ContainsFunc(first.Changes, func(c probe.Change) bool { return strings.Contains(c.Path, "["+key+"]") }) {
			newest = first
		}
	}
	return newest
}

// neverServed is for a request that its group keeps refusing. What holds the
// move up is among what the group's leader keeps doing meanwhile.
func (j *judge) neverServed(r *request) *wrongStep {
	last := r.attempts[len(r.attempts)-1]
	isLate := func(m *message) bool { return m.sent.At > j.end-lately && m.reply != nil }
	if !slices.ContainsFunc(r.attempts, isLate) {
		if last.sent.At > j.end-lately && last.delivered != 0 { // a handler has it, and does not answer
			return nil
		}
		return (&wrongStep{rule: "clerk does not move on", at: last.sender, guess: true, blame: func(s *suspects) {
			s.stack(last.sender, 1.2)
			s.ranAnywhere(j.lastStepsOf(r.Client), 1, newTopic(`wronggroup|query|config|!ok|continue`))
		}}).say("%s's %v has had no reply in the last %v; its last attempt went to %s, at %s", r.Client, r.Input, lately, last.to, record.Clock(last.sent.At))
	}
	inGroup := func(node string) bool { return j.isMember(node) && j.groupOf(node) != j.groups[0] }
	return (&wrongStep{rule: "never served", at: last.sender, guess: true, blame: func(s *suspects) {
		for _, m := range r.attempts[max(0, len(r.attempts)-len(j.members)):] {
			s.lastRun(m.steps, 0.7, aboutOwning)
			s.ranAnywhere(m.sender.before(), 0.5, aboutMoving)
		}
		// A transfer that is still being refused, or else the loop that should begin one.
		for _, at := range j.transferSteps(j.raftGroup, len(j.moments)) {
			if at.At > j.end-lately {
				s.lastRun([]*step{at}, 1.2, aboutMoving)
			}
		}
		// What let a shard be dropped, or a configuration be passed, ran long before.
		s.ranAnywhere(j.stepsOf(inGroup, record.Clue{}, record.Clue{At: j.end}), 1.3, aboutExpecting)
		s.ranAnywhere(j.stepsOf(inGroup, record.Clue{At: j.end - lately/8}, record.Clue{At: j.end}), 1, aboutMoving)
	}}).say("%s's %v was tried %d times and never served; this code refuses it, or should finish its shard's move", r.Client, r.Input, len(r.attempts))
}
