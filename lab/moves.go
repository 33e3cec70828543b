package lab

import (
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

type (
	// Move is one thing that happens to a cluster. It prints as a line of script.
	Move = fault.Move
	// Moves plays moves on a cluster.
	Moves = fault.Player
	// Choices is the one source of a run's chances. It can record and replay them.
	Choices = choice.Source
)

// Moves returns what plays moves on this cluster.
func (c *Cluster) Moves() *Moves { return c.moves }

// Partition splits the named servers and clients into groups that cannot
// reach each other, and mends all other cuts. A name in no group reaches all.
func (c *Cluster) Partition(groups ...[]string) { c.moves.Try(fault.Partition{Groups: groups}) }

// Heal mends every cut.
func (c *Cluster) Heal() { c.moves.Try(fault.Mend{}) }

// Crash stops the server in this instant. Nothing that it does later is seen.
func (s *Server) Crash() { s.cluster.moves.Try(fault.Crash{Names: Names(s)}) }

// Restart starts the server from its disk, after crashing it if it is up.
func (s *Server) Restart() { s.cluster.moves.Try(fault.Restart{Names: Names(s)}) }

// SlowApplies makes the service of a bare Raft pause before each read of
// applyCh, until the server next crashes.
func (s *Server) SlowApplies(pause time.Duration) {
	s.cluster.moves.Try(fault.SlowApplies{Server: s.Name, Pause: pause})
}

// Crash silences the client. Its requests in flight travel on.
func (cl *Client) Crash() { cl.cluster.moves.Try(fault.Crash{Names: []string{cl.Name}}) }

// Restart gives the client new [Client.Ends], after crashing it if it is up.
func (cl *Client) Restart() { cl.cluster.moves.Try(fault.Restart{Names: []string{cl.Name}}) }

// target is the cluster as moves see it.
type target struct{ *Cluster }

func (t target) Process(name string) fault.Process {
	if s := t.Server(name); s != nil {
		return s
	}
	return clientTarget{t.clients[name]}
}

func (t target) Server(name string) fault.Server {
	if s := t.byName[name]; s != nil {
		return serverTarget{s}
	}
	return nil
}

func (t target) LeaderName() string {
	if leader := t.Leader(); leader != nil {
		return leader.Name
	}
	return ""
}

func (t target) KindOf(p *labrpc.Packet) record.MessageKind { return t.recorder.annotator.KindOf(p.ID) }

type serverTarget struct{ *Server }

func (s serverTarget) Start()                          { s.boot(record.Restart) }
func (s serverTarget) IsBare() bool                    { return s.running.node.isBare() }
func (s serverTarget) Clock() fault.Clock              { return s.running.node.Clock }
func (s serverTarget) SlowApplies(pause time.Duration) { s.running.applyPause.Store(int64(pause)) }
func (s serverTarget) SkipSnapshot()                   { s.running.skipSnapshot.Store(true) }

func (s serverTarget) Pause(clockToo bool) (resume func()) {
	since, wake := s.cluster.Now(), s.running.owner.Pause()
	return func() {
		if clockToo {
			wake(s.cluster.Now() - since)
		} else {
			wake(0)
		}
	}
}

func (s serverTarget) Overwrite(state, snapshot []byte) { s.disk = Disk{state, snapshot} }

func (s serverTarget) Saved() (state, snapshot []byte) {
	disk := s.Disk()
	return disk.State, disk.Snapshot
}

func (s serverTarget) Crash() {
	s.running.halt()
	s.cluster.Settle()
}

func (s serverTarget) CrashAt(now func(fault.Point) bool) {
	s.running.crashAt(func(at fault.Point, _ string) bool { return now(at) })
}

type clientTarget struct{ *Client }

func (cl clientTarget) Up() bool { return !cl.down }
func (cl clientTarget) Crash()   { cl.crash() }
func (cl clientTarget) Start()   { cl.restart() }
