package probe

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/lab/stack"
)

type entry struct {
	Term    uint64
	Command any
}

type peer struct {
	next int
	back *server
}

type ring struct{ next *ring }

type server struct {
	mu      sync.Mutex
	term    int
	dead    atomic.Int32
	durable *struct{ log []*entry }
	peers   map[int]*peer
	store   map[string]string
	huge    map[int]int
	ring    *ring
	self    any
	votes   chan int
}

func newServer() *server {
	s := &server{
		durable: &struct{ log []*entry }{}, store: map[string]string{}, huge: map[int]int{}, ring: &ring{}, votes: make(chan int),
	}
	s.peers, s.ring.next, s.self = map[int]*peer{1: {back: s}}, s.ring, s
	for i := range 100_000 {
		s.huge[i] = i
	}
	return s
}

func TestTheWalkEndsOnCyclesHugeMapsAndChannels(t *testing.T) {
	s := newServer()
	s.mu.Lock() // it takes no lock
	defer s.mu.Unlock()
	assert.ElementsMatch(t, []Change{
		{Path: "server.term", Text: "0", Field: "server.term"}, {Path: "server.dead", Text: "0", Field: "server.dead"},
		{Path: "server.durable.log", IsLog: true, Field: ".log"},
		{Path: "len(server.peers)", Text: "1", Field: "server.peers"}, {Path: "server.peers[1].next", Text: "0", Field: "peer.next"},
		{Path: "len(server.store)", Text: "0", Field: "server.store"}, {Path: "len(server.huge)", Text: "100000", Field: "server.huge"},
	}, newState([]any{s}, stack.Code{Root: "github.com/raftlab/raftlab"}).changes(anyField))
}

func TestOnlyWhatHasChangedIsTold(t *testing.T) {
	s := newServer()
	s.durable.log, s.store["k"] = []*entry{{1, 7}, {1, "x"}}, "a"
	watched := newState([]any{s}, stack.Code{Root: "github.com/raftlab/raftlab"})
	watched.changes(anyField)
	assert.Empty(t, watched.changes(anyField))

	s.dead.Store(1)
	assert.Equal(t, []Change{{Path: "server.dead", Text: "1"}}, watched.changes(anyField))

	s.term, s.peers[1].next = 2, 3
	assert.ElementsMatch(t, []Change{{Path: "server.term", Text: "2"}, {Path: "server.peers[1].next", Text: "3"}}, watched.changes("term"))

	s.durable.log[1] = &entry{2, 9}
	assert.Equal(t, []Change{{Path: "server.durable.log", IsLog: true, Keep: 1, Entries: []Entry{{Numbers: [maxNumbers]int{2}, Command: "9"}}}}, watched.changes("log"))

	s.store["k"] = "ab"
	assert.Equal(t, []Change{{Path: "server.store[k]", Text: `"ab"`}}, watched.changes("store"))
	delete(s.store, "k")
	assert.Equal(t, []Change{{Path: "len(server.store)", Text: "0"}, {Path: "server.store[k]", Gone: true}}, watched.changes(anyField))
}
