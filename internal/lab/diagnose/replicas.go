package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// stateMachine returns the paths of the service's fields that are replicated: they are written on
// several servers, and only by the goroutine that reads applyCh. It leaves out the applied index.
func (j *judge) stateMachine() map[string]bool {
	if j.machine != nil {
		return j.machine
	}
	writers, isOwn, paths := map[string]map[string]bool{}, map[string]bool{}, map[string]string{}
	indexes, writes, isAtEnd := map[string]int{}, map[string]int{}, map[string]bool{}
	appliers, readsMessage := map[uint64]bool{}, ofAPI("ApplyMsg", "CommandValid", "Command", "CommandIndex", "SnapshotValid")
	for _, s := range j.steps {
		appliers[s.Goroutine] = appliers[s.Goroutine] || !s.isCalled && slices.ContainsFunc(s.Ran, func(site int) bool {
			return j.isServices(site) && uses(j.sites[site], readsMessage...)
		})
		for _, c := range s.Changes {
			if s.Kind != probe.Wrote || c.IsLog || j.isRafts(c.Path) || !j.isMember(s.Node) {
				continue
			}
			field := withoutKeys(c.Path)
			if writers[field] == nil {
				writers[field] = map[string]bool{}
			}
			writers[field][s.Node], isOwn[field], paths[c.Path] = true, isOwn[field] || !appliers[s.Goroutine], field
			writes[field]++
			indexes[field] += boolToInt(c.Path == field && j.isAppliedIndex(s, numberIn(c.Text)))
			isAtEnd[field] = numberIn(c.Text) >= j.groupOf(s.Node).lastCommitted-1 || isAtEnd[field]
		}
	}
	j.machine = map[string]bool{}
	for path, field := range paths {
		if len(writers[field]) > 1 && !isOwn[field] && (2*indexes[field] <= writes[field] || !isAtEnd[field]) {
			j.machine[path] = true
		}
	}
	return j.machine
}

// isAppliedIndex is true of a number that is about the index which a server is applying.
func (j *judge) isAppliedIndex(at *step, n int) bool {
	if at.process.initial == nil {
		return false
	}
	now := at.process.at(at.order)
	return now.commit != unknown && n <= now.commit && n >= max(now.applied, 0)-1 && (now.applied != unknown || n == now.commit)
}

