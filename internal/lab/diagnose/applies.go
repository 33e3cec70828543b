package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab/record"
)

var startsOrInstalls = regexp.MustCompile(`(?i)^make$|persist|restore|installsnapshot|\.snapshot$`)

var sendsApply = regexp.MustCompile(`(?i)appl\w* *<-|<- *(\w+\.)?(\w*appl\w*|msg)\b`)

// wrongApply explains a failure in what came on applyCh, when every log was sound.
func (j *judge) wrongApply(failure *record.Check) *wrongStep {
	var last *record.Event
	for _, m := range j.moments {
		if e := m.event; e != nil && (e.Kind == record.Apply || e.Kind == record.Installed) && slices.Contains(failure.Nodes, e.Node) {
			last = e
		}
	}
	if last == nil || j.latest[last.Node] == nil {
		return nil
	}
	p := j.latest[last.Node]
	if failure.Rule == record.ApplyOrder && len(failure.Nodes) > 0 { // the first broke the order
		p = j.latest[failure.Nodes[0]]
	}
	recent := j.recentSteps(p, 0)
	for _, s := range slices.Backward(p.steps) {
		if s.At <= last.At && slices.ContainsFunc(s.Ran, func(site int) bool { return sendsApply.MatchString(j.code.sites[site].Source) }) {
			recent = s.before()
			break
		}
	}
	odd := p.lastTransition(func(t *transition) bool {
		return t.after.applied < t.before.applied || t.after.commit < t.before.commit || t.after.log.first < t.before.log.first
	})
	if odd != nil {
		return j.wrongWrite(odd, "goes back", "commitIndex and lastApplied only ever rise, and an old snapshot is ignored (figures 2 and 13)", aboutSnapshots, appliedPart, commitPart, basePart).
			say("%s took its commit index, its applied index or its snapshot back", p.name).
			also(func(s *suspects) { s.ranAnywhere(recent, 0.6, aboutApplying) })
	}
	return &wrongStep{
		rule: "applies wrongly", at: recent[len(recent)-1], after: p.now(),
		summary: fmt.Sprintf("the log of %s was sound, and what it sent on applyCh does not follow it", p.name),
		forbids: "a server applies its committed entries in log order, once each (figure 2)",
		guess:   !p.now().log.known,
		blame: func(s *suspects) {
			s.ranAnywhere(recent, 1.2, aboutApplying)
			if cause := j.lastSnapshotAt(p); cause != nil {
				s.ran(cause.steps, 0.9, aboutApplying)
			}
			j.blameCompaction(s, recent[len(recent)-1], 0.55)
			if p.previous != nil {
				j.blameRestoring(s, p, 0.8, newTopic(`appl|commit|snap`))
			}
			j.blameApplier(s, 0.4)
		},
	}
}

func (j *judge) lastSnapshotAt(p *process) *message {
	for _, m := range slices.Backward(j.messages) {
		if m.isSnapshot() && m.receiver == p {
			return m
		}
	}
	return nil
}

// blameApplier adds the code that hands entries to the service, whether it ran or not.
func (j *judge) blameApplier(s *suspects, weight float64) {
	only := s.only
	s.only = func(f *function) bool { return !f.inService() && !startsOrInstalls.MatchString(f.name) }
	s.matching(weight, func(at overlay.Site) bool { return sendsApply.MatchString(at.Source) })
	s.assigning(j.name(appliedPart), 0.7*weight)
	s.only = only
}

// recentSteps returns a process's steps in the last stretch of its time, and at least one.
func (j *judge) recentSteps(p *process, stretch time.Duration) []*step {
	last := p.steps[len(p.steps)-1].At
	from, _ := slices.BinarySearchFunc(p.steps, last-stretch, func(s *step, at time.Duration) int { return cmp.Compare(s.At, at) })
	return p.steps[from:]
}
