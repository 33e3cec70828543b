package scenario

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/internal/plan"
)

// search is a run that plays a plan: its own, or one that a hunt gives it.
type search struct {
	*run
	subject subject
	// cast is a, b and c, and then the companions of a and c, if there are five.
	cast []*server
	// stops end the interceptions that steps have begun.
	stops []func() int
	// keptDown are the servers that only a step restarts.
	keptDown []*server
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
	play(plan.Step)
	// offer gives work, if none is under way.
	offer()
	// done counts the work that is done.
	done() int
	// suspect returns the follow-up to what has just happened, or nil.
	suspect() func()
	// prove has these servers, which can talk, get something done.
	prove(group []*server)
	// level has all servers get everything done, on a sound network.
	level()
}

const maxFollowUps = 2

// searching is the scenario of a stage that plays plans. Its runs share the
// stage's openings, and each draws so many episodes more.
func searching(runs, drawn int, play func(*run, plan.Plan)) Scenario {
	return Scenario{
		Name: "search", About: "every rule holds in a search of short schedules, which follows up each suspicious step", Runs: runs, Beyond: true,
		deal: func(r *run) plan.Plan {
			space, _ := plan.For(string(r.stage))
			return space.Deal(r.choices.Dice(choice.Plan), int(r.seed/seedsApart)%runs, runs, drawn)
		},
		play: func(r *run) { play(r, r.plan) },
	}
}

// TakesPlan reports whether [Options.Plan] applies.
func (s Scenario) TakesPlan() bool { return s.deal != nil }

func (s *search) follow(steps plan.Plan) {
	s.cast, s.sentIn = slices.Clone(s.Servers), map[int]int{}
	defer s.Observe(s.noteTerm)()
	old := fault.Selector{Kind: fault.AnyCall}
	if s.impl.Versioned { // its clerk may assume that no request arrives twice
		old.From = s.names()
	}
	s.play(fault.Remember{Selector: old})
	defer s.Observe(s.votes.observe(s.Cluster))()

	for _, step := range steps {
		s.move(func(*rand.Rand) {
			s.take(step)
			s.Settle()
			s.react()
			if s.saw != nil {
				s.saw(s.abstractState(step.Action))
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

func (s *search) crashed() []*server { return without(s.except(s.up()...), s.keptDown...) }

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
	down := func(x *server) bool { return !x.Up() && !slices.Contains(s.keptDown, x) }
	return s.Await(limit, func() bool { return s.suspects() || slices.ContainsFunc(s.Servers, down) || done() })
}

func (s *search) level() {
	s.step("the faults end")
	s.calm()
	s.restore()
	s.subject.level()
	s.recast()
}

// recast makes the leader a.
func (s *search) recast() {
	leader, followers := s.settled()
	s.cast, s.followUp, s.followUps = append([]*server{leader}, followers...), nil, 0
}

// survive shows any loss: whoever is elected in this majority must have all that was committed.
func (s *search) survive(group []*server) {
	s.step("%s must get on without %s", listed(group), listed(s.except(group...)))
	s.only(group...)
	s.calm()
	s.subject.prove(group)
}

func listed(servers []*server) string {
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
	s.Moves().Revive(s.names())
}

func (s *search) stopIntercepts() {
	for _, stop := range s.stops {
		stop()
	}
	s.stops = nil
}

// abstractState sums up the cluster, so that a hunt can tell a new situation
// from one that it has seen. It has the order of the numbers, and not the numbers.
func (s *search) abstractState(after plan.Action) uint32 {
	state := []byte(after)
	saved := map[*server]int{}
	for _, x := range s.cast {
		saved[x] = len(x.Disk().State)
	}
	for _, x := range s.cast {
		state = strconv.AppendBool(strconv.AppendBool(state, x.Leads()), x.Up() && !s.Moves().Frozen(x.Name))
		for _, measure := range []func(*server) int{(*server).Term, (*server).Applied, func(y *server) int { return saved[y] }} {
			state = append(state, byte(len(slices.DeleteFunc(slices.Clone(s.cast), func(y *server) bool { return measure(y) >= measure(x) }))))
		}
	}
	return crc32.ChecksumIEEE(strconv.AppendBool(state, len(s.held()) > 0))
}

func mustParse(text string) plan.Plan {
	steps, err := plan.Parse(text)
	if err != nil {
		panic(err)
	}
	return steps
}
