package diagnose

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

// calibration learns a Reading, part by part, from what the lab saw from outside.
type calibration struct {
	*Reading
	runs []*replay
	// declared numbers the fields as the student's structs have them, which settles every tie.
	declared map[string]int
}

// Calibrate learns to read a solution from runs of [wire.Calibration]. A part that
// the code gets wrong even there is not found, and so is neither judged nor shown.
func Calibrate(runs ...Run) *Reading {
	c := &calibration{declared: map[string]int{}, Reading: &Reading{
		paths: map[part]string{}, shape: logShape{index: -1}, layouts: map[messageType]*layout{},
		roots: map[string]bool{}, folders: map[string]bool{}, usualFields: map[string]bool{},
	}}
	for _, run := range runs {
		c.runs = append(c.runs, newReplay(run))
		c.noteUsual(run)
	}
	c.findTermAndRole()
	c.findLog()
	c.findIndexes()
	if base := c.paths[basePart]; base == c.paths[appliedPart] || base == c.paths[commitPart] { // one field cannot be both
		delete(c.paths, basePart)
	}
	c.findMessages()
	c.findVote()
	return c.Reading
}

func (c *calibration) noteUsual(run Run) {
	c.applies = c.applies || slices.ContainsFunc(run.Events, func(e record.Event) bool { return e.Kind == record.Apply })
	for _, s := range run.Steps {
		for _, site := range s.Ran {
			c.folders[path.Dir(run.Sites[site].File)] = true
		}
		for _, change := range s.Changes {
			if _, known := c.declared[change.Path]; !known {
				c.declared[change.Path], c.roots[rootOf(change.Path)] = len(c.declared), true
			}
			if s.Kind == probe.Wrote {
				c.usualFields[withoutKeys(change.Path)] = true
			}
		}
	}
}

func (c *calibration) byDeclaration(a, b string) int {
	return cmp.Compare(c.declared[ofPeer(a, 1)], c.declared[ofPeer(b, 1)])
}

// sighting is a moment of one of the runs.
type sighting struct {
	moment
	run     int
	replay  *replay
	servers map[string]*fields // those that are up
	fields  *fields            // of the server whose moment it is
}

// walk shows each moment of a server that is up.
func (c *calibration) walk(see func(sighting)) {
	for run, r := range c.runs {
		servers := map[string]*fields{}
		for _, m := range r.moments {
			node := m.node()
			if m.step != nil && m.step.Kind == probe.Started {
				servers[node] = newFields()
			} else if m.event != nil && m.event.Kind == record.Crash {
				delete(servers, node)
			}
			if f := servers[node]; f != nil {
				if m.step != nil {
					f.apply(m.step.Changes)
					f.mayBeCut = r.hasSnapshotBefore(m.order)
				}
				see(sighting{m, run, r, servers, f})
			}
		}
	}
}

func (s sighting) is(kind record.Kind) bool { return s.event != nil && s.event.Kind == kind }

func (s sighting) isAtRest() bool { return s.is(record.Note) && s.event.Text == wire.AtRest }

// sent returns the message that leaves, or nil.
func (s sighting) sent() *message {
	if s.step == nil {
		return nil
	}
	return s.step.sent
}

// holding returns the fields that hold a number. With a peer, it looks at those that are kept for each peer.
func (f *fields) holding(want, peer int) (paths []string) {
	text, own := strconv.Itoa(want), "["+strconv.Itoa(peer)+"]"
	for path, value := range f.values {
		switch {
		case value != text || strings.HasPrefix(path, "len("):
		case peer == unknown && !strings.Contains(path, "["):
			paths = append(paths, path)
		case strings.Contains(path, own):
			paths = append(paths, strings.Replace(path, own, eachPeer, 1))
		}
	}
	return paths
}

