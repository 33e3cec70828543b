package core

import (
	"slices"
	"sort"
)

// Entry is one slot of the log. A no-op has a nil Command.
type Entry struct {
	Term    Term
	Command any
}

// EntryID names an entry and, by Log Matching, every entry before it (§5.3).
type EntryID struct {
	Index Index
	Term  Term
}

// log hides the one offset in this package: entries[0] is the entry just after
// the snapshot. With no snapshot, index 0 stands for an entry of term 0 that
// every log has, so the first real entry needs no special case.
type log struct {
	snapshot Snapshot
	entries  []Entry
	saved    int // how many leading entries are on disk as they are here
}

func (l *log) lastIndex() Index { return l.snapshot.Index + Index(len(l.entries)) }

func (l *log) lastTerm() Term { return l.termAt(l.lastIndex()) }

// countThrough returns how many of the entries are at or before index.
func (l *log) countThrough(index Index) int {
	return min(max(int(index-l.snapshot.Index), 0), len(l.entries))
}

// termAt returns 0 for an index that is past the end or has been discarded.
func (l *log) termAt(index Index) Term {
	switch {
	case index < l.snapshot.Index || index > l.lastIndex():
		return 0
	case index == l.snapshot.Index:
		return l.snapshot.Term
	default:
		return l.entries[l.countThrough(index)-1].Term
	}
}

// has reports whether the log holds the given entry. What the snapshot covers
// is committed, so it agrees with any current leader (§5.4.3).
func (l *log) has(index Index, term Term) bool {
	return index < l.snapshot.Index || index <= l.lastIndex() && l.termAt(index) == term
}

// startOfTerm returns the first index after the snapshot whose entry is from
// term or later, or the index past the end. Terms never fall along a log.
func (l *log) startOfTerm(term Term) Index {
	earlier := sort.Search(len(l.entries), func(i int) bool { return l.entries[i].Term >= term })
	return l.snapshot.Index + Index(earlier) + 1
}

// between returns a copy of the entries after one index, up to and including
// another. It is a copy because a message outlives the next truncation.
func (l *log) between(after, through Index) []Entry {
	return slices.Clone(l.entries[l.countThrough(after):l.countThrough(through)])
}

func (l *log) append(entries ...Entry) { l.entries = append(l.entries, entries...) }

// truncateAfter deletes every entry past index.
func (l *log) truncateAfter(index Index) {
	l.entries = l.entries[:l.countThrough(index)]
	l.saved = min(l.saved, len(l.entries))
}

// compact puts snapshot in place of the entries that it covers.
func (l *log) compact(snapshot Snapshot) {
	l.entries = l.between(snapshot.Index, l.lastIndex())
	l.snapshot = snapshot
	l.saved = 0
}
