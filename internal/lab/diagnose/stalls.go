package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

const (
	// lately is the end of a run that stalls. The lab waits far longer than this.
	lately = 8 * time.Second
	// repeating is how often a refusal must come to be what holds things up.
	repeating = 5
)

// lateMessages returns the messages of the last stretch for which wanted is true.
func (j *judge) lateMessages(wanted func(*message) bool) []*message {
	return slices.DeleteFunc(slices.Clone(j.messages), func(m *message) bool {
		return m.sent.At < j.end-lately || !slices.Contains(j.members, m.from) && !slices.Contains(j.members, m.to) || !wanted(m)
	})
}

// stepsOn returns the steps that acted on the last few of these messages.
func stepsOn(messages []*message) (steps []*step) {
	for _, m := range messages[max(0, len(messages)-20):] {
		steps = append(steps, m.steps...)
	}
	return steps
}

func requestsOf(replies []*message) []*message {
	requests := make([]*message, len(replies))
	for i, reply := range replies {
		requests[i] = reply.request
	}
	return requests
}

// stall starts from what did not happen, among servers that could all talk. It
// returns nil if their Raft did all that it should.
func (j *judge) stall(group []*process) *wrongStep {
	if j.alone {
		return nil
	}
	if w := j.persistentHindrance(); w != nil {
		return w
	}
	if w := j.termIgnored(); w != nil {
		return w
	}
	var head *process
	for _, p := range group {
		if p.now().term == unknown && p.saysItLeads {
			return nil
		}
		if j.leaders[p.now().term] == p && p.now().role != follower && (head == nil || p.now().term > head.now().term) {
			head = p
		}
	}
	canvassing := j.lateMessages(func(m *message) bool { return m.asksForVote() && slices.Contains(group, m.sender.process) })
	if head == nil || len(canvassing) > 4*len(j.members) {
		return j.noLastingLeader(group)
	}
	if !head.now().log.known {
		return nil
	}
	return cmp.Or(j.keepsRefusing(head, group), j.notCommitted(head), j.notReplicated(head, group), j.notApplied(group))
}

// persistentHindrance returns the first step of a kind that was still being taken at the end.
func (j *judge) persistentHindrance() *wrongStep {
	for _, w := range j.hindering {
		again := slices.DeleteFunc(slices.Clone(j.hindering), func(other *wrongStep) bool { return other.rule != w.rule || other.at.At < j.end-lately })
		if w.at.At >= j.end-lately && len(again) >= 2 {
			return w.note("Such a step was taken %d times in %v.", len(again), min(lately, j.end.Round(time.Second)))
		}
		if w.at.At >= j.end-lately {
			return nil
		}
	}
	return nil
}

const refusalRepeats = "refusal repeats"

// keepsRefusing finds a follower that the leader cannot count, even if it holds every entry.
func (j *judge) keepsRefusing(head *process, group []*process) *wrongStep {
	for _, p := range group {
		if p != head && p.now().log.known {
			if w := j.behind(head, p); w.rule == refusalRepeats {
				return w
			}
		}
	}
	return nil
}

// notCommitted finds an entry of the leader's term that a majority has held for a while.
func (j *judge) notCommitted(head *process) *wrongStep {
	now, earlier := head.now(), j.orderAt(j.end-time.Second)
	for index := now.log.last(); index > now.commit && index >= now.log.first && j.has(commitPart); index-- {
		entry, _ := now.log.at(index)
		at, holders, matched := position{index, entry.Term}, 0, 1
		for peer, member := range j.members {
			if p := j.latest[member]; p != nil && p.crashed == nil && p.at(earlier).log.holds(at) {
				holders, matched = holders+1, matched+boolToInt(p != head && now.match[peer] >= index)
			}
		}
		acks := j.lateMessages(func(m *message) bool {
			return m.receiver == head && m.request.isAppend() && !m.Refuses() && len(m.steps) > 0
		})
		if at.term != now.term || holders < j.majority() || len(acks) == 0 {
			continue
		}
		return (&wrongStep{
			rule: "does not commit", at: acks[len(acks)-1].steps[0], after: now,
			forbids: "a leader commits an entry of its own term once a majority holds it (figure 2)",
			blame: func(s *suspects) {
				s.ran(stepsOn(acks), 1.2-0.4*float64(boolToInt(matched >= j.majority())), aboutMatch)
				s.ranAnywhere(j.recentSteps(head, time.Second), 1, newTopic(`commit|match|majority|quorum`))
				s.assigning(j.name(commitPart), 0.4)
				s.named(isStart, 0.3)
			},
		}).say("%s has not committed %v, although %d of %d servers hold it", head.name, at, holders, len(j.members))
	}
	return nil
}

