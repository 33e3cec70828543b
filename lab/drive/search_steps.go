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
func (s *Search) majorityWithout(x *lab.Server) []*lab.Server { return s.Except(s.sideOf(x)...) }

// take plays one step. Package script says what each means.
func (s *Search) take(step script.Step) {
	if isolate, ok := step.(script.Isolate); ok {
		s.isolate(s.sideOf(s.Named(isolate.Server))...)
		return
	}
	switch step := s.withServers(step).(type) {
	case script.SearchStep:
		s.takeOwn(step)
	case script.Expect:
		s.expect(step.Claim)
	case script.Wait:
		if step.For < time.Minute || !s.Impl.Sessions { // or a leader might rightly expire one
			s.Wait(step.For, never)
		}
	case fault.Chance:
		step.Faults.Timeout, s.isStormy = s.Base.Timeout, true
		s.setChance(step)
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

// isolate parts some servers from the rest of their group.
func (s *Search) isolate(side ...*lab.Server) {
	s.Play(fault.Split(lab.Names(side...), lab.Names(side[0].Group()...)))
}

func (s *Search) takeOwn(step script.SearchStep) {
	var x *lab.Server // nil stands for all
	if step.Server != script.All {
		x = s.Named(step.Server)
	}
	switch step.Verb {
	case script.Load:
		s.setLoad(step)
	case script.Preempt:
		s.preempt(x, step)
	case script.Ambush:
		s.ambush.lay(x, step, s.diceOf(step))
	case script.Park:
		s.park(x)
	case script.Silence:
		s.silence(step)
	case script.Turn:
		if group := s.groups()[step.Count%len(s.groups())]; !group[0].IsPlain() { // a single server never fails
			s.turnTo(group)
		}
	case script.Swap:
		slices.Reverse(s.cast[3:])
	case script.Level:
		s.level()
	case script.Settle:
		s.restore()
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
	case script.Need:
		s.isOffCourse = !s.isSo(x, step.How)
	default:
		s.work.Take(step)
	}
}

// count gives 0 for a word that is no number.
func count(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}

// intercept keeps what ends the move, for when the faults end.
func (s *Search) intercept(move fault.Intercept) (stop func() int) {
	s.stops = append(s.stops, s.keepUp(move))
	return s.stops[len(s.stops)-1]
}

func (s *Search) waitFor(what string) {
	terms, latest, done := s.sumOfTerms(), s.leadersTerm(), s.work.Done()
	if what != "commit" && s.isAtPeace() {
		return
	}
	switch what {
	case "term":
		s.Wait(2*Timeout, func() bool { return s.sumOfTerms() > terms })
	case "leader":
		s.Wait(2*Timeout, func() bool { return s.leadersTerm() > latest })
	case "commit":
		s.Wait(4*Heartbeat, func() bool { return s.work.Done() > done })
	}
}

// isAtPeace is true if all follow a leader, and nothing stands in its way. Then no election will come.
func (s *Search) isAtPeace() bool {
	isFrozen := func(x *lab.Server) bool { return s.Moves().Frozen(x.Name) }
	return s.LeaderOf(s.Servers...) != nil && len(s.Net.Cuts()) == 0 && len(s.stops) == 0 && !slices.ContainsFunc(s.Servers, isFrozen)
}

// sumOfTerms rises when any server stands, or hears of a newer term.
func (s *Search) sumOfTerms() (sum int) {
	for _, x := range s.Servers {
		sum += x.Term()
	}
	return sum
}

func (s *Search) leadersTerm() int {
	if leader := s.Leader(); leader != nil {
		return leader.Term()
	}
	return 0
}

// runFor does not end early, as an exhaustive search counts on its messages.
func (s *Search) runFor(messages int) {
	defer s.Observe(func(e *record.Event) {
		if e.Kind == record.Delivered {
			messages--
		}
	})()
	if s.load.pieces == 0 {
		s.setLoad(script.SearchStep{Verb: script.Load, How: "heavy"})
	}
	s.Await(Patience, func() bool {
		s.load.renew()
		s.offerWork()
		return messages <= 0
	})
}

// silence costs next to nothing, as no message is sent.
func (s *Search) silence(step script.SearchStep) {
	length, _ := time.ParseDuration(step.How) // the script has only a few to choose from
	for _, x := range s.AllServers() {
		s.Play(fault.Pause{Server: x.Name})
	}
	s.Advance(length)
	s.resume()
	s.work.Take(step)
}

// elect soon gives up on a candidate that is refused.
func (s *Search) elect(candidate, voter *lab.Server) {
	const tries = 2
	if slices.Contains(s.sideOf(candidate), voter) || candidate.Leads() && candidate.Term() >= voter.Term() {
		return
	}
	voters := Without(slices.Concat(s.sideOf(candidate), s.sideOf(voter)), candidate)
	e := s.callElection(candidate, voters...)
	defer e.end()
	isRefused := func() bool {
		before := e.asked[voter]
		s.Wait(CampaignTime, func() bool {
			return e.isWon() || e.asked[voter] > before+tries || !candidate.Up() || s.Moves().Frozen(candidate.Name)
		})
		return e.asked[voter] > before+tries && !candidate.Leads()
	}
	if isRefused() {
		s.headStart(candidate, voters)
		isRefused()
	}
}

func (s *Search) exchange(trips int) {
	for ; s.Wait(2*Heartbeat, func() bool { return len(s.HeldPackets()) > 0 }) && trips > 0; trips-- {
		s.Forward()
	}
}

func (s *Search) deliver(order string) {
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

func (s *Search) deliverable() []*labrpc.Packet {
	return slices.DeleteFunc(s.HeldPackets(), func(p *labrpc.Packet) bool { return s.Moves().Frozen(p.To) })
}

// resend takes a number to mean the one request that is so far back.
func (s *Search) resend(receiver *lab.Server, which string) {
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
func (s *Search) warnIfHeeded(p *labrpc.Packet, delivery fault.Move) {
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
func (s *Search) noteTerm(e *record.Event) {
	if sender := s.Server(e.Node); IsCall(e) && sender != nil && slices.Contains(sender.Group(), s.Server(e.Peer)) {
		s.sentIn[e.Message.ID] = sender.Term()
	}
}

func (s *Search) resume() {
	for _, x := range s.AllServers() {
		s.Play(fault.Resume{Server: x.Name})
	}
}

// isSo tells whether a need of a script is met.
func (s *Search) isSo(x *lab.Server, need string) bool {
	if need == "leads" {
		return x.Leads()
	}
	return x.Term() == s.leadersTerm()-1
}

func schedule(name string) {
	oneIn := map[string][2]int{"varied": {6, 0}, "jostled": {2, 0}, "pausing": {3, 10}}[name]
	sim.Yields(oneIn[0], oneIn[1])
}
