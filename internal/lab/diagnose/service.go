package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// service is what the step rules of §8 remember.
type service struct {
	hasService bool
	// executions is the changes to the store, by the value that a client wrote.
	executions map[string][]*step
	writes     map[string]int // how many requests have each value
	// snapshots holds the service's fields as they were when each snapshot was first saved.
	snapshots map[uint32]takenSnapshot
	forgotten []*wrongStep
}

type takenSnapshot struct {
	at     *step
	values map[string]string
}

func newService(events []record.Event) service {
	s := service{executions: map[string][]*step{}, writes: map[string]int{}, snapshots: map[uint32]takenSnapshot{}}
	for _, op := range (&record.Record{Events: events}).History() {
		s.writes[op.Input.Value]++
	}
	return s
}

// written matches the end of a stored value. The scenarios write values such as "12;".
var written = regexp.MustCompile(`(\d+;)"$`)

// noteExecution takes a write before the fields have.
func (j *judge) noteExecution(s *step) {
	for _, c := range s.Changes {
		if match := written.FindStringSubmatch(c.Text); match != nil && !isRafts(c.Path) && j.isStore(c.Path) && len(s.Changes) <= 4 &&
			strings.Contains(j.code.sites[s.Last].Source, "=") && !s.cause.isSnapshot() {
			j.executions[match[1]] = append(j.executions[match[1]], s)
			return // the store may be reachable by two paths
		}
	}
}

// storeKey matches the path of a value under one of the scenarios' keys.
var storeKey = regexp.MustCompile(`\[(k\d+|filler|last|\d+-key|\d+-filler)\]`)

func (j *judge) isStore(path string) bool { return storeKey.MatchString(path) }

func (j *judge) noteSnapshot(s *step) {
	if _, known := j.snapshots[s.SnapshotSum]; !known && s.SnapshotSum != 0 {
		values := maps.Clone(s.process.fields.values)
		maps.DeleteFunc(values, func(path, _ string) bool { return isRafts(path) })
		j.snapshots[s.SnapshotSum] = takenSnapshot{s, values}
	}
}

// transient matches the fields that no snapshot needs.
var transient = regexp.MustCompile(`(?i)^len\(|wait|notif|chan|pending|appl|index|term|leader|snap|size|dead|\.me$|max|time|reader|option`)

// compareRestored keeps aside a service that comes back from a snapshot with less than it had.
func (j *judge) compareRestored(p *process) {
	saved, _ := p.previous.lastSave()
	if saved.step == nil {
		return
	}
	taken, known := j.snapshots[saved.SnapshotSum]
	var lost []string
	for _, path := range slices.Sorted(maps.Keys(taken.values)) {
		now, was := p.fields.values[path], taken.values[path]
		if now != was && slices.Contains([]string{"", "0", `""`, "false"}, now) && !slices.Contains([]string{"0", `""`, "false"}, was) && !transient.MatchString(path) {
			lost = append(lost, path)
		}
	}
	if !known || lost == nil || !slices.ContainsFunc(p.boot, func(s *step) bool { return j.ranIn(s, aboutRestoring) }) {
		return
	}
	_, field, _ := strings.Cut(lost[0], ".")
	// The code that should have had the field has those beside it.
	words, holder := `encode\(|decode\(`, lost[0][:strings.LastIndex(lost[0], ".")+1]
	for _, path := range slices.Sorted(maps.Keys(taken.values)) {
		if name, beside := strings.CutPrefix(path, holder); beside {
			name, _, _ = strings.Cut(strings.ReplaceAll(name, "[", "."), ".")
			words += `|\.` + regexp.QuoteMeta(name) + `\b`
		}
	}
	about := newTopic(words)
	j.forgotten = append(j.forgotten, (&wrongStep{
		rule: "left out of the snapshot", at: p.started, forbids: "a snapshot holds the whole state machine, the sessions included (§7, §8)",
		blame: func(s *suspects) {
			s.only = (*function).inService
			s.ranAnywhere(taken.at.before(), 0.7, about)
			s.exclusive(j.snapshotting(), 1.1, about)
			s.ranAnywhere(p.boot, 1, about)
		},
	}).say("%s restarted from a snapshot without %s, which was %s when that was taken", p.name, field, shorten(taken.values[lost[0]], 40)).
		note("Either the snapshot left it out, or the restart did not keep it."))
}

// snapshotting returns the steps in which snapshots were taken and saved.
func (j *judge) snapshotting() (steps []*step) {
	for _, sum := range slices.Sorted(maps.Keys(j.snapshots)) {
		steps = append(steps, j.snapshots[sum].at.before()...)
	}
	return steps
}

var aboutRestoring = newTopic(`decode|restore`)

func (j *judge) ranIn(s *step, about topic) bool {
	return slices.ContainsFunc(s.Ran, func(site int) bool {
		return j.code.functions[site].inService() && about.MatchString(j.code.sites[site].Source)
	})
}