func (j *judge) orderAt(at time.Duration) int {
	for _, m := range slices.Backward(j.moments) {
		if m.step != nil && m.step.At <= at {
			return m.order
		}
	}
	return 0
}

func (j *judge) notReplicated(head *process, group []*process) *wrongStep {
	old := head.at(j.orderAt(j.end - time.Second))
	for _, p := range group {
		if now := p.now(); p != head && !now.log.holds(j.lastOf(old.log)) {
			return j.behind(head, p)
		}
	}
	for _, p := range group {
		heard := j.lateMessages(func(m *message) bool {
			return m.isAppend() && m.receiver == p && m.from == head.name && len(m.steps) > 0
		})
		if now := p.now(); now.commit < old.commit && len(heard) > 0 {
			m := heard[len(heard)-1]
			return (&wrongStep{
				rule: "follower does not commit", at: m.steps[0], after: now, guess: m.commit <= now.commit || m.lastSent() <= now.commit,
				forbids: "a follower raises its commit index to the leader's, as far as the request vouches for its log (figure 2)",
				blame: func(s *suspects) {
					s.ran(m.steps, 1, aboutCommits)
					s.ran(m.sender.before(), 0.7, aboutCommits)
					s.ran(stepsOn(j.lateMessages(func(r *message) bool { return r.request == m })), 0.6, aboutMatch)
				},
			}).say("%s holds the leader's entries, and its commit index stays at %d while the leader's is %d", p.name, now.commit, old.commit)
		}
	}
	return nil
}

// behind tells what repeats between a leader and a follower that does not catch up.
func (j *judge) behind(head, p *process) *wrongStep {
	replies := j.lateMessages(func(m *message) bool {
		return m.from == p.name && m.receiver == head && (m.request.isAppend() || m.request.isSnapshot())
	})
	if j.lastLoss != nil && j.lastLoss.at.Node == p.name && head.now().match[j.indexOf(p.name)] > p.now().log.last() {
		return j.lastLoss.note("%s believes that it still has them, and never sends them again.", head.name)
	}
	if m := j.lastSnapshotAt(p); m != nil && m.reply != nil && m.index != unknown && m.term == p.now().term && m.index >= p.now().log.first &&
		!p.now().log.holds(j.committed[m.index].position) {
		return j.wrongAnswer(m.reply, "snapshot not installed", "a follower whose log does not hold a snapshot's last entry replaces it with the snapshot (figure 13)", aboutSnapshots).
			say("%s answered a snapshot up to index %d, which it lacks, and did not install it", p.name, m.index).
			also(func(s *suspects) { s.lastRun(m.steps, 0.9, aboutSnapshots) })
	}
	peer := j.indexOf(p.name)
	if entry, shown := head.now().log.at(head.now().match[peer]); shown && !p.now().log.holds(position{head.now().match[peer], entry.Term}) {
		claims := func(s *state) bool {
			e, shown := s.log.at(s.match[peer])
			return shown && !j.held[loss{p.name, position{s.match[peer], e.Term}}]
		}
		if raised := head.lastTransition(func(t *transition) bool { return claims(t.after) && !claims(t.before) }); raised != nil {
			return j.matchTooHigh(raised, head.now().term, p.name).note("Then %s never caught up.", p.name)
		}
	}
	w := &wrongStep{rule: "not sent", at: head.steps[len(head.steps)-1], after: head.now(), guess: true}
	if len(replies) == 0 {
		w.blame = func(s *suspects) {
			s.ranAnywhere(j.recentSteps(head, time.Second), 1, newTopic(`heart|send|next|replic|append|snap`))
			j.blameLastRoleChange(s, []*process{head}, 0.6)
		}
		return w.say("%s lacks entries, and hears nothing from %s", p.name, head.name)
	}
	last := replies[len(replies)-1]
	same := slices.DeleteFunc(slices.Clone(replies), func(m *message) bool {
		return m.request.index != last.request.index || m.request.activity() != last.request.activity()
	})
	w.at, w.blame = last.request.sender, func(s *suspects) {
		s.ran(stepsOn(replies), 1.1, newTopic(`next|conflict|match|xterm|xindex|xlen`))
		s.ran(stepsOn(requestsOf(replies)), 1.1, newTopic(`prev|conflict|snap|include|commit|xterm|xindex|xlen`))
		s.ran(last.request.sender.before(), 0.9, newTopic(`next|prev|entries|snap`))
	}
	switch since := record.Clock(same[0].sent.At); {
	case len(same) < repeating:
		w.rule = "slow repair"
		return w.say("%s has answered %s %d times since %s, and is still behind", p.name, head.name, len(replies), record.Clock(replies[0].sent.At))
	case last.Refuses():
		w.rule = refusalRepeats
		w.say("%s has refused this same request of %s %d times since %s", p.name, head.name, len(same), since)
	default:
		w.rule = "request repeats"
		w.say("%s has answered this same request of %s %d times since %s, and is still behind", p.name, head.name, len(same), since)
	}
	return w.note("The request: %s", shorten(last.request.Fields, 140)).note("The reply: %s", shorten(last.Fields, 140)).
		note("%s has: %s", p.name, j.describe(p.now()))
}

