package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/internal/plan"
	"github.com/raftlab/raftlab/lab/internal/sim"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// role returns the server that a word of a plan names.
func (s *search) role(word string) *server {
	if word == "leader" {
		return cmp.Or(s.Leader(), s.cast[0])
	}
	return s.cast[word[0]-'a']
}

// sides parts the cast in three, each of a, b and c with its companion.
func (s *search) sides() [][]*server {
	if len(s.cast) == 3 {
		return slices.Collect(slices.Chunk(s.cast, 1))
	}
	return [][]*server{{s.cast[0], s.cast[3]}, {s.cast[1]}, {s.cast[2], s.cast[4]}}
}

func (s *search) sideOf(x *server) []*server {
	sides := s.sides()
	return sides[slices.IndexFunc(sides, func(side []*server) bool { return slices.Contains(side, x) })]
}

// majorityWithout returns the servers that are not on the side of x.
func (s *search) majorityWithout(x *server) []*server { return s.except(s.sideOf(x)...) }

// count reads a word that the plan's parser has let pass as a number.
func count(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}

// take plays one step. Package plan says what each means.
func (s *search) take(step plan.Step) {
	w := step.Words
	switch step.Action {
	case plan.Five: // the cluster is made already
	case plan.Swap:
		slices.Reverse(s.cast[3:])
	case plan.Level:
		s.level()
	case plan.Settle:
		s.calm()
		s.restore()
		s.recast()
	case plan.Survive:
		s.survive(s.majorityWithout(s.role(w[0])))
	case plan.Wait:
		s.wait(w[0])
	case plan.Run:
		s.runFor(count(w[0]))
	case plan.Schedule:
		schedule(w[0])

	case plan.Isolate:
		s.split(s.sideOf(s.role(w[0]))...)
	case plan.Apart:
		sides := s.sides()
		s.Partition(lab.Names(sides[0]...), lab.Names(sides[1]...), lab.Names(sides[2]...))
	case plan.Mend:
		s.Heal()
	case plan.Cut, plan.Sever:
		if x, y := s.role(w[0]), s.role(w[1]); x != y {
			s.play(fault.Cut{From: lab.Names(s.sideOf(x)...), To: lab.Names(s.sideOf(y)...), BothWays: step.Action == plan.Sever})
		}
	case plan.Elect:
		s.elect(s.role(w[0]), s.role(w[1]))

	case plan.Hold:
		s.begin(labrpc.Hold, directions[w[0]], from(s.Servers...), to(s.role(w[1])))
	case plan.Lose:
		s.begin(labrpc.Drop, directions[w[0]], from(s.Servers...), to(s.role(w[1])))
	case plan.Next:
		s.next(map[string]labrpc.Fate{"lost": labrpc.Drop, "delayed": labrpc.Hold}[w[0]])
	case plan.Exchange:
		s.exchange(count(w[0]))
	case plan.Deliver:
		s.deliver(w[0])
	case plan.Resend:
		s.resend(s.role(w[0]), w[1])

	case plan.Pause, plan.Freeze:
		s.pause(s.role(w[0]), step.Action == plan.Freeze && s.impl.Sessions)
	case plan.Resume:
		s.resume()
	case plan.Wake:
		s.wake(count(w[0]))
	case plan.Crash:
		s.keptDown = append(s.keptDown, s.role(w[0]))
		s.role(w[0]).Crash()
	case plan.Restart:
		s.keptDown = without(s.keptDown, s.role(w[0]))
		s.role(w[0]).Restart()
	case plan.CrashAt:
		s.play(fault.CrashAt{Server: s.role(w[0]).Name, Point: fault.Point(w[1]), Skip: count(w[2])})
	default:
		s.subject.play(step)
	}
}

var directions = map[string]filter{"requests": requests, "replies": replies}

func (s *search) begin(fate labrpc.Fate, filters ...filter) {
	s.stops = append(s.stops, s.intercept(fate, filters...))
}

func (s *search) next(fate labrpc.Fate) {
	move := fault.Intercept{Fate: fate, Count: 1}
	s.play(move)
	s.stops = append(s.stops, func() int {
		s.play(fault.Stop{Intercept: move})
		return 0
	})
}

func (s *search) wait(what string) {
	terms, latest, done := s.sumOfTerms(), s.leadersTerm(), s.subject.done()
	switch what {
	case "term":
		s.await(campaign, func() bool { return s.sumOfTerms() > terms })
	case "leader":
		s.await(2*timeout, func() bool { return s.leadersTerm() > latest })
	case "commit":
		s.await(4*heartbeat, func() bool { return s.subject.done() > done })
	case "minute":
		if !s.impl.Sessions { // or a leader might rightly expire one
			s.await(time.Minute, never)
		}
	default:
		s.await(map[string]time.Duration{"moment": roundTrip, "beat": heartbeat, "timeout": timeout}[what], never)
	}
}

func never() bool { return false }

