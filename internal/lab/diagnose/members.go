package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// This file is for runs in which the members change. What a majority is then depends on each
// server's configuration, which is not read. So no rule that counts servers is applied. But the
// calibration had no such change, so the fields and the lines that it did not see are the ones for this.

func isChangeOfMembers(e *record.Event) bool { return e.Kind == record.Start && e.Op == 0 }

func (j *judge) membersAtFault() *wrongStep {
	group := j.servers(j.failure.Nodes...)
	if len(group) == 0 {
		return nil
	}
	p := leaderOf(group)
	if p == nil {
		p = group[0]
	}
	w := guessAt(wrongMembers, p.lastStep(), nil)
	w.after = p.now()
	switch rule := j.failure.Rule; {
	case rule == record.MembershipContract:
		w.say("this code takes a change of members, or acts on one that is committed")
		w.blame = func() []suspects {
			return []suspects{j.inRaft(j.consulted(j.lastChangeAsked())), j.inRaft(j.consulted(j.lastChangeAsked())), j.forMembers(j.lastCount(p, false))}
		}
	case j.failure.Severity == record.SafetyHarm:
		w.say("this code counts a majority for %s, or gave it its configuration", p.name)
		w.blame = func() []suspects {
			count := j.lastCount(p, rule == record.MajorityVote || rule == record.ElectionSafety)
			return []suspects{j.inRaft(j.consulted(count)), j.forMembers(j.reconfiguring(p)), j.forMembers(count), j.inRaft(j.consulted(j.lastChangeAsked()))}
		}
	default:
		w.say("this code goes by the configuration, and ran while nothing got done")
		w.blame = func() []suspects {
			return []suspects{j.forMembers(stepsSince(j.since, j.servers()...)), j.forMembers(j.reconfiguring(p))}
		}
	}
	return w
}

// forMembers ranks the code of some steps by its use of the fields that only a change of members changes.
func (j *judge) forMembers(steps []*step) suspects {
	var unusual []string
	for _, s := range j.steps {
		for _, c := range s.Changes {
			if name := j.symbol(c.Path); s.Kind == probe.Wrote && !j.usualFields[withoutKeys(c.Path)] && !slices.Contains(unusual, name) {
				unusual = append(unusual, name)
			}
		}
	}
	return j.inRaft(j.rank(steps, unusual...))
}

// lastChangeAsked returns the steps of the last call of ProposeMembers.
func (j *judge) lastChangeAsked() []*step {
	if s := latest(j.steps, func(s *step) bool {
		return slices.ContainsFunc(s.Ran, func(site int) bool { return isMethod(j.sites[site], "ProposeMembers") })
	}); s != nil {
		return s.around()
	}
	return nil
}

// lastCount returns the steps in which p last counted its way to leading, or else to a commit.
func (j *judge) lastCount(p *process, ofVotes bool) []*step {
	t := latest(p.transitions, func(t *transition) bool {
		return t.elects() || !ofVotes && t.after.role == leader && t.after.commit > t.before.commit
	})
	if t == nil {
		return nil
	}
	return j.writeTo(t, unknown, rolePart, commitPart).leadingTo()
}

// reconfiguring returns the steps of the rare occasions on which a server must find its
// configuration again: a restart, a snapshot, and the loss of entries.
func (j *judge) reconfiguring(p *process) (steps []*step) {
	for ; p != nil; p = p.previous {
		if p.previous != nil {
			steps = append(steps, p.boot...)
		}
		for _, t := range p.transitions {
			if t.after.log.first != t.before.log.first || !t.after.log.holds(j.lastEntry(t.before.log)) {
				steps = append(steps, t.last().around()...)
			}
		}
	}
	return steps
}
