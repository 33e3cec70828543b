package diagnose

import (
	"cmp"
	"fmt"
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
	case t.after.commit <= t.before.commit, t.before.commit == unknown, cause.isSnapshot():
	case t.after.commit > j.lastCommitted && (t.after.role == leader || !cause.isAppend()):
		j.judgeLeadersCommit(t)
	default:
		j.judgeFollowersCommit(t)
	}
}

func (j *judge) judgeLeadersCommit(t *transition) {
	name, log := t.process.name, t.after.log
	if t.after.commit < log.first {
		log = t.before.log
	}
	e, shown := log.at(t.after.commit)
	at := position{t.after.commit, e.term}
	lacking := keep(j.members, func(member string) bool {
		p := j.latest[member]
		return p == nil || !p.now().log.holds(at) && (!j.held[loss{member, at}] || j.losses[loss{member, at}] != nil)
	})
	var unsound *wrongStep
	switch holders := len(j.members) - len(lacking); {
	case at.index < log.first: // a snapshot covers it already
	case !shown:
		j.unsafe = append(j.unsafe, j.wrongWrite(committedByFew, t, commitPart, matchPart).about(0, log.last()+1).
			say("%s committed index %d, and its log ends at %d", name, at.index, log.last()))
	case holders < j.majority() && !j.membersChange:
		j.unsafe = append(j.unsafe, j.withoutCopies(t, at, holders, lacking).about(at.term, j.lastCommitted+1))
	case at.term != t.after.term:
		unsound = j.wrongWrite(oldTermCommitted, t, commitPart, termPart).say("%s committed %v by counting its copies, in term %d", name, at, t.after.term)
	}
	for index := j.lastCommitted + 1; index <= min(at.index, log.last()); index++ {
		if e, shown := log.at(index); shown {
			j.committed[index] = commitment{position{index, e.term}, t.after.term, unsound}
		}
		j.lastCommitted = index
	}
}

// withoutCopies asks why the leader believed in a majority.
func (j *judge) withoutCopies(t *transition, at position, holders int, lacking []string) *wrongStep {
	p := t.process
	then := fmt.Sprintf("Then %s committed %v, which only %d of %d servers held.", p.name, at, holders, len(j.members))
	for _, member := range lacking {
		if w := j.losses[loss{member, at}]; w != nil {
			return w.note("%s", then)
		}
	}
	for _, member := range lacking {
		peer := j.indexOf(member)
		raised := latest(p.transitions, func(t *transition) bool { return t.before.match[peer] < at.index && t.after.match[peer] >= at.index })
		if raised != nil && t.after.match[peer] >= at.index {
			return j.overcounted(raised, t.after.term, member).note("%s", then)
		}
	}
	w := j.wrongWrite(committedByFew, t, commitPart, matchPart).say("%s committed %v, which only %d of %d servers held", p.name, at, holders, len(j.members))
	w.guess = !j.has(matchPart)
	return w
}

func (j *judge) overcounted(raised *transition, term int, member string) *wrongStep {
	p, peer, cause := raised.process, j.indexOf(member), raised.cause()
	if raised.after.term != term || raised.before.role != leader {
		if elected := latest(p.transitions, (*transition).elects); elected != nil {
			return j.wrongWrite(matchTooHigh, elected, rolePart, matchPart, nextPart).
				say("%s began to lead term %d with %d as the %s of %s", p.name, term, elected.after.match[peer], j.name(matchPart), member)
		}
	}
	write := j.writeTo(raised, peer, matchPart)
	w := (&wrongStep{kind: matchTooHigh, at: write, before: raised.before, after: raised.after, blame: func() []suspects {
		return []suspects{j.stack(write.Stack), j.ran(write.leadingTo(), matchPart, termPart)}
	}}).say("%s set the %s of %s to %d, which is more than %s holds of its log", p.name, j.name(matchPart), member, raised.after.match[peer], member)
	switch {
	case cause == nil || !cause.request.isAppend() && !cause.request.isSnapshot():
	case cause.request.term != raised.after.term && cause.request.term != unknown:
		w.note("The reply answers a request of term %d.", cause.request.term)
	case cause.consent == no:
		w.note("The reply is a refusal.")
	case cause.request.index != unknown && cause.request.lastSent() < raised.after.match[peer]:
		w.note("The request went up to index %d.", cause.request.lastSent())
	default: // so it may be the follower that misled it
		w.guess = true
		w.first(func() suspects { return j.inRaft(j.rank(cause.request.steps, j.fieldNames(cause.request)...)) })
	}
	return w
}

func (t *transition) elects() bool { return t.before.role != leader && t.after.role == leader }

func (j *judge) judgeFollowersCommit(t *transition) {
	name, cause := t.process.name, t.cause()
	for index := max(t.before.commit+1, t.after.log.first); index <= t.after.commit; index++ {
		e, shown := t.after.log.at(index)
		c, known := j.committed[index]
		at := position{index, e.term}
		if shown && known && c.position != at {
			j.diverged = cmp.Or(j.diverged, index)
		}
		switch {
		case !shown:
			j.hindering = append(j.hindering, j.wrongWrite(commitsTooFar, t, commitPart).about(0, index).
				say("%s committed index %d, and its log ends at %d", name, t.after.commit, t.after.log.last()))
		case index <= j.lastCommitted && (!known || c.position == at || c.inTerm < t.after.term && j.isLeaders(at, t.after.term)):
			continue
		case cause.isAppend() && index > j.lastCommitted && cause.commit >= index:
			j.unsafe = append(j.unsafe, (&wrongStep{kind: logMisstated, at: cause.sender,
				blame: func() []suspects { return []suspects{j.ran(cause.sender.before(), commitPart)} },
			}).about(at.term, index).say("%s told %s that index %d is committed, which it was not", cause.from, name, cause.commit))
		default:
			j.unsafe = append(j.unsafe, j.wrongWrite(commitsTooFar, t, commitPart).about(at.term, index).say("%s committed %v, which its leader has not", name, at))
		}
		return
	}
}
