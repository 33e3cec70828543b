package kv

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc/labgob"
)

// The rsm stage tests a layer that replicates any state machine. The lab brings
// the simplest one that shows what ran, and in which order: a counter.
type (
	// increment is a request. Each Submit gets one of its own.
	increment struct{ ID int }
	// counted is the result of an increment: the value that it left.
	counted struct{ ID, Count int }
)

// counter is the state machine of one server, from a start to the next crash.
type counter struct {
	report lab.Reporter
	submit func(request any) (result any, ok bool)
	kill   func() // nil where the course has no Kill

	mu    sync.Mutex
	count int
	ran   map[counted]bool
}

func (c *counter) DoOp(request any) any {
	asked, ok := request.(increment)
	if !ok {
		panic(fmt.Sprintf("DoOp was handed a %T, which is not what was submitted", request))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count++
	result := counted{asked.ID, c.count}
	c.ran[result] = true
	// With the count as the index, the cluster holds all replicas to one order.
	c.report.Applied(c.count, fmt.Sprintf("request %d", asked.ID))
	return result
}

func (c *counter) Snapshot() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	snapshot := binary.BigEndian.AppendUint64(nil, uint64(c.count))
	c.report.Emit(record.Event{Kind: record.Snapshot, Index: c.count})
	return snapshot
}

func (c *counter) Restore(snapshot []byte) {
	if len(snapshot) != 8 {
		panic(fmt.Sprintf("Restore was handed %d bytes, which no call of Snapshot returned", len(snapshot)))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count = int(binary.BigEndian.Uint64(snapshot))
	c.report.Installed(c.count)
}

// submitted is one call of Submit. It is done once returned is set.
type submitted struct {
	increment
	server  *lab.Server
	machine *counter
	// after is the highest count that any Submit had returned before this one began.
	after    int
	returned bool
	ok       bool
}

// counters is a run on replicated counters.
type counters struct {
	*drive.Run
	all     []*counter
	present map[int]*counter // by server
	submits int
	highest int
}

// counterServer returns what starts a server with a counter of its own, or nil.
func counterServer(impl lab.Implementation) func(lab.Boot) lab.Node {
	if impl.RSM == nil {
		return nil
	}
	return newCounters(&drive.Run{Impl: impl}).start
}

func newCounters(r *drive.Run) *counters {
	labgob.RegisterName("inc", increment{}) // a name as short as the course's, which the size limit assumes
	labgob.Register(counted{})
	return &counters{Run: r, present: map[int]*counter{}}
}

func (c *counters) start(boot lab.Boot) lab.Node {
	machine := &counter{report: boot.Report, ran: map[counted]bool{}}
	node := c.Impl.RSM(boot, machine)
	if node.Kill != nil {
		node.Kill = sync.OnceFunc(node.Kill)
	}
	machine.submit, machine.kill = node.Submit, node.Kill
	c.all, c.present[boot.Me] = append(c.all, machine), machine
	return node
}

// submit calls Submit on s, does not wait, and checks the result when it comes.
func (c *counters) submit(s *lab.Server) *submitted {
	c.submits++
	call := &submitted{increment: increment{c.submits}, server: s, machine: c.present[s.Index], after: c.highest}
	var result any
	var ok bool
	c.Emit(record.Event{Kind: record.Note, Node: s.Name, Text: fmt.Sprintf("is given request %d", call.ID)})
	s.Go(func() { result, ok = call.machine.submit(call.increment) }, func() {
		if call.returned, call.ok = true, ok; ok {
			c.checkResult(call, result)
		}
	})
	return call
}

func (c *counters) checkResult(call *submitted, result any) {
	name := call.server.Name
	got, _ := result.(counted)
	switch {
	case got.ID != call.ID:
		c.Fail(record.SubmitContract.Broken([]string{name}, "on %s, Submit of request %d returns OK with %+v, which is not what DoOp returned for that request",
			name, call.ID, result))
	case got.Count > c.LastApplied():
		c.Fail(record.SubmitContract.Broken([]string{name}, "on %s, Submit of request %d returns the count %d, which no replica has reached", name, call.ID, got.Count))
	case got.Count <= call.after:
		c.Fail(record.Linearizability.Broken([]string{name}, "on %s, request %d leaves the counter at %d, but it was at %d before that request was submitted",
			name, call.ID, got.Count, call.after))
	}
	c.highest = max(c.highest, got.Count)
}

// increment sees one request through in group, or anywhere. It submits another
// if that one is refused, or its server loses office.
func (c *counters) increment(group ...*lab.Server) {
	if len(group) == 0 {
		group = c.Servers
	}
	var call *submitted
	term, notBefore := 0, c.Now()
	c.Must(group, "no Submit returned OK", func() bool {
		if call != nil && call.ok {
			return true
		}
		leader := c.Leader(group...)
		if leader != nil && c.Now() >= notBefore && (call == nil || call.returned || leader.Term() != term) {
			call, term, notBefore = c.submit(leader), leader.Term(), c.Now()+drive.Heartbeat
		}
		return false
	})
}

func (c *counters) mustReturn(calls []*submitted, why string) {
	waiting := func(call *submitted) bool { return !call.returned }
	if !c.Await(drive.Patience, func() bool { return !slices.ContainsFunc(calls, waiting) }) {
		name := calls[0].server.Name
		c.Fail(record.Liveness.Broken([]string{name}, "on %s, Submit has still not returned %v after %s", name, drive.Patience, why))
	}
}

// finish ends all faults, sees every replica catch up, and checks that no request ran twice.
func (c *counters) finish() {
	c.Step("the faults end, and every replica must catch up")
	c.Restore()
	c.increment()
	c.Must(c.Servers, "not every replica ran every request", func() bool {
		return !slices.ContainsFunc(c.Servers, func(s *lab.Server) bool { return s.Applied() < c.highest })
	})
	counts := map[int][]int{}
	for _, machine := range c.all {
		machine.mu.Lock()
		for result := range machine.ran {
			if !slices.Contains(counts[result.ID], result.Count) {
				counts[result.ID] = append(counts[result.ID], result.Count)
			}
		}
		machine.mu.Unlock()
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		if slices.Sort(counts[id]); len(counts[id]) > 1 {
			c.Fail(record.SubmitContract.Broken(nil, "request %d was submitted once, and ran as numbers %v", id, counts[id]))
		}
	}
}
