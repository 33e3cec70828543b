package reference

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// Stores are a database for each server, beside Raft's disk. A write replaces
// the whole of (B, D, a) at once, and survives a crash. The zero value is ready.
type Stores struct {
	mu     sync.Mutex
	states map[int][]byte
}

func (s *Stores) write(server int, state []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states == nil {
		s.states = map[int][]byte{}
	}
	s.states[server] = state
}

func (s *Stores) read(server int) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states[server]
}

// transactional writes its state to a store after each entry, and starts from
// there. Raft then hands it entries that it has already, and a says which.
type transactional struct {
	*reportingStore
	written atomic.Pointer[[]byte]
}

// mount has a crash keep the store as it is in that instant, as it does Raft's
// disk. What the server's goroutines write after it is lost.
func (s *Stores) mount(t *transactional, me int, disk func() lab.Disk) func() lab.Disk {
	return func() lab.Disk {
		if state := t.written.Load(); state != nil {
			s.write(me, *state)
		}
		return disk()
	}
}

func (s *Stores) open(replica *reportingStore, boot lab.Boot) *transactional {
	if len(boot.Disk.State) == 0 {
		s.write(boot.Me, nil) // a disk that is wiped takes the store with it
	}
	if state := s.read(boot.Me); state != nil {
		if err := replica.inner.Restore(state); err != nil {
			panic(err) // no move damages a store
		}
		boot.Report.Emit(record.Event{Kind: record.Note, Text: fmt.Sprintf("finds B, D and a=%d in its store", replica.State().Applied)})
		replica.show()
	}
	return &transactional{reportingStore: replica}
}

func (t *transactional) Apply(index int, request kvapi.Request) kvapi.Reply {
	if index <= t.State().Applied {
		if index == t.State().Applied {
			t.report.Emit(record.Event{Kind: record.Note, Text: fmt.Sprintf("has run nothing up to %d again: that is in its store", index)})
		}
		return kvapi.Reply{}
	}
	defer t.publish()
	return t.reporting.Apply(index, request)
}

func (t *transactional) Restore(data []byte) error {
	if offered := machine.New(nil); offered.Restore(data) == nil && offered.State().Applied < t.State().Applied {
		t.report.Installed(offered.State().Applied)
		return nil
	}
	defer t.publish()
	return t.reporting.Restore(data)
}

func (t *transactional) publish() {
	_, state := t.inner.Snapshot()
	t.written.Store(&state)
}