// findTermAndRole goes by GetState. The role has one value while a server leads, and never has that otherwise.
func (c *calibration) findTermAndRole() {
	var term tracker[string]
	leading, following, first := map[string]map[string]bool{}, map[string]map[string]bool{}, map[string]string{}
	c.walk(func(s sighting) {
		if s.step != nil && s.step.Kind == probe.Started && len(first) == 0 {
			first = maps.Clone(s.fields.values)
		}
		if !s.is(record.Role) {
			return
		}
		term.sample(s.run, s.event.Term, s.fields.holding(s.event.Term, unknown))
		seen := following
		if s.event.Leader {
			seen = leading
		}
		for path, value := range s.fields.values {
			if seen[path] == nil {
				seen[path] = map[string]bool{}
			}
			seen[path][value] = true
		}
	})
	c.paths[termPart], _ = term.best(c.byDeclaration)
	for _, path := range slices.SortedFunc(maps.Keys(first), c.byDeclaration) {
		values := slices.Collect(maps.Keys(leading[path]))
		isRole := len(values) == 1 && !following[path][values[0]] && len(following[path]) <= 3 && !strings.ContainsAny(path, "[(")
		if isRole && min(2, len(following[path])) > len(following[c.paths[rolePart]]) { // a flag tells less than a role with a candidate
			c.paths[rolePart], c.leader, c.follower = path, values[0], first[path]
		}
	}
}

// findVote looks for the field that names a candidate as it asks, and as a vote is granted to it.
func (c *calibration) findVote() {
	var vote tracker[string]
	granted := false
	c.walk(func(s sighting) {
		var candidate string
		m := s.sent()
		switch term := s.fields.number(c.paths[termPart]); {
		case m.asksForVote() && m.term == term:
			candidate = m.from
		case m != nil && m.request.asksForVote() && m.consent == yes && m.request.term == term && m.request.wrote(func(probe.Change) bool { return true }):
			candidate, granted = m.to, true
		default:
			return
		}
		vote.sample(s.run, s.replay.indexOf(candidate), s.fields.holding(s.replay.indexOf(candidate), unknown))
	})
	if granted { // or else the server's own number would do
		c.paths[votePart], _ = vote.best(c.byDeclaration)
	}
}

// findIndexes samples each server when the cluster is at rest. A leader that has been cut
// off has then not moved its commit index, although its log has grown.
func (c *calibration) findIndexes() {
	for c.origin = range 2 - c.shape.placeholders { // with a placeholder at 0, the entries count from 1
		var committed, next, match tracker[string]
		sums, reached, started := map[string]int{}, map[*fields]int{}, 0
		c.walk(func(s sighting) {
			switch {
			case s.is(record.Start):
				started = s.event.Index
			case s.step != nil && s.step.Kind == probe.Wrote:
				for path := range committed.tallies {
					sums[path] += max(0, s.fields.number(path))
				}
			case s.isAtRest():
				if log := c.readLog(s.fields); !c.shape.likeService && log.known {
					started = log.last()
				}
				for name, f := range s.servers {
					if peer := s.replay.indexOf(name); f != s.fields && slices.Contains(s.event.Members, name) {
						next.sample(s.run, started, s.fields.holding(started+1-c.origin, peer))
						match.sample(s.run, started, s.fields.holding(started-c.origin, peer))
						delete(reached, f)
					} else if f == s.fields || reached[f] > 0 {
						if f == s.fields {
							reached[f] = started
						}
						committed.sample(s.run, reached[f], f.holding(reached[f]-c.origin, unknown))
					}
				}
			}
		})
		// Of the fields that end at the same index, the commit index gets there first, and the applied index last.
		both := committed.verified(c.byDeclaration)
		slices.SortStableFunc(both, func(a, b string) int { return sums[b] - sums[a] })
		c.paths[nextPart], _ = next.best(c.byDeclaration)
		c.paths[matchPart], _ = match.best(c.byDeclaration)
		if c.shape.placeholders == 0 && (!c.has(nextPart) || !c.has(matchPart)) { // each could be the other, counted from elsewhere
			delete(c.paths, nextPart)
			delete(c.paths, matchPart)
		}
		if len(both) > 1 {
			c.paths[appliedPart] = both[len(both)-1]
		}
		if len(both) > 0 {
			c.paths[commitPart] = both[0]
			return
		}
	}
	c.origin = 0
}
