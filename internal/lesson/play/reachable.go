package play

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// termLog is a log as figure 7 draws one: the term of each entry.
type termLog []int

func (l termLog) lastTerm() int {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1]
}

// before returns the entries of earlier terms.
func (l termLog) before(term int) termLog {
	end, _ := slices.BinarySearch(l, term)
	return l[:end]
}

func (l termLog) begins(other termLog) bool {
	return len(l) <= len(other) && slices.Equal(l, other[:len(l)])
}

// beats is the election restriction: a server with l refuses a candidate with other.
func (l termLog) beats(other termLog) bool {
	return cmp.Or(l.lastTerm()-other.lastTerm(), len(l)-len(other)) > 0
}

// whyUnreachable gives a reason why no run up to term now leaves these logs on
// the servers n1, n2 and so on. Each reason is a proof. That it finds one whenever
// there is no such run has been checked only for small logs on three servers.
func whyUnreachable(logs []termLog, now int) error {
	// A term has one leader, so its entries follow one log: the one it was elected with.
	electedWith, seenAt := map[int]termLog{}, map[int]int{}
	for server, log := range logs {
		for _, term := range log {
			if term > now {
				return fmt.Errorf("n%d has an entry of term %d", server+1, term)
			}
			if first, seen := electedWith[term]; !seen {
				electedWith[term], seenAt[term] = log.before(term), server
			} else if !slices.Equal(first, log.before(term)) {
				return fmt.Errorf("the entries of term %d follow different logs at n%d and n%d, and one leader made them all (§5.3)", term, seenAt[term]+1, server+1)
			}
		}
	}
	for _, term := range slices.Sorted(maps.Keys(electedWith)) {
		if against := votesAgainst(logs, electedWith, term, now); len(logs)-against <= len(logs)/2 {
			return fmt.Errorf("the leader of term %d had %d entries when it stood, and %d of the %d servers had a more up-to-date log (§5.4.1)",
				term, len(electedWith[term]), against, len(logs))
		}
	}
	return nil
}

// votesAgainst counts the servers that cannot have voted for the leader of term.
func votesAgainst(logs []termLog, electedWith map[int]termLog, term, now int) int {
	// A server had its present log by then, unless a leader since may have sent it.
	sentSince := func(log termLog) bool {
		for later := term; later <= now; later++ {
			if with, hasEntries := electedWith[later]; !hasEntries || log.begins(with) {
				return true
			}
		}
		return log.lastTerm() >= term
	}
	var held []termLog
	for _, log := range logs {
		if log.beats(electedWith[term]) && !sentSince(log) {
			held = append(held, log)
		}
	}
	// And whatever survives of earlier terms was on one server at least.
	for _, log := range slices.SortedFunc(slices.Values(logs), func(a, b termLog) int { return len(b.before(term)) - len(a.before(term)) }) {
		if old := log.before(term); old.beats(electedWith[term]) && !slices.ContainsFunc(held, old.begins) {
			held = append(held, old)
		}
	}
	return len(held)
}
