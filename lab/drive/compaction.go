package drive

import (
	"slices"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

const (
	// SnapshotEvery is how often the service above Raft takes a snapshot.
	SnapshotEvery = 10
	// MaxTrimmedState is how large Raft's saved state may then be.
	MaxTrimmedState = 2000
)

const (
	// MaxRaftState is the size of Raft state at which a server should take a snapshot.
	MaxRaftState = 1000
	// PastSnapshot is enough writes for the leanest log to outgrow that.
	PastSnapshot = 60
)

// MustBeTrimmed gives the servers a moment to bring their saved state under limit.
func (r *Run) MustBeTrimmed(limit int) { r.MustBeTrimmedAmong(r.Servers, limit) }

// MustBeTrimmedAmong is [Run.MustBeTrimmed] for some servers.
func (r *Run) MustBeTrimmedAmong(servers []*lab.Server, limit int) {
	large := func(s *lab.Server) bool { return len(s.Disk().State) >= limit }
	if !r.Await(Timeout, func() bool { return !slices.ContainsFunc(servers, large) }) {
		s := servers[slices.IndexFunc(servers, large)]
		r.Fail(record.LogCompaction.Broken([]string{s.Name}, "%s has saved %d bytes of Raft state; the limit is %d. Are snapshots taken, and are the entries that they cover dropped?",
			s.Name, len(s.Disk().State), limit))
	}
}
