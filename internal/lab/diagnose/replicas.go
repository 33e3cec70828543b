package diagnose

import (
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// divergence compares replicas. Those that have applied the same entries must have given each
// field the same values in the same order. It returns the first write at which two did not.
func (j *judge) divergence() *wrongStep {
	type write struct {
		*step
		text string
	}
	type field struct {
		*raftGroup
		path string
	}
	histories := map[field]map[*process][]write{}
	var found *wrongStep
	for _, s := range j.steps {
		// What a handler writes is that server's own affair. One that has restarted or installed a snapshot has skipped values.
		p := s.process
		if s.Kind != probe.Wrote || s.isCalled || s.cause == nil || p.previous != nil || !j.isMember(s.Node) || j.lastSnapshotAt(p) != nil {
			continue
		}
		for _, c := range s.Changes {
			if c.IsLog || j.isRafts(c.Path) {
				continue
			}
			of := field{j.groupOf(s.Node), c.Path}
			if histories[of] == nil {
				histories[of] = map[*process][]write{}
			}
			histories[of][p] = append(histories[of][p], write{s, c.Text})
		}
	}
	for of, replicas := range histories {
		if len(replicas) < of.majority() || len(replicas) < 2 {
			continue
		}
		for p, own := range replicas {
			for other, theirs := range replicas {
				i := 0
				for i < min(len(own), len(theirs)) && own[i].text == theirs[i].text {
					i++
				}
				if i == min(len(own), len(theirs)) || own[i].order < theirs[i].order || !j.isReplicated(own[i].step) || !j.isReplicated(theirs[i].step) {
					continue
				}
				w := guessAt(replicasDiffer, own[i].step, func() []suspects {
					return []suspects{j.served(own[i].before(), namesIn(of.path)[1:]...), j.inService(j.stack(own[i].Stack))}
				}).say("%s set %s to %s, where %s had set it to %s", p.name, inRoot(of.path), own[i].text, other.name, theirs[i].text)
				if found == nil || w.at.order < found.at.order || w.at.order == found.at.order && w.summary < found.summary {
					found = w
				}
			}
		}
	}
	return found
}

// isReplicated is true of a write by a line that every replica runs, and not only a leader.
func (j *judge) isReplicated(write *step) bool {
	return !slices.ContainsFunc(j.groupOf(write.Node).members, func(member string) bool {
		return !slices.ContainsFunc(j.steps, func(s *step) bool { return s.Node == member && s.Kind == probe.Wrote && s.Last == write.Last })
	})
}
