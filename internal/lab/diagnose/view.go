package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// Bounds on what the record gets of the servers' states.
const (
	maxShownEntries = 12
	maxShownStates  = 40_000 // the latest
)

// view turns what was inferred into events, so that every view of the record can show it.
type view struct {
	*judge
	shown []shownState
	last  map[*process]*state
}

type shownState struct {
	at            *step
	before, state *state
	saved         *state
	others        map[string]string
}

func newView(j *judge) *view { return &view{judge: j, last: map[*process]*state{}} }

// watch takes a server's changes. All between two events of the record make one.
func (v *view) watch(p *process, changes []probe.Change, at *step) {
	n := len(v.shown) - 1
	if n < 0 || v.shown[n].at.process != p || v.shown[n].at.Events != at.Events || v.shown[n].at.Kind == probe.Started {
		v.shown, n = append(v.shown, shownState{before: cmp.Or(v.last[p], p.initial), others: map[string]string{}}), n+1
	}
	s := &v.shown[n]
	s.at, s.state = at, p.now()
	if saved, ok := p.lastSave(); ok {
		s.saved = saved.state
	}
	for _, c := range changes {
		if !c.IsLog && !v.isPart(c.Path) {
			s.others[c.Path] = c.Text
		}
	}
	v.last[p] = s.state
}

func (v *view) isPart(path string) bool {
	return slices.ContainsFunc([]part{termPart, rolePart, votePart, commitPart, appliedPart, nextPart, matchPart}, func(p part) bool {
		stem, _, perPeer := strings.Cut(v.paths[p], eachPeer)
		return v.has(p) && (path == stem || perPeer && strings.HasPrefix(path, stem) && lastName(path) == v.name(p))
	})
}

func (v *view) mergeInto(events []record.Event) []record.Event {
	shown := v.shown[max(0, len(v.shown)-maxShownStates):]
	merged := make([]record.Event, 0, len(events)+len(shown))
	named := map[string]bool{}
	for i, e := range events {
		for ; len(shown) > 0 && shown[0].at.Events <= i; shown = shown[1:] {
			s := shown[0]
			v.turnTo(s.at.Node)
			merged = append(merged, v.serviceEvents(s)...)
			if s.at.Kind == probe.Started || len(s.others) > 0 || s.state != s.before || s.saved != nil {
				merged = append(merged, record.Event{Kind: record.InferredState, At: s.at.At, Node: s.at.Node, Inferred: v.inferred(s, !named[s.at.Node])})
				named[s.at.Node] = true
			}
		}
		merged = append(merged, e)
	}
	return merged
}

// serviceEvents tells of the applies and snapshots that the lab cannot see under a service.
func (v *view) serviceEvents(s shownState) (events []record.Event) {
	if !v.hasService || v.recordsApplies || v.hasGaps {
		return nil
	}
	add := func(kind record.Kind, index int, text string) {
		events = append(events, record.Event{Kind: kind, At: s.at.At, Node: s.at.Node, Index: index, Text: text})
	}
	for index := max(s.before.applied, 0) + 1; index <= s.state.applied && index <= s.before.log.last()+len(s.state.log.entries); index++ {
		entry, shown := s.state.log.at(index)
		if !shown && !s.at.cause.isSnapshot() {
			entry, shown = s.before.log.at(index)
		}
		if shown {
			add(record.Apply, index, shorten(entry.command, 120))
		}
	}
	if first := s.state.log.first; first > s.before.log.first && s.at.cause.isSnapshot() {
		add(record.Installed, first-1, "")
	} else if first > s.before.log.first {
		add(record.Snapshot, first-1, "")
	}
	return events
}

func (v *view) inferred(s shownState, withNames bool) *record.Inferred {
	shown := &record.Inferred{Raft: v.raft(s.state), Applied: max(s.state.applied, 0)}
	if s.state.role == leader {
		shown.Next, shown.Match = v.perPeer(nextPart, s.state.next), v.perPeer(matchPart, s.state.match)
	}
	if s.saved != nil {
		saved := v.raft(s.saved)
		saved.Role, saved.Commit, saved.Log = "", 0, saved.Log[max(0, len(saved.Log)-2):]
		shown.Saved = &saved
	}
	for _, path := range slices.Sorted(maps.Keys(s.others)) {
		shown.Others = append(shown.Others, record.Pair{Key: path, Value: s.others[path]})
	}
	if withNames {
		shown.Names = map[string]string{}
		for p := range v.paths {
			if v.has(p) && p != basePart && (p != logPart || !v.hasGaps) {
				shown.Names[string(p)] = v.name(p)
			}
		}
	}
	return shown
}

func (v *view) perPeer(p part, numbers []int) []int {
	if !v.has(p) {
		return nil
	}
	shown := make([]int, len(numbers))
	for i, n := range numbers {
		shown[i] = max(n, -1)
	}
	return shown
}

func (v *view) raft(s *state) record.Raft {
	shown := record.Raft{Role: s.role, Term: max(s.term, 0), Commit: max(s.commit, 0), SnapshotIndex: max(s.log.first-1, 0)}
	if s.vote >= 0 && s.vote < len(v.members) {
		shown.VotedFor = v.members[s.vote]
	}
	for index := max(s.log.first, s.log.last()-maxShownEntries+1); !v.hasGaps && index <= s.log.last(); index++ {
		entry, _ := s.log.at(index)
		shown.Log = append(shown.Log, record.Entry{Index: index, Term: entry.term, Command: shorten(entry.command, 60)})
	}
	return shown
}