// sumOfTerms rises when any server stands, or hears of a newer term.
func (s *search) sumOfTerms() (sum int) {
	for _, x := range s.Servers {
		sum += x.Term()
	}
	return sum
}

func (s *search) leadersTerm() int {
	if leader := s.Leader(); leader != nil {
		return leader.Term()
	}
	return 0
}

// runFor does not end early, as an exhaustive search counts on its messages.
func (s *search) runFor(messages int) {
	defer s.Observe(func(e *record.Event) {
		if e.Kind == record.Delivered {
			messages--
		}
	})()
	s.Await(patience, func() bool {
		s.subject.offer()
		return messages <= 0
	})
}

// elect is [run.tryToElect], but soon gives up on a candidate that is refused.
func (s *search) elect(candidate, voter *server) {
	const tries = 2
	if slices.Contains(s.sideOf(candidate), voter) {
		return
	}
	group := slices.Concat(s.sideOf(candidate), s.sideOf(voter))
	s.only(group...)
	defer s.intercept(labrpc.Drop, requests, from(without(group, candidate)...))()
	asked, old := 0, candidate.Term()
	defer s.Observe(func(e *record.Event) {
		if isCall(e) && e.Node == candidate.Name && e.Peer == voter.Name {
			asked++
		}
	})()
	isRefused := func() bool {
		asked = 0
		s.await(campaign, func() bool {
			return candidate.Leads() && candidate.Term() > old || asked > tries || !candidate.Up() || s.Moves().Frozen(candidate.Name)
		})
		return asked > tries && !candidate.Leads()
	}
	if isRefused() {
		s.headStart(candidate, without(group, candidate))
		isRefused()
	}
}

func (s *search) exchange(trips int) {
	for ; s.await(2*heartbeat, func() bool { return len(s.held()) > 0 }) && trips > 0; trips-- {
		s.forward()
	}
}

func (s *search) deliver(order string) {
	s.stopIntercepts()
	held := s.deliverable()
	if order == "reversed" {
		slices.Reverse(held)
	}
	if order == "together" {
		s.deliverBurst(held...)
		return
	}
	for _, p := range held {
		s.warnIfHeeded(p, fault.Deliver{IDs: []int{p.ID}})
	}
}

func (s *search) deliverable() []*labrpc.Packet {
	return slices.DeleteFunc(s.held(), func(p *labrpc.Packet) bool { return s.Moves().Frozen(p.To) })
}

// resend takes a number to mean the one request that is so far back.
func (s *search) resend(receiver *server, which string) {
	const first = 6
	old := s.Moves().Remembered(fault.Selector{To: lab.Names(receiver)})
	switch back := count(which); {
	case which == "first":
		old = old[:min(len(old), first)]
	case which == "reversed":
		slices.Reverse(old)
	case back > 0 && back <= len(old):
		old = old[len(old)-back:][:1]
	}
	for _, p := range old {
		s.warnIfHeeded(p, fault.Resend{ID: p.ID})
	}
}

// warnIfHeeded delivers a packet. A snapshot from a deposed leader holds only
// what is committed, so to install it breaks no other rule.
func (s *search) warnIfHeeded(p *labrpc.Packet, delivery fault.Move) {
	receiver, sentIn := s.Server(p.To), s.sentIn[p.ID]
	if receiver == nil || sentIn == 0 || sentIn >= receiver.Term() {
		s.play(delivery)
		return
	}
	term := receiver.Term()
	installed, stop := s.watchFor(receiver, isInstall)
	defer stop()
	if s.play(delivery); *installed {
		s.Warn(staleRequest.Broken([]string{p.To}, "%s, in term %d, installs a snapshot just as a request that %s sent in term %d arrives; figure 13 says to refuse it",
			p.To, term, p.From, sentIn))
	}
}

// noteTerm fills sentIn. A sender is asked for its term after it has sent, so this is never too low.
func (s *search) noteTerm(e *record.Event) {
	if sender := s.Server(e.Node); isCall(e) && sender != nil {
		s.sentIn[e.Message.ID] = sender.Term()
	}
}

func (s *search) pause(x *server, clockToo bool) {
	if clockToo {
		s.play(fault.Freeze{Server: x.Name})
	} else {
		s.play(fault.Pause{Server: x.Name})
	}
}

func (s *search) resume() {
	for _, name := range s.names() {
		s.play(fault.Resume{Server: name})
	}
}

// wake has a server's timers compete with its messages. The pauses last only
// a short while, as so many would make correct code too slow.
func (s *search) wake(pauseOneIn int) {
	sim.Yields(0, pauseOneIn)
	s.resume()
	s.deliver("together")
	s.Advance(4 * roundTrip)
	schedule("varied")
}

func schedule(name string) {
	oneIn := map[string][2]int{"varied": {6, 0}, "jostled": {2, 0}, "pausing": {3, 10}}[name]
	sim.Yields(oneIn[0], oneIn[1])
}
