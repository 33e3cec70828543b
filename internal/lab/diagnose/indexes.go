package diagnose

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// This file infers how a place in the log maps to an index.

// placeCommand and placeSent find a command in the log at a moment when its index is known.
func (in *inference) placeCommand(s *schema, e *record.Event, f *fields) {
	if s.skipsNoOps {
		return
	}
	if e.Kind == record.Start || e.Kind == record.Apply && e.Text != "" {
		in.place(s, f, e.Index, e.Text)
	}
}

func (in *inference) placeSent(s *schema, step *step, f *fields) {
	if m := step.sent; m.isAppend() && len(m.entries) > 0 && m.index != unknown {
		in.place(s, f, m.lastSent(), m.entries[len(m.entries)-1].Command)
	}
}

func (in *inference) place(s *schema, f *fields, index int, command string) {
	log := f.logs[s.paths[logPart]]
	holds := func(e probe.Entry) bool { return e.Command == command }
	at := slices.IndexFunc(log, holds)
	if in.placed++; command == "" || at < 0 || slices.ContainsFunc(log[at+1:], holds) || in.placed > maxSamples && in.placed%8 != 0 {
		return
	}
	count := func(path string, base int) {
		if in.shifts[path] == nil {
			in.shifts[path] = &[2]map[int]int{{}, {}}
		}
		in.shifts[path][boolToInt(base > 0)][index-at-max(base, 0)]++
	}
	count("", 0)
	count(firstEntry, log[0].Index)
	for path := range f.values {
		if base := f.number(path); base != unknown && isRafts(path) && !strings.ContainsAny(path, "[(") {
			count(path, base)
		}
	}
}

// chooseBase takes the field that best explains where commands lie in the log.
func (in *inference) chooseBase(s *schema) {
	commonest := func(counts map[int]int, otherwise int) int {
		return slices.MaxFunc([]int{otherwise, 0, 1, -1}, func(a, b int) int { return counts[a] - counts[b] })
	}
	path := best(in.shifts, func(path string, shifts *[2]map[int]int) float64 {
		score := float64(shifts[0][commonest(shifts[0], 0)] + shifts[1][commonest(shifts[1], 0)])
		switch {
		case hint(basePart, path) > 0:
			return 1.2*score + 0.3
		case path == firstEntry:
			return score + 0.2
		case path == "":
			return score + 0.1
		}
		return 0.9 * score
	})
	if shifts := in.shifts[path]; shifts != nil {
		s.paths[basePart] = path
		s.shift[0] = commonest(shifts[0], 0)
		s.shift[1] = commonest(shifts[1], s.shift[0])
		return
	}
	// No command was seen. A log that starts empty has no entry at index 0.
	s.shift = [2]int{1, 1}
	if in.logSizes[s.paths[logPart]] > 0 {
		s.shift = [2]int{0, 0}
	}
}

// lacksPlaceholder is true of a log that has been cut and is empty, or that
// begins with a command which is not committed.
func (s *schema) lacksPlaceholder(f *fields) bool {
	entries, base := f.logs[s.paths[logPart]], f.number(s.paths[basePart])
	covered := max(f.number(s.paths[commitPart]), f.number(s.paths[appliedPart]))
	return base > 0 && (len(entries) == 0 || covered > 0 && base > covered && len(entries[0].Command) > 2)
}

// countsFromBase is true of code whose commit index is a place in its cut log, unlike the one that it sends.
func (in *inference) countsFromBase(s *schema) bool {
	absolute, relative := 0, 0
	in.walk(func(step *step, f *fields) {
		m, commit, first := step.sent, f.number(s.paths[commitPart]), 0
		if m.isAppend() && commit != unknown {
			first = s.readLog(f).first
		}
		if first > 2 {
			absolute += boolToInt(m.commit == commit)
			relative += boolToInt(m.commit == commit+first-1 || m.commit == commit+first)
		}
	}, func(*record.Event, *fields) {})
	return relative > absolute
}
