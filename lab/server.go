package lab

import (
	"bytes"
	"cmp"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// bootLimit is how long a server may take to start.
const bootLimit = 10 * time.Second

// Server is one place in the cluster, through all its crashes.
type Server struct {
	Name  string // "n1"
	Index int    // its place among the peers

	cluster *Cluster
	group   *Group
	running *incarnation // nil while it is down
	disk    Disk         // as the last crash left it
}

// Group returns the servers that share a log with s, and s itself.
func (s *Server) Group() []*Server { return s.group.Servers }

// Up reports whether the server is running.
func (s *Server) Up() bool { return s.running != nil }

// Term returns the term that the server last gave. It is 0 while it is down.
func (s *Server) Term() int {
	if !s.Up() {
		return 0
	}
	return s.running.term
}

// Leads reports whether the server is up and says that it leads.
func (s *Server) Leads() bool { return s.Up() && s.running.leads }

// Applied returns the last index that the server has applied since it started.
func (s *Server) Applied() int { return s.group.checks.Applied(s.Name) }

// Disk returns what the server has saved.
func (s *Server) Disk() Disk {
	if !s.Up() {
		return s.disk
	}
	return s.running.readDisk()
}

// Go runs work in a goroutine of the server's, which must be up, and does not
// wait. Once work has returned, then runs in the script's goroutine, unless the
// server has crashed in between.
func (s *Server) Go(work, then func()) {
	in := s.running
	s.cluster.spawn(in.owner, work, func() {
		if !in.halted.Load() {
			then()
		}
	})
}

// Touch says that the script has called into s by means of its own, so that
// the next [Cluster.Settle] polls it even if it has sent nothing.
func (c *Cluster) Touch(s *Server) {
	if s.Up() {
		s.running.active.Store(true)
	}
}

func (s *Server) boot(kind record.Kind) {
	c := s.cluster
	c.await(time.Duration(1+c.dice.Int64N(int64(time.Millisecond))), func() bool { return false })
	c.Emit(record.Event{Kind: kind, Node: s.Name})

	in := newIncarnation(s)
	boot := Boot{
		Peers: in.ends.dialAll(s.group.Servers), Me: s.Index, Dial: in.ends.dial, Report: Reporter{in},
		Disk:         Disk{bytes.Clone(s.disk.State), bytes.Clone(s.disk.Snapshot)},
		MaxRaftState: cmp.Or(max(s.group.config.MaxRaftState, 0), -1),
	}
	refused, unrepeatable := false, any(nil)
	c.spawn(in.owner, func() {
		unrepeatable = in.owner.StartProcess()
		in.node = s.group.config.Node(boot)
		probe.Watch(in.node.Services)
	}, func() {
		if unrepeatable != nil {
			c.Warn(record.PackageVariables.Broken([]string{s.Name},
				"the servers share their package variables, because initialising them a second time in one program panics: %v", unrepeatable))
		}
		if refused = in.node.Refusal != nil; refused {
			c.Emit(record.Event{Kind: record.Crash, Node: s.Name, Text: "as it refuses to start (" + in.node.Refusal.Error() + ")"})
			return
		}
		in.begin()
	})
	if !c.await(bootLimit, func() bool { return s.Up() || refused }) {
		c.Fail(record.Deadlock.Broken([]string{s.Name}, "%s did not start within %v: Make must return without waiting for a peer or for applyCh%s",
			s.Name, bootLimit, c.blockedGoroutines(in.owner)))
	}
}

// noticeCrash records the end of an incarnation that has halted.
func (s *Server) noticeCrash() bool {
	in := s.running
	if in == nil || !in.halted.Load() {
		return false
	}
	s.running, s.disk = nil, in.lastDisk
	s.cluster.Emit(record.Event{Kind: record.Crash, Node: s.Name, Text: in.crashedAt})
	in.kill()
	return true
}

func (c *Cluster) runHandler(server string, handler func()) {
	owner, delivered := c.byName[server].running.owner, c.recorder.current.Message.ID
	go func() {
		owner.Adopt()
		probe.Handling(delivered)
		handler()
	}()
}

// packetLeaving runs in the sender's goroutine.
func (c *Cluster) packetLeaving(link labrpc.Link, isReply bool) {
	sender, ok := c.senders.Load(link.From)
	if !ok {
		return
	}
	in, at := sender.(*incarnation), fault.CallLeaves
	if isReply {
		at = fault.AnswerLeaves
	}
	in.active.Store(true)
	in.pass(at, link.To)
}

// IsPlain reports whether the server is up, and has no Raft.
func (s *Server) IsPlain() bool { return s.Up() && !s.running.node.hasRaft() }