func (j *judge) notApplied(group []*process) *wrongStep {
	for _, p := range group {
		seen := j.lastSeenApplied(p)
		committed := p.at(j.orderAt(j.end - time.Second)).commit
		t := p.lastTransition(func(t *transition) bool { return t.after.commit > t.before.commit })
		if seen == unknown || seen >= committed || t == nil {
			continue
		}
		w := j.wrongWrite(t, "does not apply", "a server applies each entry that it knows to be committed (figure 2)", aboutApplying, commitPart).
			say("%s committed up to index %d, and has applied only up to %d", p.name, committed, seen)
		w.before, w.after = nil, p.now()
		return w.also(func(s *suspects) {
			j.blameApplier(s, 0.9)
			if moved := p.lastTransition(func(t *transition) bool { return t.after.applied > t.before.applied }); moved != nil && moved.after.applied > seen {
				s.ranAnywhere(p.stepsBetween(moved.writes[0].order, moved.last().order+20), 1.5, aboutApplying) // it believes that it has
			} else if j.applierNeverRan() {
				s.ranAnywhere(p.boot, 2, newTopic(`^go |appl`))
			} else {
				s.write(w.at, 1) // nothing woke the applier
			}
			s.matching(0.5, func(at overlay.Site) bool {
				return strings.HasPrefix(at.Source, "go ") && aboutApplying.MatchString(at.Source)
			})
		})
	}
	return nil
}

// applierNeverRan is true if no function that is about applying has run after the start.
func (j *judge) applierNeverRan() bool {
	return !slices.ContainsFunc(j.code.functions, func(f *function) bool {
		return f.ran > 0 && !f.inService() && !startsOrInstalls.MatchString(f.name) && (aboutApplying.MatchString(f.name) ||
			slices.ContainsFunc(f.sites, func(site int) bool { return sendsApply.MatchString(j.code.sites[site].Source) }))
	})
}

// lastSeenApplied goes by what came on applyCh where the lab reads that.
func (j *judge) lastSeenApplied(p *process) int {
	if j.hasService || j.skipsNoOps {
		return p.now().applied
	}
	applied := 0
	for _, m := range j.moments[p.started.order:] {
		if e := m.event; e != nil && e.Node == p.name && (e.Kind == record.Apply || e.Kind == record.Installed) {
			applied = e.Index
		}
	}
	for entry, shown := p.now().log.at(applied + 1); shown && entry.Command == ""; entry, shown = p.now().log.at(applied + 1) {
		applied++ // a no-op may be skipped
	}
	return applied
}
