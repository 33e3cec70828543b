package drive

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// Searching says how a script "with search" is played.
type Searching struct {
	// Lab sets up the clients and any further servers, and calls [Search.Follow].
	Lab func(*Search)
	// Disks says that the servers must survive a restart, so that a suspicious step may be followed up with one.
	Disks bool
	// Saw, if set, is given a hash of the cluster's state after each step.
	Saw func(state uint32)
}

// PlaySearch plays a script "with search". Timers run, no time passes between two
// steps, and a step that cannot happen is left out. Each suspicious step is
// followed up, and at the end the faults end and all must get work done.
func PlaySearch(r *Run, steps *script.Script, how Searching) {
	how.Lab(&Search{Driver: newSteering(r, steps, Reach{}).Driver, Searching: how})
}

// Search is one play of such a script. Its faults are the same in every lab.
// Where there are several groups, Servers is the one that the steps are about.
type Search struct {
	*Driver
	Searching
	work Work
	// AfterChance, if set, is called when the chances of all links have been set, to make exceptions.
	AfterChance func(labrpc.Faults)

	// stops end the interceptions that steps have begun.
	stops []func() int
	// keptDown are the servers that only a step restarts.
	keptDown []*lab.Server
	// disturbed has what ends each step [script.Disturb].
	disturbed map[*lab.Client]func() int
	conditions
	// isOffCourse says that the latest step was a need, and not met.
	isOffCourse bool

	// followUp, if set, answers a suspicious step. An episode gets only a few.
	followUp  func()
	followUps int
	votes     voteWatch
	// sentIn has the term of each request's sender.
	sentIn map[int]int
}

// Work is what a search does differently in each lab. By embedding the [Search], it gets Settled, Suspect and Situation.
type Work interface {
	// Take plays a step that gives work, and passes over any that is for another lab.
	Take(script.SearchStep)
	// Offer begins a little work, and lets no time pass.
	Offer(*rand.Rand)
	// Done counts the work that is done.
	Done() int
	// Suspect returns the follow-up to what has just happened, or nil.
	Suspect() func()
	// Prove has a majority of Servers, which can talk, get something done.
	Prove(group []*lab.Server)
	// Finish has all servers get everything done, on a sound network.
	Finish()
	// Settled waits until Servers have a leader that stays.
	Settled() (leader *lab.Server, followers []*lab.Server)
	// Situation sums up what only this lab can see, such as its configuration. It should have few values.
	Situation() string
}

// Suspect finds nothing suspicious.
func (s *Search) Suspect() func() { return nil }

const maxFollowUps = 2

// Follow plays the script's steps.
func (s *Search) Follow(work Work) {
	s.work, s.sentIn, s.disturbed = work, map[int]int{}, map[*lab.Client]func() int{}
	s.turnTo(s.Servers)
	s.clearWeather()
	defer s.Observe(s.noteTerm)()
	old := fault.Selector{Kind: fault.AnyCall}
	if s.Impl.Versioned { // its clerk may assume that no request arrives twice
		old.From = lab.Names(s.AllServers()...)
	}
	s.Play(fault.Remember{Selector: old})
	defer s.Observe(s.votes.observe(s.Cluster))()
	defer s.Observe(s.ambush.observe(s.Cluster))()

	for lines := s.Script.Lines; len(lines) > 0; {
		length := 1 + slices.IndexFunc(append(slices.Clip(lines[1:]), script.Line{Step: nextEpisode}), isLevel)
		s.playEpisode(lines[:length])
		lines = lines[length:]
	}
	s.level()
}

var nextEpisode = script.SearchStep{Verb: script.Level}

func isLevel(line script.Line) bool { return line.Step == nextEpisode }

// playEpisode begins again if a need is not met. The timers then differ, and the followers may have changed roles.
func (s *Search) playEpisode(lines []script.Line) {
	const tries = 3
	for try := 1; ; try++ {
		unmet := slices.IndexFunc(lines, func(line script.Line) bool { return !s.playLine(line) })
		if unmet < 0 {
			return
		}
		if try == tries {
			s.Warn(record.FaultDidNotFire.Warning("in %d tries, a script of the search could not reach %q with your code", tries, lines[unmet].Step))
			return
		}
		s.Note("%q is not met, so the episode begins again", lines[unmet].Step)
	}
}

