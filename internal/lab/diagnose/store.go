package diagnose

import (
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// store follows the clients' values into the servers' fields. A store is whatever
// holds a client's value under that client's key.
type store struct {
	requests []*request
	byKey    map[string][]*request
	// written is the changes under each key, on all servers.
	written map[string][]*storeChange
}

// request is an operation of a client's, with all that became of it.
type request struct {
	linearizability.Operation
	call, answer *record.Event // answer is nil if none came
	runs         []*storeChange
	attempts     []*message
	slots        []slot
}

// storeChange is a new value of a key on one server.
type storeChange struct {
	*step
	path, value string
	// ran is the request that it carries out. It is nil for a value that is copied in, from a snapshot or another group.
	ran *request
}

func newStore(events []record.Event) *store {
	s := &store{byKey: map[string][]*request{}, written: map[string][]*storeChange{}}
	for _, op := range (&record.Record{Events: events}).History() {
		r := &request{Operation: op, call: &events[op.Call-1]}
		if op.Return > 0 {
			r.answer = &events[op.Return-1]
		}
		s.requests, s.byKey[op.Input.Key] = append(s.requests, r), append(s.byKey[op.Input.Key], r)
	}
	return s
}

func (r *request) String() string { return r.Client + "'s " + r.Input.String() }

// isOpenAfter reports whether the request had been made by an event, and not yet answered.
func (r *request) isOpenAfter(seq int) bool {
	return seq >= r.call.Seq && (r.answer == nil || seq < r.answer.Seq)
}

// isUnique reports whether its value tells this request from all others. A search repeats some values.
func (s *store) isUnique(r *request) bool {
	return r.Input.Value != "" && len(keep(s.byKey[r.Input.Key], func(other *request) bool { return other.Input.Value == r.Input.Value })) == 1
}

// keyIn returns the clients' key that a path lies under, if any.
func (s *store) keyIn(path string) (string, bool) {
	for _, bracketed := range strings.Split(path, "[")[1:] {
		if key, _, _ := strings.Cut(bracketed, "]"); s.byKey[key] != nil {
			return key, true
		}
	}
	return "", false
}

// noteStoreChanges takes a step before the fields have.
func (j *judge) noteStoreChanges(s *step) {
	var changes []*storeChange
	for _, c := range s.Changes {
		key, isStored := j.keyIn(c.Path)
		old, _ := strconv.Unquote(s.process.fields.values[c.Path])
		value, err := strconv.Unquote(c.Text)
		if !isStored || j.isRafts(c.Path) || err != nil && (!c.Gone || old == "") {
			continue
		}
		change := &storeChange{step: s, path: c.Path, value: value}
		if s.Kind == probe.Wrote && !s.cause.isSnapshot() {
			change.ran = latest(j.byKey[key], func(r *request) bool { return r.call.Seq <= s.seq && r.turns(old, value) })
		}
		changes, j.written[key] = append(changes, change), append(j.written[key], change)
	}
	for _, change := range changes {
		if len(changes) > 1 && change.value != changes[0].value || change != changes[0] { // many at once, or one by two paths
			change.ran = nil
		}
	}
	if len(changes) > 0 && changes[0].ran != nil && changes[len(changes)-1].value == changes[0].value {
		changes[0].ran.runs = append(changes[0].ran.runs, changes[0])
	}
}

// turns reports whether the request turns one value into another. Of a long value only the end is known.
func (r *request) turns(old, value string) bool {
	if r.Input.Value == "" || r.Input.Kind != linearizability.Append {
		return r.Input.Value != "" && value == r.Input.Value
	}
	end, isLong := strings.CutPrefix(value, "…")
	return value == old+r.Input.Value || isLong && strings.HasSuffix(old+r.Input.Value, end)
}

// before returns the last change to the same key on the same server, or nil.
func (s *store) before(change *storeChange, key string) *storeChange {
	return latest(s.written[key], func(c *storeChange) bool { return c.process == change.process && c.order < change.order })
}

// timesRun counts how often a request has taken effect in a server's store, up to one of those times.
// A server that restarts replays its log, so what counts is the server's own life, and what it was handed.
func (s *store) timesRun(run *storeChange) int {
	r := run.ran
	if r.Input.Kind == linearizability.Append {
		times := strings.Count(";"+run.value, ";"+r.Input.Value)
		if previous := s.before(run, r.Input.Key); previous != nil && previous.ran == r { // the start of the value may be cut off
			return max(times, s.timesRun(previous)+1)
		}
		return max(times, 1)
	}
	return len(keep(r.runs, func(other *storeChange) bool { return other.process == run.process && other.order <= run.order }))
}

// secondRun returns the first time that a request took effect again, or nil.
func (j *judge) secondRun(r *request) *storeChange {
	// Where shards move, a Put's value also arrives when its shard comes back.
	if !j.isUnique(r) || r.Input.Kind != linearizability.Append && len(j.groups) > 1 {
		return nil
	}
	for _, run := range r.runs {
		if j.timesRun(run) > 1 {
			return run
		}
	}
	return nil
}

func (j *judge) secondRuns() (all []*wrongStep) {
	for _, r := range j.requests {
		if again := j.secondRun(r); again != nil {
			all = append(all, j.ranAgain(j.traced(r), again))
		}
	}
	return all
}
