package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

func (j *judge) termIgnored() *wrongStep {
	ignored := j.lateMessages(func(m *message) bool {
		if len(m.steps) == 0 || m.receiver.initial == nil || m.preVote || m.Kind == record.VoteRequest || m.sent.At > j.end-time.Second/2 {
			return false
		}
		after := m.receiver.at(m.steps[len(m.steps)-1].order)
		return after.term != unknown && after.term < m.term && (m.request == nil || m.request.term == after.term && !m.request.preVote)
	})
	if len(ignored) < repeating {
		return nil
	}
	m := ignored[0]
	return &wrongStep{
		rule: "later term ignored", at: m.steps[len(m.steps)-1], after: m.receiver.at(m.steps[len(m.steps)-1].order),
		summary: fmt.Sprintf("%s heard of term %d from %s, and stayed in its own", m.to, m.term, m.from),
		forbids: "a server that sees a later term, in a request or a reply, takes it up and follows (figure 2)",
		blame:   func(s *suspects) { s.ran(m.steps, 1, aboutTerms) },
	}
}

// noLastingLeader covers elections that do not begin, do not end, or come too often.
func (j *judge) noLastingLeader(group []*process) *wrongStep {
	if w := j.majorityIgnored(); w != nil {
		return w
	}
	last := group[0].steps[len(group[0].steps)-1]
	asked := j.lateMessages(func(m *message) bool { return m.Kind == record.VoteRequest })
	answers := j.lateMessages(func(m *message) bool { return m.Kind == record.VoteReply && len(m.steps) > 0 })
	heard := j.lateMessages(func(m *message) bool { return m.isAppend() && len(m.steps) > 0 })
	w := &wrongStep{rule: "no election", at: last, guess: true, summary: "no server starts an election, and this code keeps their timers"}
	elected := slices.ContainsFunc(slices.Collect(maps.Values(j.leaders)), func(p *process) bool {
		return p.lastTransition(func(t *transition) bool { return t.after.role == leader && t.last().At > j.end-lately }) != nil
	})
	switch {
	case elected || len(heard) > 0 && len(asked) > 0:
		w.rule, w.summary = "leaders do not last", "leaders are elected and then replaced, and this code sends heartbeats or takes them"
		w.blame = func(s *suspects) { j.blameHeartbeats(s, heard) }
	case len(asked) > 0:
		w.rule, w.summary, w.at = "elections fail", "no candidate wins, and this code asks for votes, grants them and counts them", asked[len(asked)-1].sender
		w.blame = func(s *suspects) {
			s.ran(stepsOn(answers), 1.1, aboutCounting)
			s.ran(stepsOn(asked), 1, aboutVotes)
			s.ran(w.at.before(), 0.9, newTopic(`vote|term|candidate`))
		}
	default:
		w.blame = func(s *suspects) {
			for _, p := range group {
				s.ranAnywhere(j.recentSteps(p, time.Second), 1, aboutTimers)
				s.ranAnywhere(p.boot, 0.6, aboutTimers)
				j.blameLoops(s, p, 0.95)
			}
			j.blameLastRoleChange(s, group, 0.7)
		}
	}
	return w
}

// blameLoops adds the functions that a server's first goroutines run, or with none the one that should start them.
func (j *judge) blameLoops(s *suspects, p *process, weight float64) {
	seen, loops := map[uint64]bool{}, 0
	for _, at := range p.steps {
		if at.Parent != p.steps[0].Goroutine || seen[at.Goroutine] || len(at.Ran) == 0 {
			continue
		}
		seen[at.Goroutine] = true
		if f := s.functions[at.Ran[0]]; !f.inService() && !aboutApplying.MatchString(f.name) {
			s.add(at.Ran[0], weight)
			loops++
		}
	}
	if loops == 0 {
		s.named(isMake, weight)
	}
}

// majorityIgnored finds candidates that keep getting a majority in good time, and do not lead.
func (j *judge) majorityIgnored() *wrongStep {
	var deciding []*message
	for _, term := range slices.Sorted(maps.Keys(j.votes)) {
		got := map[string][]string{}
		for _, v := range j.votes[term] {
			if v.request == nil || v.delivered == 0 || len(v.steps) == 0 || v.receiver.initial == nil || slices.Contains(got[v.candidate], v.voter) {
				continue
			}
			got[v.candidate] = append(got[v.candidate], v.voter)
			if len(got[v.candidate])+1 == j.majority() && j.leaders[term] == nil && v.receiver.at(v.delivered).term == term && v.sent.At > j.end-lately {
				deciding = append(deciding, v.message)
			}
		}
	}
	if len(deciding) < 2 {
		return nil
	}
	m := deciding[0]
	last := m.steps[len(m.steps)-1]
	return (&wrongStep{
		rule: "majority ignored", at: last, after: m.receiver.at(last.order), forbids: "a candidate with the votes of a majority becomes leader (figure 2)",
		blame: func(s *suspects) {
			s.ran(stepsOn(deciding), 1, newTopic(`/ ?2|majority|quorum|count|vote|leader`))
			s.ran(m.request.sender.before(), 0.5, aboutVotes)
		},
	}).say("%s had the votes of a majority in term %d, and was not seen to lead", m.to, m.request.term)
}

func (j *judge) blameLastRoleChange(s *suspects, group []*process, weight float64) {
	for _, p := range group {
		if t := p.lastTransition(func(t *transition) bool { return t.before.role != t.after.role }); t != nil {
			s.stack(j.writesTo(t, unknown, rolePart)[0], weight)
		}
	}
}

// blameHeartbeats adds the followers' code if heartbeats come often enough, and else the leader's.
func (j *judge) blameHeartbeats(s *suspects, heard []*message) {
	takers, senders := 0.7, 1.0
	if n := len(heard); n > 2*len(j.members) && heard[n-1].sent.At-heard[0].sent.At < time.Duration(n/(len(j.members)-1))*250*time.Millisecond {
		takers, senders = senders, takers
	}
	s.ran(stepsOn(heard), 1.2*takers, newTopic(`time|elect|reset|heart|follow|leader`))
	if len(heard) > 0 {
		s.ran(heard[len(heard)-1].sender.before(), senders, aboutTimers)
	}
	for _, term := range slices.Backward(slices.Sorted(maps.Keys(j.leaders))) {
		if t := j.leaders[term].lastTransition(func(t *transition) bool { return t.before.role != leader && t.after.role == leader }); t != nil {
			s.stack(j.writesTo(t, unknown, rolePart)[0], 0.7*senders)
			if len(heard) == 0 { // so look at all that a new leader does
				after := t.process.stepsBetween(t.last().order, j.orderAt(t.last().At+200*time.Millisecond))
				s.ranAnywhere(after, 1.2, newTopic(`heart|send|sync|replic|broadcast|append|peers`))
			}
			break
		}
	}
	if asked := j.lateMessages((*message).asksForVote); len(asked) > 0 {
		s.ran(asked[len(asked)-1].sender.before(), 0.7, aboutTimers)
	}
}
