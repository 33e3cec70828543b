package drive

import (
	"slices"
	"strconv"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// majorityWithout returns the servers that are not on the side of x.
func (s *search) majorityWithout(x *lab.Server) []*lab.Server { return s.Except(s.sideOf(x)...) }

// take plays one step. Package script says what each means.
func (s *search) take(step script.Step) {
	switch step := s.withServers(step).(type) {
	case script.SearchStep:
		s.takeOwn(step)
	case script.Expect:
		s.expect(step.Claim)
	case script.Wait:
		if step.For < time.Minute || !s.Impl.Sessions { // or a leader might rightly expire one
			s.await(step.For, never)
		}
	case fault.Intercept:
		s.intercept(step)
	case fault.Freeze:
		if s.Impl.Sessions { // only that handout forbids reads that rely on clocks
			s.Play(step)
		} else {
			s.Play(fault.Pause(step))
		}
	case fault.Crash:
		s.keptDown = append(s.keptDown, s.named(step.Names)...)
		s.Play(step)
	case fault.Restart:
		s.keptDown = Without(s.keptDown, s.named(step.Names)...)
		s.Play(step)
	case fault.Move:
		s.Play(step)
	}
}

func (s *search) takeOwn(step script.SearchStep) {
	switch x := s.Named(step.Server); step.Verb {
	case script.Swap:
		slices.Reverse(s.cast[3:])
	case script.Level:
		s.level()
	case script.Settle:
		s.calm()
		s.Restore()
		s.recast()
	case script.Survive:
		s.survive(s.majorityWithout(x))
	case script.WaitFor:
		s.waitFor(step.How)
	case script.Work:
		s.runFor(step.Count)
	case script.Schedule:
		schedule(step.How)
	case script.Stand:
		s.elect(x, s.Named(step.Other))
	case script.Exchange:
		s.exchange(step.Count)
	case script.DeliverHeld:
		s.deliver(step.How)
	case script.ResendTo:
		s.resend(x, step.How)
	case script.ResumeAll:
		s.resume()
	case script.Wake:
		s.wake(count(step.How))
	default:
		s.subject.play(step)
	}
}

// count gives 0 for a word that is no number.
func count(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}

// intercept keeps what ends the move, for when the faults end.
func (s *search) intercept(move fault.Intercept) (stop func() int) {
	s.stops = append(s.stops, s.keepUp(move))
	return s.stops[len(s.stops)-1]
}

func (s *search) waitFor(what string) {
	terms, latest, done := s.sumOfTerms(), s.leadersTerm(), s.subject.done()
	switch what {
	case "term":
		s.await(CampaignTime, func() bool { return s.sumOfTerms() > terms })
	case "leader":
		s.await(2*Timeout, func() bool { return s.leadersTerm() > latest })
	case "commit":
		s.await(4*Heartbeat, func() bool { return s.subject.done() > done })
	}
}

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
	s.Await(Patience, func() bool {
		s.subject.offer()
		return messages <= 0
	})
}

// elect soon gives up on a candidate that is refused.
func (s *search) elect(candidate, voter *lab.Server) {
	const tries = 2
	if slices.Contains(s.sideOf(candidate), voter) {
		return
	}
	voters := Without(slices.Concat(s.sideOf(candidate), s.sideOf(voter)), candidate)
	e := s.callElection(candidate, voters...)
	defer e.end()
	isRefused := func() bool {
		before := e.asked[voter]
		s.await(CampaignTime, func() bool {
			return e.isWon() || e.asked[voter] > before+tries || !candidate.Up() || s.Moves().Frozen(candidate.Name)
		})
		return e.asked[voter] > before+tries && !candidate.Leads()
	}
	if isRefused() {
		s.headStart(candidate, voters)
		isRefused()
	}
}

func (s *search) exchange(trips int) {
	for ; s.await(2*Heartbeat, func() bool { return len(s.HeldPackets()) > 0 }) && trips > 0; trips-- {
		s.Forward()
	}
}

func (s *search) deliver(order string) {
	s.stopIntercepts()
	held := s.deliverable()
	if order == "reversed" {
		slices.Reverse(held)
	}
	if order == "together" {
		s.DeliverBurst(held...)
		return
	}
	for _, p := range held {
		s.warnIfHeeded(p, fault.Deliver{IDs: []int{p.ID}})
	}
}

func (s *search) deliverable() []*labrpc.Packet {
	return slices.DeleteFunc(s.HeldPackets(), func(p *labrpc.Packet) bool { return s.Moves().Frozen(p.To) })
}

// resend takes a number to mean the one request that is so far back.
func (s *search) resend(receiver *lab.Server, which string) {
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
		s.Play(delivery)
		return
	}
	term := receiver.Term()
	installed, stop := s.WatchFor(receiver, IsInstall)
	defer stop()
	if s.Play(delivery); *installed {
		s.Warn(record.StaleRequest.Broken([]string{p.To}, "%s, in term %d, installs a snapshot just as a request that %s sent in term %d arrives; figure 13 says to refuse it",
			p.To, term, p.From, sentIn))
	}
}

// noteTerm fills sentIn. A sender is asked for its term after it has sent, so this is never too low.
func (s *search) noteTerm(e *record.Event) {
	if sender := s.Server(e.Node); IsCall(e) && sender != nil {
		s.sentIn[e.Message.ID] = sender.Term()
	}
}

func (s *search) resume() {
	for _, name := range s.ServerNames() {
		s.Play(fault.Resume{Server: name})
	}
}

// wake has a server's timers compete with its messages. The pauses last only
// a short while, as so many would make correct code too slow.
func (s *search) wake(pauseOneIn int) {
	sim.Yields(0, pauseOneIn)
	s.resume()
	s.deliver("together")
	s.Advance(4 * RoundTrip)
	schedule("varied")
}

func schedule(name string) {
	oneIn := map[string][2]int{"varied": {6, 0}, "jostled": {2, 0}, "pausing": {3, 10}}[name]
	sim.Yields(oneIn[0], oneIn[1])
}
