package lab

import (
	"github.com/raftlab/raftlab/lab/record"
)

// Reporter lets a server tell the lab what happens inside it, which the lab
// cannot otherwise see. Using it is optional. Its methods may be called from
// any goroutine, at any time from the server's start.
type Reporter struct{ in *incarnation }

// Applied says that the server has applied an entry; command is "" for a
// no-op. The lab then holds it to the same rules as a bare Raft.
func (r Reporter) Applied(index int, command string) {
	r.Emit(record.Event{Kind: record.Apply, Index: index, Text: command})
}

// Installed says that the server's state has been replaced by a snapshot, from
// its own disk or from the leader.
func (r Reporter) Installed(index int) { r.Emit(record.Event{Kind: record.Installed, Index: index}) }

// Emit adds an event about this server to the record, such as a snapshot
// taken, the state of its service, or a log line. Snapshot Integrity is judged
// where Snapshot and Installed events have a [record.SnapshotOf].
func (r Reporter) Emit(e record.Event) { r.in.tell(func() { r.in.emit(e) }) }

// PeerName returns the name of the server at that place in this one's group.
func (r Reporter) PeerName(peer int) string { return r.in.server.group.Servers[peer].Name }

// Recording is [Cluster.Recording].
func (r Reporter) Recording() bool { return r.in.server.cluster.config.Sink != nil }

// tell posts news of a change inside the server.
func (in *incarnation) tell(news func()) {
	in.active.Store(true)
	in.post(news)
}

// emit records an event of this incarnation's. It is for the script's goroutine.
func (in *incarnation) emit(e record.Event) {
	if e.Node = in.server.Name; e.Kind == record.Apply {
		e.Term = in.termAfter
	}
	in.server.cluster.Emit(e)
}
