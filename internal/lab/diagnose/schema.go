package diagnose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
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
	// basePart is what ties a place in the log to an index, once there is a snapshot.
	basePart part = "base"
)

// usualNames are hints. What settles it is how a field's values behave.
var usualNames = map[part]*regexp.Regexp{
	termPart:    regexp.MustCompile(`(?i)^(cur|current)?_?term$`),
	rolePart:    regexp.MustCompile(`(?i)state$|role|status|identity|isleader`),
	votePart:    regexp.MustCompile(`(?i)^vot(e|ed)_?(for|to)?$`),
	logPart:     regexp.MustCompile(`(?i)log|entries`),
	commitPart:  regexp.MustCompile(`(?i)commit`),
	appliedPart: regexp.MustCompile(`(?i)appl`),
	nextPart:    regexp.MustCompile(`(?i)next`),
	matchPart:   regexp.MustCompile(`(?i)match`),
	basePart:    regexp.MustCompile(`(?i)(include|snap|base|first|start).*(index|idx)|offset`),
}

// schema says where a student keeps each part. One that was not found has no path.
type schema struct {
	paths map[part]string
	// leader and follower are values of the role.
	leader, follower string
	// shift turns a place in the log into an index, together with the base. It
	// has one value while the base is not positive, and one from then on.
	shift [2]int
	// baseIsKept says that the base names the first entry after the snapshot, and not a placeholder for its last.
	baseIsKept bool
	// skipsNoOps says that the log has no-ops, which the indexes given to the service may leave out.
	skipsNoOps bool
}

// firstEntry stands for the base of a log whose first entry holds its own index.
const firstEntry = "[0].index"

// tally counts how often a field was as a part would be.
type tally struct{ right, all int }

// inference gathers what the run shows of each field.
type inference struct {
	*replay
	tallies map[part]map[string]*tally
	samples map[part]int
	// roles holds each field's values on servers that lead, and on others.
	roles     map[string]map[string][2]int
	following valueCounts // as a server accepts entries
	appending valueCounts // as it sends them
	logSizes  map[string]int
	shifts    map[string]*[2]map[int]int // by the base's path
	placed    int
}

// maxSamples bounds the work for each part.
const maxSamples = 300

func inferSchema(r *replay) *schema {
	in := &inference{
		replay: r, tallies: map[part]map[string]*tally{}, samples: map[part]int{}, logSizes: map[string]int{},
		roles: map[string]map[string][2]int{}, following: valueCounts{}, appending: valueCounts{}, shifts: map[string]*[2]map[int]int{},
	}
	s := &schema{paths: map[part]string{}}
	in.walk(in.sampleStep, in.sampleEvent)
	for _, p := range []part{termPart, votePart, commitPart, appliedPart, nextPart, matchPart} {
		in.choose(s, p)
	}
	in.chooseRole(s)
	s.paths[logPart] = best(in.logSizes, func(path string, size int) float64 { return float64(size+1) * (1 + 3*hint(logPart, path)) })
	s.skipsNoOps = slices.ContainsFunc(r.messages, func(m *message) bool {
		return m.isAppend() && m.index >= 0 && slices.ContainsFunc(m.entries, func(e probe.Entry) bool { return e.Command == "" && e.Index > 0 })
	})
	in.walk(func(step *step, f *fields) { in.placeSent(s, step, f) }, func(e *record.Event, f *fields) { in.placeCommand(s, e, f) })
	in.chooseBase(s)
	in.walk(func(step *step, f *fields) {
		s.baseIsKept = s.baseIsKept || step.Kind == probe.Saved && s.lacksPlaceholder(f)
	}, func(*record.Event, *fields) {})
	if in.countsFromBase(s) {
		for _, p := range []part{commitPart, appliedPart, nextPart, matchPart} {
			delete(s.paths, p)
		}
	}
	return s
}

// walk shows each step and event of a server, with its fields as they were then.
func (in *inference) walk(onStep func(*step, *fields), onEvent func(*record.Event, *fields)) {
	running := map[string]*fields{}
	for _, m := range in.moments {
		switch s := m.step; {
		case s == nil:
			if f := running[m.event.Node]; f != nil {
				onEvent(m.event, f)
			}
		case s.Kind == probe.Started:
			running[s.Node] = newFields()
			fallthrough
		case s.process.started != nil && s.order > s.process.started.order:
			running[s.Node].apply(s.Changes)
			onStep(s, running[s.Node])
		}
	}
}

// isRafts is true of a field that is not the service's. A service's struct is not called Raft.
func isRafts(path string) bool {
	root, _, _ := strings.Cut(strings.TrimPrefix(path, "len("), ".")
	return strings.Contains(strings.ToLower(root), "raft")
}

// sample counts the fields that hold a number for which fits is true. With a
// peer, it looks at those that are kept for each peer.
func (in *inference) sample(p part, f *fields, peer int, fits func(int) bool) {
	if in.samples[p]++; in.samples[p] > maxSamples && in.samples[p]%16 != 0 {
		return
	}
	if in.tallies[p] == nil {
		in.tallies[p] = map[string]*tally{}
	}
	own := "[" + strconv.Itoa(peer) + "]"
	for path := range f.values {
		n := f.number(path)
		if n == unknown || !isRafts(path) || strings.HasPrefix(path, "len(") || peer == unknown && strings.Contains(path, "[") ||
			peer != unknown && !strings.Contains(path, own) {
			continue
		}
		path = strings.Replace(path, own, eachPeer, 1)
		t := cmp.Or(in.tallies[p][path], new(tally))
		if t.all++; fits != nil && fits(n) {
			t.right++
		}
		in.tallies[p][path] = t
	}
}

