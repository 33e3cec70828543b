package lab

import (
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/lab/internal/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// killGrace is how long a killed server's goroutines get to exit by themselves.
const killGrace = time.Second

// life is a server from one start to the next crash.
//
// Its goroutines never touch the cluster. They post mail, which the script's
// goroutine reads when all is quiet.
type life struct {
	server *Server
	owner  sim.Owner
	peers  []*labrpc.ClientEnd
	node   Node
	glance chan struct{} // asks for one GetState

	halted       atomic.Bool
	stirred      atomic.Bool // it may have changed since the last look
	applyPause   atomic.Int64
	snapshotting atomic.Int64 // since when, plus 1, a call of Snapshot is open
	lastDisk     Disk
	lastWords    string

	mu        sync.Mutex
	mail      []func()
	crashWhen func(to string, isReply bool) bool

	// The rest belongs to the script's goroutine.
	looking  bool
	lookedAt time.Duration
	shown    *record.Raft
	starting []*Proposal // calls of Start that have not returned
	standing
	progress
}

func newLife(s *Server) *life {
	return &life{
		server: s, owner: s.cluster.newOwner(s.Name), peers: s.cluster.dialAll(s.Name),
		glance: make(chan struct{}, 1), standing: standing{handling: map[int]int{}},
	}
}

// begin connects a node that has been made. As in the course, applyCh is read
// and requests arrive only after Make has returned.
func (l *life) begin() {
	s := l.server
	s.life = l
	s.sending.Store(l)
	l.stirred.Store(true)

	rpc := labrpc.MakeServer()
	for _, receiver := range l.node.Services {
		rpc.AddService(labrpc.MakeService(receiver))
	}
	s.cluster.Net.AddServer(s.Name, rpc)
	go l.watch(s.cluster.Recording())
	if l.node.NextApply != nil {
		l.startService(s.disk.Snapshot)
	}
}

// halt is the instant of a crash. The network is cut before the disk is
// copied, so no answer can leave that the copy does not back.
func (l *life) halt() {
	if l.halted.Swap(true) {
		return
	}
	c := l.server.cluster
	c.Net.HangUp(l.peers...)
	c.Net.DeleteServer(l.server.Name)
	l.lastDisk = l.node.Disk()
	l.owner.Retire(killGrace)
}

func (l *life) bury() {
	l.server.sending.Store(nil)
	close(l.glance)
	if l.node.Kill != nil {
		go func() {
			l.owner.Adopt()
			l.node.Kill()
		}()
	}
}

func (l *life) packetLeft(to string, isReply bool) {
	l.stirred.Store(true)
	l.mu.Lock()
	crash := l.crashWhen != nil && l.crashWhen(to, isReply)
	if crash {
		l.crashWhen = nil
		l.lastWords = "its request to " + to
		if isReply {
			l.lastWords = "its reply to " + to
		}
	}
	l.mu.Unlock()
	if crash {
		l.halt()
	}
}

// post has the script's goroutine run news, unless this life is over.
func (l *life) post(news func()) {
	if l.halted.Load() {
		return
	}
	l.mu.Lock()
	l.mail = append(l.mail, news)
	l.mu.Unlock()
	l.server.cluster.scheduler.ring()
}

func (l *life) readMail() {
	if l == nil {
		return
	}
	l.mu.Lock()
	mail := l.mail
	l.mail = nil
	l.mu.Unlock()
	for _, news := range mail {
		news()
	}
}

// look asks for the server's state if that may have changed.
func (l *life) look(now time.Duration) bool {
	if l == nil || l.looking || l.halted.Load() || !l.stirred.Swap(false) && now-l.lookedAt < lookEvery {
		return false
	}
	l.looking, l.lookedAt = true, now
	l.glance <- struct{}{}
	return true
}

// watch answers each glance. GetState blocks for as long as the server holds
// its lock, which may be across a sleep, so it needs a goroutine of its own.
func (l *life) watch(recording bool) {
	l.owner.AdoptQuietly()
	for range l.glance {
		term, leads := l.node.GetState()
		var state *record.Raft
		if recording && l.node.Inspect != nil {
			state = new(l.node.Inspect())
		}
		l.post(func() {
			l.looking = false
			l.saw(term, leads)
			if state != nil && !reflect.DeepEqual(state, l.shown) {
				l.shown = state
				l.server.cluster.Emit(record.Event{Kind: record.RaftState, Node: l.server.Name, Raft: state})
			}
		})
	}
}

// Reporter lets a key/value server tell the lab what happens inside it, which
// the lab cannot otherwise see. Using it is optional. Its methods may be
// called from any goroutine, at any time from the server's start.
type Reporter struct{ life *life }

// Applied says that the server has applied an entry; command is "" for a
// no-op. The lab then holds it to the same rules as a bare Raft.
func (r Reporter) Applied(index int, command string) {
	r.tell(func() { r.life.didApply(index, command) })
}

// Installed says that the server's state has been replaced by a snapshot, from
// its own disk or from the leader.
func (r Reporter) Installed(index int) { r.tell(func() { r.life.didInstall(index) }) }

// Emit adds an event about this server to the record, such as a snapshot
// taken, the state of its service, or a log line.
func (r Reporter) Emit(e record.Event) {
	e.Node = r.life.server.Name
	r.tell(func() { r.life.server.cluster.Emit(e) })
}

// Recording is [Cluster.Recording].
func (r Reporter) Recording() bool { return r.life.server.cluster.config.Sink != nil }

func (r Reporter) tell(news func()) {
	r.life.stirred.Store(true)
	r.life.post(news)
}
