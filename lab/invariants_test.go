package lab_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
)

// Puppet stands in for a Raft, and says and applies whatever its test tells it to.
type Puppet struct {
	peers   []*labrpc.ClientEnd
	applyCh chan lab.Apply

	mu        sync.Mutex
	term      int
	leads     bool
	nextIndex int
	started   any
	disk      lab.Disk
}

// Ping saves after it has answered.
func (p *Puppet) Ping(_ int, _ *int) {
	time.AfterFunc(time.Nanosecond, func() { p.locked(func() { p.disk.State = []byte("late") }) })
}

func (p *Puppet) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// stage is a cluster of puppets.
type stage struct {
	*lab.Cluster
	puppets [3]*Puppet
}

func (s *stage) boot(boot lab.Boot) lab.Node {
	p := &Puppet{peers: boot.Peers, applyCh: make(chan lab.Apply, 100), disk: boot.Disk}
	s.puppets[boot.Me] = p
	return lab.Node{
		Services: []any{p},
		GetState: func() (term int, leads bool) { p.locked(func() { term, leads = p.term, p.leads }); return },
		Disk:     func() (disk lab.Disk) { p.locked(func() { disk = p.disk }); return },
		Start: func(command any) (index, term int, leads bool) {
			p.locked(func() { p.started, index, term, leads = command, p.nextIndex, p.term, p.leads })
			return
		},
		NextApply: func() (lab.Apply, bool) { next, open := <-p.applyCh; return next, open },
		Snapshot:  func(_ int, data []byte) { p.locked(func() { p.disk.Snapshot = data }) },
		Kill:      func() { close(p.applyCh) },
	}
}

func (s *stage) become(i, term int, leads bool) {
	s.puppets[i].locked(func() { s.puppets[i].term, s.puppets[i].leads = term, leads })
	s.Advance(time.Second)
}

// start has server i take a new command at index, and returns that command.
func (s *stage) start(i, index int) (command any) {
	p := s.puppets[i]
	p.locked(func() { p.nextIndex = index })
	s.Servers[i].Propose()
	s.Settle()
	p.locked(func() { command = p.started })
	return command
}

func (s *stage) apply(i, index int, command any) {
	s.puppets[i].applyCh <- lab.Apply{CommandValid: true, CommandIndex: index, Command: command}
	s.Settle()
}

func (s *stage) install(i, index int, data []byte) {
	s.puppets[i].applyCh <- lab.Apply{SnapshotValid: true, SnapshotIndex: index, Snapshot: data}
	s.Settle()
}

// ping has n1 call a server.
func (s *stage) ping(to int) (answered bool) {
	go func() { answered = s.puppets[0].peers[to].Call("Puppet.Ping", 1, new(int)) }()
	s.Advance(time.Second)
	return answered
}

// play starts with n1 leading term 1, and two commands applied there, at 1 and 2.
func play(config lab.Config, script func(s *stage, first, second any)) lab.Result {
	s := new(stage)
	config.Servers, config.Node = len(s.puppets), s.boot
	return lab.Run(config, func(c *lab.Cluster) {
		s.Cluster = c
		s.become(0, 1, true)
		first, second := s.start(0, 1), s.start(0, 2)
		s.apply(0, 1, first)
		s.apply(0, 2, second)
		script(s, first, second)
	})
}

func TestABrokenStandInTripsEachInvariant(t *testing.T) {
	for want, script := range map[string]func(s *stage, first, second any){
		"Election Safety (§5.2): n1 and n2 both lead term 1": func(s *stage, _, _ any) {
			s.become(0, 2, false) // the two need not lead at the same time
			s.become(1, 1, true)
		},
		"Terms Never Fall (§5.1): the term of n2 falls from 3 to 2": func(s *stage, _, _ any) {
			s.become(1, 3, false)
			s.become(1, 2, false)
		},
		"Terms Never Fall (§5.1): n2 answered a peer in term 3 or later, and restarts in term 0": func(s *stage, _, _ any) {
			s.become(1, 3, false)
			s.ping(1)
			s.Servers[1].Restart()
		},
		"State Machine Safety (§5.4.3): at index 1 n1 applied 1001, and n2 applies 1002": func(s *stage, _, second any) {
			s.apply(1, 1, second)
		},
		"State Machine Safety (§5.4.3): at index 1 n1 applied 1001, and n2 applies no command": func(s *stage, first, _ any) {
			s.apply(1, 1, first)
			s.Servers[1].Restart()
			s.apply(1, 1, nil)
		},
		"State Machine Safety (§5.4.3): Start on n1 gave index 4 for 1003, but it is applied at index 3": func(s *stage, _, _ any) {
			s.apply(0, 3, s.start(0, 4))
		},
		"State Machine Safety (§5.4.3): 1002 was started once, and is applied at both index 2 and index 3": func(s *stage, _, second any) {
			s.apply(0, 3, second)
		},
		"Apply Order (§5.3): n2 skips index 1, where n1 applies 1001": func(s *stage, _, second any) { s.apply(1, 2, second) },
		"Apply Order (§5.3): n1 applies index 2 after index 2":        func(s *stage, _, second any) { s.apply(0, 2, second) },
		"Apply Order (§5.3): n1 had applied index 3, and a snapshot takes its service back to 2": func(s *stage, _, _ any) {
			s.apply(0, 3, nil)
			s.install(0, 2, s.Servers[0].Disk().Snapshot)
		},
		"Leader Completeness (§5.4): 1002 was committed at index 2, and n2, which leads term 2, gives that index to 1003": func(s *stage, _, _ any) {
			s.become(1, 2, true)
			s.start(1, 2)
		},
		"Snapshot Integrity (§7): n2 hands its service the snapshot taken at index 2, labelled as index 3": func(s *stage, _, _ any) {
			s.install(1, 3, s.Servers[0].Disk().Snapshot)
		},
		"Snapshot Integrity (§7): n2 hands its service 0 bytes as the snapshot at index 2, but no service took that snapshot": func(s *stage, _, _ any) {
			s.install(1, 2, nil)
		},
	} {
		result := play(lab.Config{SnapshotEvery: 2}, script)
		require.Equal(t, record.Fail, result.Status, want)
		assert.Equal(t, want, result.Cause.Summary())
		assert.NotEmpty(t, result.Cause.Evidence, want)
	}
}