// wrongService explains a failure that clients saw, when Raft took no wrong step.
func (j *judge) wrongService(failure *record.Check, events []record.Event) *wrongStep {
	if op := j.operationAtFault(failure, events); op != nil {
		return cmp.Or(j.acrossGroups(op), j.followRequest(op))
	}
	if failure.Rule == record.Liveness && len(failure.Nodes) > 0 && !j.isMember(failure.Nodes[len(failure.Nodes)-1]) {
		if w := j.stuckClient(failure.Nodes[len(failure.Nodes)-1]); w != nil {
			return w
		}
	}
	if len(j.forgotten) > 0 && failure.Rule != record.Liveness {
		return j.forgotten[0]
	}
	if len(failure.Nodes) == 1 && !j.isMember(failure.Nodes[0]) && failure.Rule == record.SessionContract {
		return j.clerkAtFault(failure.Nodes[0])
	}
	var attempts []*message
	for _, m := range slices.Backward(j.messages) {
		if m.Kind == record.Request && len(m.steps) > 0 && len(attempts) < 3 {
			attempts = append(attempts, m)
		}
	}
	if len(attempts) == 0 {
		return j.lastWork("the service")
	}
	last := attempts[0]
	return &wrongStep{
		rule: "last requests", at: last.steps[0], guess: true,
		summary: "Raft did its part, and this is the service's code that ran for the last requests",
		blame: func(s *suspects) {
			s.only = (*function).inService
			weight := 1.0
			for _, m := range attempts {
				j.blameAttempt(s, m, weight)
				weight *= 0.75
			}
			j.blameSnapshotting(s, 0.6+0.7*float64(boolToInt(j.lastSnapshotAt(last.receiver) != nil)))
		},
	}
}

// clerkAtFault is for a failure that names a client alone.
func (j *judge) clerkAtFault(name string) *wrongStep {
	for _, m := range slices.Backward(j.moments) {
		if last := m.step; last != nil && last.Node == name && len(last.Ran) > 0 {
			return &wrongStep{
				rule: "clerk", at: last, guess: true, summary: "this is the code of " + name + "'s clerk that ran last",
				blame: func(s *suspects) {
					s.rare(last.before(), 1)
					s.ranAnywhere(last.before(), 1, newTopic(`err|outcome`))
				},
			}
		}
	}
	return nil
}

// rarelyWritten is how often a line may have run, over all servers, to count as seldom.
const rarelyWritten = 12

// blameAttempt adds the service's code that ran for an attempt: in the clerk,
// in the handler, and on that server until it answered.
func (j *judge) blameAttempt(s *suspects, m *message, weight float64) {
	if m.receiver == nil {
		return
	}
	until := len(j.moments)
	if m.reply != nil {
		until = m.reply.sender.order
	}
	during := m.receiver.stepsBetween(m.delivered, until)
	during = during[:min(len(during), 400)]
	s.ranAnywhere(during, 0.7*weight, aboutRetries)
	s.rare(during, weight)
	for _, write := range during {
		if write.Kind == probe.Wrote && write.cause != m && s.code.ran[write.Last] <= rarelyWritten {
			s.add(write.Last, 0.8*weight)
		}
	}
	s.ranAnywhere(m.sender.before(), 0.45*weight, aboutRetries)
	if m.reply != nil {
		s.rare(m.reply.steps, 0.6*weight)
	}
}

// blameSnapshotting adds the code with which a running service last took over a snapshot.
func (j *judge) blameSnapshotting(s *suspects, weight float64) {
	for _, m := range slices.Backward(j.messages) {
		if m.isSnapshot() && slices.ContainsFunc(m.steps, func(step *step) bool { return j.ranIn(step, aboutRestoring) }) {
			s.ranAnywhere(m.steps, weight, newTopic(`decode|restore|snapshot|state`))
			return
		}
	}
}

// lastWork is the guess of last resort: what ran at the end, and seldom before.
func (j *judge) lastWork(what string) *wrongStep {
	var steps []*step
	for _, m := range slices.Backward(j.moments) {
		if s := m.step; s != nil && len(s.Ran) > 0 && s.Kind != probe.Started {
			if len(steps) > 0 && steps[0].At-s.At > lingering*25 || len(steps) == 2000 {
				break
			}
			steps = append(steps, s)
		}
	}
	if len(steps) == 0 {
		return nil
	}
	return &wrongStep{
		rule: "last work", at: steps[0], guess: true, summary: fmt.Sprintf("these lines of %s ran just before the failure, and seldom otherwise", what),
		blame: func(s *suspects) {
			if j.hasService {
				s.only = (*function).inService
			}
			s.rare(steps, 1)
			s.ranAnywhere(steps, 0.3, aboutAnything)
		},
	}
}
