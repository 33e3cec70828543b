package diagnose

import (
	"fmt"
	"slices"
)

// commitment is an entry that a leader has taken for committed.
type commitment struct {
	position
	inTerm int
	// unsound is set if it was of an earlier term, which does harm only if it is then overwritten.
	unsound *wrongStep
}

func (j *judge) judgeCommit(t *transition) {
	switch cause := t.cause(); {
	case t.after.commit <= t.before.commit, cause.isSnapshot():
	case t.after.commit > j.lastCommitted && (t.after.role == leader || !cause.isAppend()):
		j.judgeLeadersCommit(t)
	default:
		j.judgeFollowersCommit(t)
	}
}

const byMajority = "a leader commits an entry only once a majority holds it (figure 2)"

func (j *judge) judgeLeadersCommit(t *transition) {
	name, log := t.process.name, t.after.log
	if t.after.commit < log.first {
		log = t.before.log
	}
	entry, shown := log.at(t.after.commit)
	at := position{t.after.commit, entry.Term}
	lacking := slices.DeleteFunc(slices.Clone(j.members), func(member string) bool {
		p := j.latest[member]
		return p != nil && (p.now().log.holds(at) || j.held[loss{member, at}] && j.losses[loss{member, at}] == nil)
	})
	var unsound *wrongStep
	switch holders := len(j.members) - len(lacking); {
	case at.index < log.first: // a snapshot covers it already
	case !shown:
		j.unsafe = append(j.unsafe, j.wrongWrite(t, "commits past the log", byMajority, aboutCommits, commitPart).
			say("%s committed index %d, and its log ends at %d", name, at.index, log.last()))
	case holders < j.majority() && !j.membersChange:
		j.unsafe = append(j.unsafe, j.committedByFew(t, at, holders, lacking))
	case at.term != t.after.term && j.has(termPart):
		unsound = j.wrongWrite(t, "old term committed", "a leader commits by counting copies only an entry of its own term (§5.4.2, figure 8)", aboutOwnTerm, commitPart).
			say("%s committed %v by counting its copies, in term %d", name, at, t.after.term).
			also(func(s *suspects) {
				s.ranAnywhere(t.last().before(), 0.9, newTopic(`term.*commit|commit.*term|log.*term`))
			})
	}
	for index := j.lastCommitted + 1; index <= min(at.index, log.last()); index++ {
		if entry, shown := log.at(index); shown {
			j.committed[index] = commitment{position{index, entry.Term}, t.after.term, unsound}
		}
		j.lastCommitted = index
	}
}

// committedByFew asks why the leader believed in a majority.
func (j *judge) committedByFew(t *transition, at position, holders int, lacking []string) *wrongStep {
	p := t.process
	then := fmt.Sprintf("Then %s committed %v, which only %d of %d servers held.", p.name, at, holders, len(j.members))
	for _, member := range lacking {
		if w := j.losses[loss{member, at}]; w != nil {
			return w.note("%s", then)
		}
	}
	for _, member := range lacking {
		peer := j.indexOf(member)
		if t.after.match[peer] < at.index {
			continue
		}
		raised := p.lastTransition(func(t *transition) bool { return t.before.match[peer] < at.index && t.after.match[peer] >= at.index })
		if raised != nil {
			return j.matchTooHigh(raised, t.after.term, member).note("%s", then)
		}
	}
	return j.wrongWrite(t, "commits without a majority", byMajority, aboutCounting, commitPart).
		say("%s committed %v, which only %d of %d servers held", p.name, at, holders, len(j.members))
}

func (j *judge) matchTooHigh(raised *transition, term int, member string) *wrongStep {
	p, peer, cause := raised.process, j.indexOf(member), raised.cause()
	if raised.after.term != term || raised.before.role != leader {
		if elected := p.lastTransition(func(t *transition) bool { return t.before.role != leader && t.after.role == leader }); elected != nil {
			return j.wrongWrite(elected, "match kept", "a new leader sets every matchIndex to 0 (figure 2)", aboutMatch, rolePart).
				say("%s began to lead term %d with %d as the %s of %s", p.name, term, elected.after.match[peer], j.name(matchPart), member)
		}
	}
	write := j.writesTo(raised, peer, matchPart)[0]
	w := &wrongStep{
		rule: "match too high", forbids: "matchIndex is the highest entry known to be replicated on that server (figure 2)",
		at: write, before: raised.before, after: raised.after,
		blame: func(s *suspects) {
			s.write(write, 1)
			s.ran(j.leadingTo(write), 1, aboutMatch)
		},
	}
	w.say("%s set the %s of %s to %d, which is more than %s holds of its log", p.name, j.name(matchPart), member, raised.after.match[peer], member)
	switch {
	case cause == nil || cause.request == nil || !cause.request.isAppend() && !cause.request.isSnapshot():
	case cause.request.term != raised.after.term:
		w.note("The reply answers a request of term %d.", cause.request.term)
	case cause.Refuses():
		w.note("The reply is a refusal.")
	default:
		w.note("The request went up to index %d.", cause.request.lastSent())
	}
	return w
}

func (j *judge) judgeFollowersCommit(t *transition) {
	const forbids = "a follower commits no further than the leader has, nor past the last entry that the request vouches for (figure 2)"
	name, cause := t.process.name, t.cause()
	for index := max(t.before.commit+1, t.after.log.first); index <= t.after.commit; index++ {
		entry, shown := t.after.log.at(index)
		c, known := j.committed[index]
		at := position{index, entry.Term}
		switch {
		case !shown:
			j.hindering = append(j.hindering, j.wrongWrite(t, "commits past the log", forbids, aboutCommits, commitPart).
				say("%s committed index %d, and its log ends at %d", name, t.after.commit, t.after.log.last()))
		case index <= j.lastCommitted && (!known || c.position == at || c.inTerm < t.after.term && j.isLeaders(at, t.after.term)):
			continue
		case cause.isAppend() && index > j.lastCommitted && cause.commit >= index:
			j.unsafe = append(j.unsafe, (&wrongStep{
				rule: "commit misstated", forbids: "a leader sends its own commit index (figure 2)", at: cause.sender,
				blame: func(s *suspects) { s.ran(cause.sender.before(), 1, aboutCommits) },
			}).say("%s told %s that index %d is committed, which it was not", cause.from, name, cause.commit))
		default:
			j.unsafe = append(j.unsafe, j.wrongWrite(t, "commits too far", forbids, aboutCommits, commitPart).
				say("%s committed %v, which its leader has not", name, at))
		}
		return
	}
}
