package drive

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/script"
)

// Searching says how [Search] plays a script.
type Searching struct {
	// Service says that the servers are a key/value service, and not a bare Raft.
	Service bool
	// Disks says that they must survive a restart, so that a suspicious step may be followed up with one.
	Disks bool
	// Saw, if set, is given a hash of the cluster's state after each step.
	Saw func(state uint32)
}

// Search plays a script "with search". Timers run, no time passes between two
// steps, and a step that cannot happen is left out. Each suspicious step is
// followed up, and at the end the faults end and all must get work done.
func Search(r *Run, steps *script.Script, how Searching) {
	s := &search{Driver: newSteering(r, steps, Reach{Service: how.Service}).Driver, Searching: how}
	if !how.Service {
		s.subject = &logSearch{search: s}
		s.follow()
		return
	}
	OnStore(func(store *Store) {
		s.subject = &storeSearch{search: s, store: store, p: store.NewClerk(), q: store.NewClerk(), filler: store.NewClerk(), faults: map[*Clerk][]func() int{}}
		s.follow()
	})(r)
}

type search struct {
	*Driver
	Searching
	subject subject
	// stops end the interceptions that steps have begun.
	stops []func() int
	// keptDown are the servers that only a step restarts.
	keptDown []*lab.Server
	// followUp, if set, answers a suspicious step. An episode gets only a few.
	followUp  func()
	followUps int
	votes     voteWatch
	// sentIn has the term of each request's sender.
	sentIn map[int]int
}

// subject is what a search does differently for a bare Raft and for a service.
type subject interface {
	// play takes the steps that give work.
	play(script.SearchStep)
	// offer gives work, if none is under way.
	offer()
	// done counts the work that is done.
	done() int
	// suspect returns the follow-up to what has just happened, or nil.
	suspect() func()
	// prove has these servers, which can talk, get something done.
	prove(group []*lab.Server)
	// level has all servers get everything done, on a sound network.
	level()
}

const maxFollowUps = 2

func (s *search) follow() {
	s.sentIn = map[int]int{}
	defer s.Observe(s.noteTerm)()
	old := fault.Selector{Kind: fault.AnyCall}
	if s.Impl.Versioned { // its clerk may assume that no request arrives twice
		old.From = s.ServerNames()
	}
	s.Play(fault.Remember{Selector: old})
	defer s.Observe(s.votes.observe(s.Cluster))()

	for _, line := range s.Script.Lines {
		if !script.IsAction(line.Step) {
			s.begin(line)
			continue
		}
		s.Move(func(*rand.Rand) {
			s.begin(line)
			s.take(line.Step)
			s.Settle()
			s.react()
			if s.Saw != nil {
				s.Saw(s.abstractState(line.Step))
			}
		})
	}
	s.level()
}

// react restarts whoever a step has just crashed, and follows up what is suspicious.
func (s *search) react() {
	for _, crashed := range s.crashed() {
		crashed.Restart()
	}
	if s.suspects() {
		s.followUp()
		s.followUp = nil
		s.followUps++
	}
}

func (s *search) crashed() []*lab.Server { return Without(s.Except(s.Running()...), s.keptDown...) }

func (s *search) suspects() bool {
	if s.followUp == nil && s.followUps < maxFollowUps {
		if s.followUp = s.subject.suspect(); s.followUp == nil {
			s.followUp = s.unsavedVote()
		}
	}
	return s.followUp != nil
}

// await ends early if there is something to react to.
func (s *search) await(limit time.Duration, done func() bool) bool {
	down := func(x *lab.Server) bool { return !x.Up() && !slices.Contains(s.keptDown, x) }
	return s.Await(limit, func() bool { return s.suspects() || slices.ContainsFunc(s.Servers, down) || done() })
}

func (s *search) level() {
	s.Step("the faults end")
	s.calm()
	s.Restore()
	s.subject.level()
	s.recast()
}

// recast makes the leader a.
func (s *search) recast() {
	leader, followers := s.Settled()
	s.cast, s.followUp, s.followUps = append([]*lab.Server{leader}, followers...), nil, 0
}

// survive shows any loss: whoever is elected in this majority must have all that was committed.
func (s *search) survive(group []*lab.Server) {
	s.Step("%s must get on without %s", listed(group), listed(s.Except(group...)))
	s.Only(group...)
	s.calm()
	s.subject.prove(group)
}

func listed(servers []*lab.Server) string {
	names := lab.Names(servers...)
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// calm ends every fault but the cuts. What is held stays held.
func (s *search) calm() {
	s.stopIntercepts()
	s.keptDown = nil
	s.Moves().Revive(s.ServerNames())
}

func (s *search) stopIntercepts() {
	for _, stop := range s.stops {
		stop()
	}
	s.stops = nil
}

// abstractState sums up the cluster, so that a hunt can tell a new situation
// from one that it has seen. It has the order of the numbers, and not the numbers.
func (s *search) abstractState(after script.Step) uint32 {
	state := []byte(script.KindOf(after))
	saved := map[*lab.Server]int{}
	for _, x := range s.cast {
		saved[x] = len(x.Disk().State)
	}
	for _, x := range s.cast {
		state = strconv.AppendBool(strconv.AppendBool(state, x.Leads()), x.Up() && !s.Moves().Frozen(x.Name))
		for _, measure := range []func(*lab.Server) int{(*lab.Server).Term, (*lab.Server).Applied, func(y *lab.Server) int { return saved[y] }} {
			state = append(state, byte(len(slices.DeleteFunc(slices.Clone(s.cast), func(y *lab.Server) bool { return measure(y) >= measure(x) }))))
		}
	}
	return crc32.ChecksumIEEE(strconv.AppendBool(state, len(s.HeldPackets()) > 0))
}
