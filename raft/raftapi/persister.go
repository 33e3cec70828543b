package raftapi

import "sync"

// Persister is a server's disk: all that is left of it after a crash. It holds
// Raft's own state and the service's snapshot. A save is instant and never
// torn. Bytes are copied on the way in and out, so a caller may reuse its
// slices. The zero value is an empty disk, safe for concurrent use.
type Persister struct {
	mu        sync.Mutex
	raftstate []byte
	snapshot  []byte
	intercept func(raftstate, snapshot []byte, write func())
}

// MakePersister returns an empty disk.
func MakePersister() *Persister { return &Persister{} }

// Save replaces both the Raft state and the snapshot, in one atomic step.
// A nil snapshot erases the stored one: to keep it, pass it again.
func (p *Persister) Save(raftstate, snapshot []byte) {
	if p.intercept == nil {
		p.write(raftstate, snapshot)
	} else {
		p.intercept(raftstate, snapshot, func() { p.write(raftstate, snapshot) })
	}
}

// Intercept is how the lab sees saves: each one calls intercept, which calls
// write. It must be set before anyone else has the disk.
func (p *Persister) Intercept(intercept func(raftstate, snapshot []byte, write func())) {
	p.intercept = intercept
}

func (p *Persister) write(raftstate, snapshot []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.raftstate = append(p.raftstate[:0], raftstate...)
	p.snapshot = append(p.snapshot[:0], snapshot...)
}

// ReadRaftState returns the Raft state last saved. It is empty on a new disk.
func (p *Persister) ReadRaftState() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return clone(p.raftstate)
}

// ReadSnapshot returns the snapshot last saved. It is empty if there is none.
func (p *Persister) ReadSnapshot() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return clone(p.snapshot)
}

// RaftStateSize returns the length of the Raft state in bytes.
func (p *Persister) RaftStateSize() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.raftstate)
}

// SnapshotSize returns the length of the snapshot in bytes.
func (p *Persister) SnapshotSize() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.snapshot)
}

// Copy returns the disk as it is at this instant. A crashed server restarts
// from a copy, so that a late save by its old goroutines changes nothing.
func (p *Persister) Copy() *Persister {
	p.mu.Lock()
	defer p.mu.Unlock()
	return &Persister{raftstate: clone(p.raftstate), snapshot: clone(p.snapshot)}
}

// clone never returns nil, as in the course's API.
func clone(data []byte) []byte { return append([]byte{}, data...) }