func is(want int) func(int) bool { return func(n int) bool { return n == want } }

func (in *inference) sampleEvent(e *record.Event, f *fields) {
	switch e.Kind {
	case record.Role:
		if e.Term > 0 {
			in.sample(termPart, f, unknown, is(e.Term))
		}
		for path, value := range f.values {
			if in.roles[path] == nil {
				in.roles[path] = map[string][2]int{}
			}
			counts := in.roles[path][value]
			counts[boolToInt(e.Leader)]++
			in.roles[path][value] = counts
		}
	case record.Apply:
		in.sample(appliedPart, f, unknown, func(n int) bool { return n >= e.Index && n < e.Index+10 })
	default:
	}
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (in *inference) sampleStep(s *step, f *fields) {
	for _, c := range s.Changes {
		if c.IsLog && isRafts(c.Path) && !strings.Contains(c.Path, "[") {
			in.logSizes[c.Path] += len(c.Entries) * (1 + 3*boolToInt(c.Keep > 0))
		}
	}
	switch m := s.sent; {
	case s.Kind == probe.Started: // so that a name can count where the run shows nothing
		for _, p := range []part{termPart, votePart, commitPart, appliedPart} {
			in.sample(p, f, unknown, nil)
		}
	case m == nil:
	case m.asksForVote():
		in.sample(votePart, f, unknown, is(in.indexOf(m.from)))
	case m.request != nil && m.grantsVote():
		in.sample(votePart, f, unknown, is(in.indexOf(m.to)))
	case m.isAppend():
		if in.samples[nextPart] < maxSamples {
			in.appending.add(f)
		}
		if m.commit > 0 {
			in.sample(commitPart, f, unknown, is(m.commit))
		}
		in.sample(nextPart, f, in.indexOf(m.to), func(n int) bool { return n == m.index+1 || n == m.lastSent()+1 })
		in.sample(matchPart, f, in.indexOf(m.to), is(m.index))
	case m.request.isAppend() && !m.Refuses() && in.samples[rolePart] < maxSamples:
		in.samples[rolePart]++
		in.following.add(f)
	}
}

// valueCounts says how often each field has had each value.
type valueCounts map[string]map[string]int

func (counts valueCounts) add(f *fields) {
	for path, value := range f.values {
		if counts[path] == nil {
			counts[path] = map[string]int{}
		}
		counts[path][value]++
	}
}

func hint(p part, path string) float64 {
	name := lastName(path)
	if p == basePart || p == logPart {
		_, name, _ = strings.Cut(path, ".")
	}
	return float64(boolToInt(usualNames[p].MatchString(name)))
}

// best returns the key with the highest score above 0, and of equals the shortest.
func best[V any](candidates map[string]V, score func(string, V) float64) (winner string) {
	highest := 0.0
	for _, key := range slices.Sorted(maps.Keys(candidates)) {
		if s := score(key, candidates[key]); s > highest || s == highest && s > 0 && len(key) < len(winner) {
			winner, highest = key, s
		}
	}
	return winner
}

// choose trusts a name even if the values are often wrong, as the code has a
// bug. Without the name they must nearly always be right.
func (in *inference) choose(s *schema, p part) {
	s.paths[p] = best(in.tallies[p], func(path string, t *tally) float64 {
		share := float64(t.right) / float64(t.all)
		if slices.Contains(slices.Collect(maps.Values(s.paths)), path) || hint(p, path) == 0 && (share < 0.7 || t.right < 3) {
			return 0
		}
		return share + 0.6*hint(p, path)
	})
}

func (in *inference) chooseRole(s *schema) {
	path := best(in.roles, func(path string, values map[string][2]int) float64 {
		leading, both := 0, 0
		for _, counts := range values {
			leading, both = leading+boolToInt(counts[1] > 0), both+boolToInt(counts[0] > 0 && counts[1] > 0)
		}
		if !isRafts(path) || strings.ContainsAny(path, "[(") || len(values) > 5 || leading > 1 || both > 0 || path == s.paths[termPart] {
			return 0
		}
		return float64(leading*boolToInt(len(values) > 1)) + 2*hint(rolePart, path)
	})
	for value, counts := range in.roles[path] {
		if counts[1] > 0 {
			s.leader = value
		}
	}
	byCount := func(_ string, n int) float64 { return float64(n) }
	s.paths[rolePart], s.follower = path, best(in.following[path], byCount)
	for _, m := range in.moments { // a server starts as a follower
		if s.follower == "" && m.step != nil && m.step.Kind == probe.Started {
			f := newFields()
			f.apply(m.step.Changes)
			s.follower = f.values[path]
		}
	}
	if sending := best(in.appending[path], byCount); s.leader == "" && sending != s.follower { // GetState has never said so
		s.leader = sending
	}
}

func (s *schema) has(p part) bool { return s.paths[p] != "" }

// name returns the student's word for a part.
func (s *schema) name(p part) string { return cmp.Or(lastName(s.paths[p]), string(p)) }

// changes reports whether a change is to a part, or for one that is kept for each peer to that peer's.
func (s *schema) changes(c probe.Change, p part, peer int) bool {
	return s.has(p) && c.Path == ofPeer(s.paths[p], peer)
}
