package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// This file is for runs in which the members change. What a majority is then
// depends on each server's configuration, which is not read. So no rule that
// counts servers is applied, and what is left is a guess.

var (
	aboutMembers = newTopic(`member|voter|learner|joint|configuration`)
	aboutChanges = newTopic(`chang|joint|caught|catch|remov|hasvoter|isvoter`)
	aboutQuorums = newTopic(`range .*(voter|member)|/ ?2|majority|quorum`)
)

func (j *judge) wrongMembers(failure *record.Check) *wrongStep {
	group := j.servers(failure.Nodes)
	p := slices.MaxFunc(group, func(a, b *process) int {
		return cmp.Or(boolToInt(a.saysItLeads)-boolToInt(b.saysItLeads), a.now().term-b.now().term)
	})
	w := &wrongStep{rule: failure.Name, at: p.steps[len(p.steps)-1], guess: true, after: p.now()}
	var blame func(*suspects)
	switch {
	case failure.Rule == record.MembershipContract:
		w.say("this code takes a change of members, or acts on one that is committed")
		blame = func(s *suspects) {
			s.exclusive(j.lastChangeTaken(), 1.2, aboutChanges)
			s.ranAnywhere(j.afterLastCommit(p), 0.9, aboutChanges)
		}
	case failure.Severity == record.SafetyHarm:
		w.say("this code counts a majority for %s, or gave it its configuration", p.name)
		blame = func(s *suspects) {
			s.ranAnywhere(j.lastCount(p, failure.Rule == record.MajorityVote), 1, aboutQuorums)
			s.exclusive(j.reconfiguring(p), 1.3, aboutMembers)
			s.exclusive(j.lastChangeTaken(), 0.8, aboutChanges)
		}
	default:
		w.say("this code goes by the configuration, and ran at the end")
		blame = func(s *suspects) {
			for _, p := range j.servers(nil) {
				s.ranAnywhere(j.recentSteps(p, 2*time.Second), 1, aboutChanges)
			}
		}
	}
	w.blame = func(s *suspects) {
		s.only = func(f *function) bool { return f.decides } // the helpers that read a configuration run everywhere
		blame(s)
	}
	return w
}

// lastChangeTaken returns the steps of the last call of ProposeMembers that succeeded.
func (j *judge) lastChangeTaken() []*step {
	for _, m := range slices.Backward(j.moments) {
		if e := m.event; e != nil && isChangeOfMembers(e) {
			at := record.Clue{At: e.At}
			return slices.DeleteFunc(j.stepsOf(func(node string) bool { return node == e.Node }, at, at), func(s *step) bool { return s.cause != nil })
		}
	}
	return nil
}

func isChangeOfMembers(e *record.Event) bool { return e.Kind == record.Start && e.Op == 0 }

// lastCount returns the steps in which p last counted its way to leading, or else to a commit.
func (j *judge) lastCount(p *process, ofVotes bool) []*step {
	t := p.lastTransition(func(t *transition) bool {
		return t.after.role == leader && (t.before.role != leader || !ofVotes && t.after.commit > t.before.commit)
	})
	if t == nil {
		return nil
	}
	return j.leadingTo(t.last())
}

func (j *judge) afterLastCommit(p *process) []*step {
	if t := p.lastTransition(func(t *transition) bool { return t.after.commit > t.before.commit }); t != nil && t.cause() != nil {
		return t.cause().steps
	}
	return nil
}

// reconfiguring returns the steps of the rare occasions on which a server must find its
// configuration again: a restart, a snapshot, and the loss of entries.
func (j *judge) reconfiguring(p *process) (steps []*step) {
	for ; p != nil; p = p.previous {
		if p.previous != nil {
			steps = append(steps, p.boot...)
		}
		for _, t := range p.transitions {
			last, has := t.before.log.at(t.before.log.last())
			if t.after.log.first != t.before.log.first || has && !t.after.log.holds(position{t.before.log.last(), last.Term}) {
				steps = append(steps, j.leadingTo(t.last())...)
			}
		}
	}
	return steps
}