func (s *Search) playLine(line script.Line) (isOnCourse bool) {
	s.isOffCourse = false
	if !script.IsAction(line.Step) {
		s.begin(line)
		return true
	}
	s.Move(func(*rand.Rand) {
		s.begin(line)
		s.take(line.Step)
		s.load.renew()
		s.Settle()
		s.react()
		if s.Saw != nil {
			s.Saw(s.abstractState(line.Step))
		}
	})
	return !s.isOffCourse
}

// react restarts whoever a step has just crashed, and follows up what is suspicious.
func (s *Search) react() {
	s.spring()
	for _, crashed := range s.crashed() {
		crashed.Restart()
	}
	if s.suspects() {
		s.followUp()
		s.followUp = nil
		s.followUps++
	}
}

func (s *Search) crashed() []*lab.Server { return Without(s.Except(s.Running()...), s.keptDown...) }

func (s *Search) suspects() bool {
	if s.followUp == nil && s.followUps < maxFollowUps {
		if s.followUp = s.work.Suspect(); s.followUp == nil {
			s.followUp = s.unsavedVote()
		}
	}
	return s.followUp != nil
}

// Wait is Await for a step of a search. Meanwhile the load goes on, and an ambush
// may spring. It ends early if there is a crash or a suspicious step to react to.
func (s *Search) Wait(limit time.Duration, done func() bool) bool {
	isDown := func(x *lab.Server) bool { return !x.Up() && !slices.Contains(s.keptDown, x) }
	isOver := func() bool { return s.suspects() || slices.ContainsFunc(s.Servers, isDown) || done() }
	for deadline := s.Now() + limit; ; {
		stretch := min(deadline-s.Now(), s.offerWork())
		s.Await(stretch, func() bool { return s.ambush.isDue() || s.hasNewLeaderToLoad() || isOver() })
		left := deadline - s.Now()
		s.spring()
		if deadline = s.Now() + left; isOver() || left <= 0 {
			return isOver()
		}
	}
}

func (s *Search) level() {
	s.Step("the faults end")
	s.restore()
	s.work.Finish()
	s.recast()
}

func (s *Search) restore() {
	s.calm()
	s.Moves().Restore(lab.Names(s.AllServers()...))
}

// recast makes the leader a.
func (s *Search) recast() {
	if !s.Servers[0].IsPlain() {
		leader, followers := s.work.Settled()
		s.cast = append([]*lab.Server{leader}, followers...)
	}
	s.followUp, s.followUps = nil, 0
}

// turnTo has the steps be about a group. A server that is alone takes all three roles.
func (s *Search) turnTo(group []*lab.Server) {
	leader := cmp.Or(s.Leader(group...), group[0])
	s.Servers, s.cast = group, append([]*lab.Server{leader}, Without(group, leader)...)
	for len(s.cast) < 3 {
		s.cast = append(s.cast, leader)
	}
}

// groups returns the cluster's, in the order in which they were started.
func (s *Search) groups() (groups [][]*lab.Server) {
	for _, x := range s.AllServers() {
		if x.Index == 0 {
			groups = append(groups, x.Group())
		}
	}
	return groups
}

// survive shows any loss: whoever is elected in this majority must have all that was committed.
func (s *Search) survive(group []*lab.Server) {
	if len(group) < s.Majority() {
		return
	}
	s.Step("%s must make progress without %s", listed(group), listed(s.Except(group...)))
	s.Only(group...)
	s.calm()
	s.work.Prove(group)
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
func (s *Search) calm() {
	s.stopIntercepts()
	s.keptDown = nil
	s.endConditions()
	s.Moves().Revive(lab.Names(s.AllServers()...))
}

func (s *Search) stopIntercepts() {
	for _, stop := range s.stops {
		stop()
	}
	s.stops = nil
}
