package lab

import (
	"bytes"
	"sync/atomic"
	"time"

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
	life    *life // the present one, or nil while down
	// sending is life, for goroutines other than the script's.
	sending atomic.Pointer[life]
	disk    Disk // as the last crash left it
	// answered is the highest term in which it has answered a peer.
	answered     int
	answeredClue record.Clue
}

// Up reports whether the server is running.
func (s *Server) Up() bool { return s.life != nil }

// Term returns the term that the server last gave. It is 0 while it is down.
func (s *Server) Term() int {
	if !s.Up() {
		return 0
	}
	return s.life.term
}

// Leads reports whether the server is up and says that it leads.
func (s *Server) Leads() bool { return s.Up() && s.life.leads }

// Applied returns the last index that the server has applied since it started.
func (s *Server) Applied() int {
	if !s.Up() {
		return 0
	}
	return s.life.applied
}

// Disk returns what the server has saved.
func (s *Server) Disk() Disk {
	if !s.Up() {
		return s.disk
	}
	return s.life.node.Disk()
}

// Crash stops the server in this instant. Nothing that it does later is seen.
func (s *Server) Crash() {
	if s.Up() {
		s.life.halt()
		s.cluster.Settle()
	}
}

// CrashAsPacketLeaves crashes the server just as it has sent a packet for
// which when is true: the packet travels on, and the disk stays as it was at
// that moment. When runs in the sender's goroutine. Nil calls the crash off.
func (s *Server) CrashAsPacketLeaves(when func(to string, isReply bool) bool) {
	if s.Up() {
		s.life.mu.Lock()
		defer s.life.mu.Unlock()
		s.life.crashWhen = when
	}
}

// Restart starts the server from its disk, after crashing it if it is up.
func (s *Server) Restart() {
	s.Crash()
	s.boot(record.Restart, "restarts")
}

// Go runs work in a goroutine of the server's, which must be up, and does not
// wait. Once work has returned, then runs in the script's goroutine, unless the
// server has crashed in between.
func (s *Server) Go(work, then func()) {
	l := s.life
	s.cluster.spawn(l.owner, work, func() {
		if !l.halted.Load() {
			then()
		}
	})
}

// SlowApplies makes the service of a bare Raft pause before each read of
// applyCh, until the server next crashes.
func (s *Server) SlowApplies(pause time.Duration) {
	if s.Up() {
		s.life.applyPause.Store(int64(pause))
	}
}

func (s *Server) boot(kind record.Kind, verb string) {
	c := s.cluster
	c.Advance(time.Duration(1 + c.dice.Int64N(int64(time.Millisecond))))
	c.mark(record.Event{Kind: kind, Node: s.Name}, s.Name+" "+verb)

	l := newLife(s)
	boot := Boot{
		Peers: l.peers, Me: s.Index, MaxRaftState: -1, Report: Reporter{l},
		Disk: Disk{bytes.Clone(s.disk.State), bytes.Clone(s.disk.Snapshot)},
	}
	if c.config.MaxRaftState > 0 {
		boot.MaxRaftState = c.config.MaxRaftState
	}
	c.spawn(l.owner, func() { l.node = c.config.Node(boot) }, l.begin)
	if !c.Await(bootLimit, s.Up) {
		c.Fail(NoDeadlock.Broken([]string{s.Name}, "%s did not start within %v: Make must return without waiting for a peer or for applyCh%s",
			s.Name, bootLimit, c.blockedGoroutines(l.owner)))
	}
}

// noticeCrash records the end of a life that has halted.
func (s *Server) noticeCrash() bool {
	l := s.life
	if l == nil || !l.halted.Load() {
		return false
	}
	s.life, s.disk = nil, l.lastDisk
	text := s.Name + " crashes"
	if l.lastWords != "" {
		text += " just as " + l.lastWords + " leaves"
	}
	s.cluster.faults.Crashes++
	s.cluster.mark(record.Event{Kind: record.Crash, Node: s.Name}, text)
	l.bury()
	return true
}

// lifeOf returns the present life of the named server, or nil.
func (c *Cluster) lifeOf(name string) *life {
	if s := c.byName[name]; s != nil {
		return s.life
	}
	return nil
}

func (c *Cluster) runHandler(server string, handler func()) {
	owner := c.lifeOf(server).owner
	go func() {
		owner.Adopt()
		handler()
	}()
}

// packetLeaving runs in the sender's goroutine.
func (c *Cluster) packetLeaving(link labrpc.Link, isReply bool) {
	if s := c.byName[link.From]; s != nil {
		if l := s.sending.Load(); l != nil {
			l.packetLeft(link.To, isReply)
		}
	}
}