func TestWhatThePaperAllowsPasses(t *testing.T) {
	for name, script := range map[string]func(s *stage, first, second any){
		"a no-op is skipped, nil, or of the implementation's own": func(s *stage, first, second any) {
			next := s.start(0, 4)
			s.apply(0, 4, next)
			for i, noOp := range map[int]any{1: nil, 2: []string{"not comparable"}} {
				s.apply(i, 1, first)
				s.apply(i, 2, second)
				s.apply(i, 3, noOp)
				s.apply(i, 4, next)
			}
		},
		"a term that was never answered in is forgotten": func(s *stage, _, _ any) {
			s.become(1, 3, false)
			s.Servers[1].Restart()
		},
		"a deposed leader offers an index that a later term has committed": func(s *stage, first, second any) {
			s.become(1, 2, true)
			s.apply(1, 1, first)
			s.apply(1, 2, second)
			s.apply(1, 3, s.start(1, 3))
			s.start(0, 3)
		},
		"a restart goes on from the saved snapshot": func(s *stage, _, _ any) {
			s.Servers[0].Restart()
			s.apply(0, 3, nil)
		},
	} {
		result := play(lab.Config{SnapshotEvery: 2}, script)
		assert.Equal(t, record.Pass, result.Status, "%s: %v", name, result.Cause)
	}
}

func TestWhatAContractToleratesIsAWarning(t *testing.T) {
	result := play(lab.Config{Contract: lab.Contract{Reapply: true}}, func(s *stage, first, _ any) { s.apply(0, 1, first) })
	assert.Equal(t, record.Pass, result.Status)
	require.Len(t, result.Warnings, 1)
	assert.Equal(t, record.ApplyOrder, result.Warnings[0].Rule)
}

func TestACrashAsAReplyLeavesKeepsTheReplyAndLosesWhatFollows(t *testing.T) {
	play(lab.Config{}, func(s *stage, _, _ any) {
		s.Moves().Try(fault.CrashAt{Server: s.Servers[1].Name, Point: fault.AnswerLeaves})
		assert.True(t, s.ping(1))
		assert.False(t, s.Servers[1].Up())
		assert.Empty(t, s.Servers[1].Disk().State)

		assert.True(t, s.ping(2))
		assert.Equal(t, "late", string(s.Servers[2].Disk().State))
	})
}

func TestAStaleReadInOneVirtualInstantIsRejected(t *testing.T) {
	result := play(lab.Config{}, func(s *stage, _, _ any) {
		ok := linearizability.Output{Outcome: linearizability.OK}
		s.NewClient("alice").Call(linearizability.Input{Kind: linearizability.Put, Key: "k", Value: "v"}).Return(ok, "")
		s.NewClient("bob").Call(linearizability.Input{Kind: linearizability.Get, Key: "k"}).Return(ok, "")
		s.Fail(s.CheckHistory())
	})
	assert.Equal(t, record.Fail, result.Status)
	assert.Equal(t, []string{"alice", "bob"}, result.Cause.Nodes)
}

func TestAStormEndsTheRun(t *testing.T) {
	result := play(lab.Config{}, func(s *stage, _, _ any) {
		for range 20 {
			go func() {
				for s.puppets[0].peers[1].Call("Puppet.Ping", 1, new(int)) {
					continue
				}
			}()
		}
		s.Advance(time.Hour)
	})
	assert.Equal(t, record.RPCStorm, result.Cause.Rule)
}

func TestAStallSaysWhatWasSeenInstead(t *testing.T) {
	for want, script := range map[string]func(*stage){
		"no candidate":               func(s *stage) { s.become(0, 1, false) },
		"endless elections":          func(s *stage) { s.become(0, 9, false) },
		"not every server has taken": func(*stage) {},
		"but no server applies them": func(s *stage) {
			s.become(1, 1, false)
			s.become(2, 1, false)
			s.start(0, 3)
		},
	} {
		result := play(lab.Config{}, func(s *stage, _, _ any) {
			watch := s.Watch(s.Servers...)
			script(s)
			s.Fail(watch.Stalled("nothing happened"))
		})
		assert.Contains(t, result.Cause.String(), want)
	}
}