// replicated names those fields.
func (j *judge) replicated() (names []string) {
	for path := range j.stateMachine() {
		if name := j.symbol(path); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// isCompared leaves out lengths, since two encodings of one map may differ in theirs.
func (j *judge) isCompared(path string) bool {
	return j.stateMachine()[path] && !strings.HasPrefix(path, "len(")
}

// walkMachines shows each step that changes a state machine or saves, with that server's state after it.
func (j *judge) walkMachines(see func(s *step, state map[string]string)) {
	states := map[*process]map[string]string{}
	for _, s := range j.steps {
		if s.Kind == probe.Started {
			states[s.process] = map[string]string{}
		}
		state := states[s.process]
		if state == nil {
			continue
		}
		for _, c := range s.Changes {
			if isZero := c.Gone || c.Text == "0" || c.Text == `""` || c.Text == "false"; isZero {
				delete(state, c.Path)
			} else if j.isCompared(c.Path) {
				state[c.Path] = c.Text
			}
		}
		see(s, state)
	}
}

// badlyRestored compares the state from which each snapshot was taken with the state that a server has made of it.
func (j *judge) badlyRestored() (w *wrongStep) {
	type snapshot struct {
		*step
		state map[string]string
	}
	taken, onDisk := map[uint32]snapshot{}, map[string]uint32{}
	j.walkMachines(func(s *step, state map[string]string) {
		if s.Kind == probe.Saved {
			if _, known := taken[s.SnapshotSum]; !known && j.savesSnapshot(s) {
				taken[s.SnapshotSum] = snapshot{s, maps.Clone(state)}
			}
			onDisk[s.Node] = s.SnapshotSum
		}
		restoring := j.restoreEndingAt(s)
		original, known := taken[onDisk[s.Node]]
		if w != nil || restoring == nil || !known || len(state) == 0 {
			return
		}
		differing := keep(slices.Concat(slices.Collect(maps.Keys(original.state)), slices.Collect(maps.Keys(state))), func(path string) bool {
			return state[path] != original.state[path]
		})
		if len(differing) == 0 {
			return
		}
		path := slices.MinFunc(differing, j.byFirstWrite)
		beside := j.namesBeside(path)
		w = guessAt(leftOut, s, func() []suspects {
			taking := original.before()
			if write := latest(taking, j.changesMachine); write != nil {
				taking = keep(taking, func(s *step) bool { return s.order > write.order })
			}
			return []suspects{j.served(taking, beside...), j.served(restoring, beside...)}
		}).say("%s restored a snapshot, and then had %s as %s; it was %s when %s took that snapshot",
			s.Node, inRoot(path), orNothing(state[path]), orNothing(original.state[path]), original.Node)
	})
	return w
}

func orNothing(text string) string {
	if text == "" {
		return "zero or absent"
	}
	return text
}

// restoreEndingAt returns the steps of a restart, or of a service's taking over a snapshot, if s is their last.
func (j *judge) restoreEndingAt(s *step) []*step {
	if s.Kind == probe.Started && s.process.previous != nil {
		return s.process.boot
	}
	if !s.cause.isSnapshot() {
		return nil
	}
	// The entries after the snapshot may be applied at once, by other lines.
	writes := keep(s.cause.steps, j.changesMachine)
	if len(writes) == 0 || s != latest(writes, func(write *step) bool { return j.function[write.Last] == j.function[writes[0].Last] }) {
		return nil
	}
	return s.before()
}

func (j *judge) changesMachine(s *step) bool {
	return slices.ContainsFunc(s.Changes, func(c probe.Change) bool { return j.stateMachine()[c.Path] })
}

func (j *judge) byFirstWrite(a, b string) int {
	first := func(path string) int {
		for _, s := range j.steps {
			if i := slices.IndexFunc(s.Changes, func(c probe.Change) bool { return c.Path == path }); i >= 0 && s.Kind == probe.Wrote {
				return s.order<<16 + i
			}
		}
		return 0
	}
	return first(a) - first(b)
}

// namesBeside names a field, and the others of its struct. Code that should have dealt with the one deals with those.
func (j *judge) namesBeside(path string) (names []string) {
	owner, _, _ := strings.Cut(j.symbol(path), ".")
	for _, symbol := range append(j.replicated(), j.symbol(path)) {
		if strings.HasPrefix(symbol, owner+".") || !strings.Contains(symbol, ".") {
			names = append(names, symbol)
		}
	}
	return names
}

// divergence compares replicas. Those that have applied the same entries must have given each
// field the same values in the same order. It returns the first write at which two did not.
func (j *judge) divergence() *wrongStep {
	type field struct {
		*raftGroup
		path string
		nth  int
	}
	type write struct {
		*step
		text string
	}
	firsts, counts := map[field]write{}, map[*process]map[string]int{}
	for _, s := range j.steps {
		// A server that has restarted, or been sent a snapshot, has skipped some values.
		p := s.process
		if s.Kind != probe.Wrote || p.previous != nil {
			continue
		}
		if counts[p] == nil {
			counts[p] = map[string]int{}
		}
		if counts[p][""] += boolToInt(s.cause.isSnapshot()); counts[p][""] > 0 {
			continue
		}
		for _, c := range s.Changes {
			if !j.isCompared(c.Path) || c.Gone {
				continue
			}
			counts[p][c.Path]++
			of := field{j.groupOf(s.Node), c.Path, counts[p][c.Path]}
			if earlier, known := firsts[of]; !known {
				firsts[of] = write{s, c.Text}
			} else if earlier.text != c.Text {
				return guessAt(replicasDiffer, s, func() []suspects {
					return []suspects{j.served(s.before()), j.inService(j.deciding(s))}
				}).
					say("%s set %s to %s, where %s had set it to %s", s.Node, inRoot(c.Path), orNothing(c.Text), earlier.Node, orNothing(earlier.text))
			}
		}
	}
	return nil
}
