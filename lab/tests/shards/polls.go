package shards

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// A group that polls the controller with no pause is held back, in real time, by
// the processor. In virtual time nothing holds it back, and the controller's log
// would grow until the run had used up its time. So such polls travel slowly.
const (
	eagerPolls, eagerWithin = 12, 100 * time.Millisecond
	slowPoll                = 80 * time.Millisecond
)

// watchPolls returns what slows the groups' polls, if they have been eager since.
func (s *shards) watchPolls() (judge func()) {
	var eager string
	sent := map[string][]time.Duration{}
	stop := s.Observe(func(e *record.Event) {
		if drive.IsCall(e) && slices.Contains(s.ServerNames(), e.Peer) && slices.Contains(s.groupServers(), s.Server(e.Node)) {
			times := append(sent[e.Node], e.At)
			if sent[e.Node] = times; len(times) > eagerPolls && e.At-times[len(times)-1-eagerPolls] < eagerWithin {
				eager = e.Node
			}
		}
	})
	return func() {
		if stop(); eager != "" {
			s.Warn(record.RPCBudget.Broken([]string{eager}, "%s called the controller over %d times in %v, where one poll would do; the lab slows those calls", eager, eagerPolls, eagerWithin))
			s.slowPolls = true
			s.setFaults(s.Base)
		}
	}
}

// setFaults is the run's, and keeps eager polls slow.
func (s *shards) setFaults(faults labrpc.Faults) {
	s.SetFaults(faults)
	s.keepPollsSlow(faults)
}

func (s *shards) keepPollsSlow(faults labrpc.Faults) {
	if s.slowPolls {
		faults.Requests.Late, faults.Requests.LateFloor = 1, slowPoll
		s.Play(fault.Chance{From: lab.Names(s.groupServers()...), To: s.ServerNames(), Faults: faults})
	}
}
