package lab

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/labrpc"
)

// killGrace is how long a killed server's goroutines get to exit by themselves.
const killGrace = time.Second

// incarnation is a server from one start to the next crash.
//
// Its goroutines never touch the cluster. They post mail, which the script's
// goroutine reads when all is quiet.
type incarnation struct {
	server *Server
	owner  sim.Owner
	ends   *connections
	node   Node

	halted       atomic.Bool
	active       atomic.Bool // it may have changed since it was last polled
	hasMail      atomic.Bool
	applyPause   atomic.Int64
	skipSnapshot atomic.Bool
	snapshotting atomic.Int64 // since when, plus 1, a call of Snapshot is open
	lastDisk     Disk
	crashedAt    string // "just before it saves"

	mu       sync.Mutex
	crashNow func(at fault.Point, to string) bool
	mailbox
	saves saveLog

	// The rest belongs to the script's goroutine.
	poller
	starting []*Proposal // calls of Start that have not returned
}

func newIncarnation(s *Server) *incarnation {
	return &incarnation{
		server: s, owner: s.cluster.newOwner(s.Name), ends: &connections{net: s.cluster.Net, from: s.Name},
		poller: poller{ask: make(chan struct{}, 1)},
	}
}

// begin connects a node that has been made. As in the course, applyCh is read
// and requests arrive only after Make has returned.
func (in *incarnation) begin() {
	s := in.server
	s.running = in
	s.cluster.senders.Store(s.Name, in)
	in.active.Store(true)

	rpc := labrpc.MakeServer()
	for _, receiver := range in.node.Services {
		rpc.AddService(labrpc.MakeService(receiver))
	}
	s.cluster.Net.AddServer(s.Name, rpc)
	if in.node.hasRaft() {
		go in.answerPolls()
	}
	if in.node.isBare() {
		in.startService(s.disk.Snapshot)
	}
}

func (in *incarnation) readDisk() Disk {
	if !in.node.hasDisk() {
		return Disk{}
	}
	return in.node.Disk()
}

// halt is the instant of a crash. The network is cut before the disk is
// copied, so no answer can leave that the copy does not back.
func (in *incarnation) halt() {
	if in.halted.Swap(true) {
		return
	}
	in.ends.hangUp()
	in.server.cluster.Net.DeleteServer(in.server.Name)
	in.lastDisk = in.readDisk()
	in.owner.Retire(killGrace)
}

// kill tells the goroutines of a halted incarnation to exit.
func (in *incarnation) kill() {
	in.server.cluster.senders.Delete(in.server.Name)
	close(in.ask)
	if in.node.Kill != nil {
		go func() {
			in.owner.Adopt()
			in.node.Kill()
		}()
	}
}

func (in *incarnation) crashAt(now func(at fault.Point, to string) bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.crashNow = now
	in.saves.watched.Store(true)
}

// pass runs in the server's own goroutine as that comes to a point, and halts
// the server if a crash awaits it there.
func (in *incarnation) pass(at fault.Point, to string) {
	in.mu.Lock()
	crash := in.crashNow != nil && in.crashNow(at, to)
	if crash {
		in.crashNow = nil
		in.crashedAt = map[fault.Point]string{
			fault.CallLeaves:     "just as its request to " + to + " leaves",
			fault.AnswerLeaves:   "just as its reply to " + to + " leaves",
			fault.BeforeSave:     "just before it saves",
			fault.AfterSave:      "just after it has saved",
			fault.BeforeSnapshot: "just before it saves a new snapshot",
			fault.AfterSnapshot:  "just after it has saved a new snapshot",
		}[at]
	}
	in.mu.Unlock()
	if crash {
		in.halt()
	}
}
