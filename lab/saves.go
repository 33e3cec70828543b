package lab

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// saveLog is the saves that the record has yet to get. They are not mail: mail
// wakes the scheduler, and a run must not change because it is recorded.
type saveLog struct {
	watched atomic.Bool // a crash may await a save
	count   atomic.Int64
	mu      sync.Mutex
	events  []record.Event
}

// Save is for the server's disk to call in place of each write, with what the
// disk will hold after it. The save is recorded, and the server can be made to
// crash just before or after it. The caller must hold no lock that Node.Disk takes.
func (r Reporter) Save(state, snapshot []byte, write func()) {
	in := r.in
	watched := in.saves.watched.Load()
	newSnapshot := watched && !bytes.Equal(snapshot, in.readDisk().Snapshot)
	if watched {
		in.pass(fault.BeforeSave, "")
	}
	if newSnapshot {
		in.pass(fault.BeforeSnapshot, "")
	}
	write()
	in.saves.count.Add(1)
	if !in.halted.Load() {
		probe.Saving(state, snapshot)
	}
	if r.Recording() && !in.halted.Load() {
		in.saves.mu.Lock()
		in.saves.events = append(in.saves.events, record.Event{
			Kind: record.Save, At: in.server.cluster.Now(), Node: in.server.Name,
			Disk: &record.Disk{StateBytes: len(state), SnapshotBytes: len(snapshot)},
		})
		in.saves.mu.Unlock()
	}
	if watched {
		in.pass(fault.AfterSave, "")
	}
	if newSnapshot {
		in.pass(fault.AfterSnapshot, "")
	}
}

// Saves counts the server's saves since it last started, of those that it reports.
func (s *Server) Saves() int {
	if !s.Up() {
		return 0
	}
	return int(s.running.saves.count.Load())
}

func (c *Cluster) recordSaves() {
	var saves []record.Event
	for _, s := range c.all {
		if in := s.running; in != nil {
			in.saves.mu.Lock()
			saves, in.saves.events = append(saves, in.saves.events...), nil
			in.saves.mu.Unlock()
		}
	}
	slices.SortStableFunc(saves, func(a, b record.Event) int { return cmp.Compare(a.At, b.At) })
	for _, e := range saves {
		c.recorder.add(&e)
	}
}
