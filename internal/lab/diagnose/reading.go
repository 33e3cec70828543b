package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// part is a piece of figure 2's state.
type part string

// The parts.
const (
	termPart    part = "term"
	rolePart    part = "role"
	votePart    part = "vote"
	logPart     part = "log"
	commitPart  part = "commit"
	appliedPart part = "applied"
	nextPart    part = "next"
	matchPart   part = "match"
	basePart    part = "base" // tells where a log that has been cut begins
)

// Reading says how to read one solution's state and messages. It has only what [Calibrate] could verify.
type Reading struct {
	paths            map[part]string
	leader, follower string // values of the role
	// origin turns the student's indexes into the paper's. It is 1 if they count from 0.
	origin  int
	shape   logShape
	layouts map[messageType]*layout

	// applies says that the bare Raft has been seen to get an entry as far as applyCh.
	applies bool
	// These tell Raft from the service above it, and usual work from unusual.
	roots, folders map[string]bool
	usualFields    map[string]bool // those that changed after a start, by their paths without keys
}

// logShape says how a slot of the student's slice maps to an entry.
type logShape struct {
	// term and index are places in [probe.Entry.Numbers]. Index is -1 if entries do not hold theirs.
	term, index, indexShift int
	// placeholders counts the slots before the first entry: in a new log, and in one that has been cut.
	placeholders, cutPlaceholders int
	// The first slot of a log that has been cut is at the base plus baseShift. Until then the base is newBase.
	baseShift, newBase int
	// likeService says that Start and applyCh use the log's own indexes, and do not leave out no-ops.
	likeService bool
}

func (r *Reading) has(p part) bool { return r.paths[p] != "" }

func (r *Reading) without(p part) *Reading {
	less := *r
	less.paths = maps.Clone(r.paths)
	delete(less.paths, p)
	return &less
}

// name returns the student's word for a part.
func (r *Reading) name(p part) string { return cmp.Or(lastName(r.paths[p]), string(p)) }

// changes reports whether a change is to a part, or for one that is kept for each peer to that peer's.
func (r *Reading) changes(c probe.Change, p part, peer int) bool {
	return r.has(p) && c.Path == ofPeer(r.paths[p], peer)
}

func (r *Reading) isRafts(field string) bool { return r.roots[rootOf(field)] }

func (r *Reading) isRaftsFile(file string) bool { return r.folders[path.Dir(file)] }

func (r *Reading) readsCutLogs() bool { return r.has(basePart) || r.shape.index >= 0 }

func (r *Reading) read(f *fields, servers int) *state {
	index := func(path string) int {
		if n := f.number(path); n != unknown {
			return n + r.origin
		}
		return unknown
	}
	s := &state{
		term: f.number(r.paths[termPart]), vote: f.number(r.paths[votePart]),
		commit: index(r.paths[commitPart]), applied: index(r.paths[appliedPart]), role: r.readRole(f), log: r.readLog(f),
	}
	for peer := range servers {
		s.next, s.match = append(s.next, index(ofPeer(r.paths[nextPart], peer))), append(s.match, index(ofPeer(r.paths[matchPart], peer)))
	}
	return s
}

func (r *Reading) readRole(f *fields) string {
	switch f.values[r.paths[rolePart]] {
	case "":
		return ""
	case r.leader:
		return leader
	case r.follower:
		return follower
	default:
		return candidate
	}
}

func (r *Reading) readLog(f *fields) logView {
	slots, shape := f.logs[r.paths[logPart]], r.shape
	uncut := 1 - shape.placeholders
	firstSlot, placeholders := uncut, shape.placeholders
	switch base := f.number(r.paths[basePart]); {
	case base != unknown && base != shape.newBase:
		firstSlot = base + shape.baseShift
	case base == unknown && shape.index >= 0 && len(slots) > 0:
		firstSlot = max(uncut, slots[0].Numbers[shape.index]+shape.indexShift)
	}
	if firstSlot > uncut {
		placeholders = shape.cutPlaceholders
	}
	// An empty slice tells nothing, if it should have a placeholder or only its entries know their indexes.
	known := r.has(logPart) && len(slots) >= placeholders && (len(slots) > 0 || r.has(basePart) || !f.mayBeCut)
	if !known {
		return logView{first: 1}
	}
	return logView{known: true, first: firstSlot + placeholders, entries: slots[placeholders:], termAt: shape.term}
}

// describe gives a state under the student's names.
func (r *Reading) describe(s *state, parts ...part) string {
	if s == nil {
		return ""
	}
	values := map[part]fmt.Stringer{
		termPart: numbers{s.term}, rolePart: word(s.role), votePart: numbers{s.vote}, logPart: s.log, commitPart: numbers{s.commit},
		appliedPart: numbers{s.applied}, nextPart: numbers(s.next), matchPart: numbers(s.match),
	}
	if parts == nil {
		parts = []part{termPart, rolePart, votePart, logPart, commitPart, appliedPart}
		if s.role == leader {
			parts = append(parts, nextPart, matchPart)
		}
	}
	var words []string
	for _, p := range parts {
		if r.has(p) && (p != logPart || s.log.known) {
			words = append(words, fmt.Sprint(r.name(p), "=", values[p]))
		}
	}
	return strings.Join(words, " ")
}

type word string

func (w word) String() string { return string(w) }

// numbers is written as "7", or as "[7 - 5]" if there are several.
type numbers []int

func (n numbers) String() string {
	text := strings.ReplaceAll(fmt.Sprint([]int(n)), fmt.Sprint(unknown), "-")
	if len(n) == 1 {
		return strings.Trim(text, "[]")
	}
	return text
}
