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
	asked := func() suspects { return j.inRaft(j.consulted(j.lastChangeAsked())) }
	counted := j.lastCount(p, j.failure.Rule == record.MajorityVote || j.failure.Rule == record.ElectionSafety)
	switch rule := j.failure.Rule; {
	case rule == record.MembershipContract:
		w.say("this code takes a change of members, or acts on one that is committed")
		w.blame = func() []suspects { return []suspects{asked(), asked(), j.forMembers(stepsSince(j.since, p))} }
	case j.failure.Severity != record.SafetyHarm || counted == nil:
		w.say("this code goes by the configuration, and ran at the end")
		w.blame = func() []suspects {
			steps := stepsSince(j.since, j.servers()...)
			return []suspects{j.forMembers(steps), j.inRaft(j.consulted(unprompted(steps)))}
		}
	case rule == record.MajorityVote, rule == record.ElectionSafety:
		w.say("this code counts the votes for %s, or gave it its configuration", p.name)
		w.blame = func() []suspects {
			return []suspects{j.guards(counted), j.forMembers(j.reconfiguring(p)), j.lastCut(counted)}
		}
	default:
		w.say("this code counts the copies for %s, or took the last change of members", p.name)
		w.blame = func() []suspects { return []suspects{j.deciding(counted), asked(), asked()} }
	}
	return w
}

// forMembers ranks the code of some steps by its use of the fields that only a change of
// members changes. It leaves out the helpers that only answer a question, as those run everywhere.
func (j *judge) forMembers(steps []*step) suspects {
	var unusual []string
	for _, s := range j.steps {
		for _, c := range s.Changes {
			if name := j.symbol(c.Path); s.Kind == probe.Wrote && !j.usualFields[withoutKeys(c.Path)] && !slices.Contains(unusual, name) {
				unusual = append(unusual, name)
			}
		}
	}
	return keep(j.inRaft(j.rank(steps, unusual...)), func(site int) bool { return !j.endsInReturn(site) })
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

// lastCount returns the write with which p last became leader, or else committed.
func (j *judge) lastCount(p *process, ofVotes bool) *step {
	t := latest(p.transitions, func(t *transition) bool {
		return t.elects() || !ofVotes && t.after.role == leader && t.after.commit > t.before.commit
	})
	if t == nil {
		return nil
	}
	return j.writeTo(t, unknown, rolePart, commitPart)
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
