package drive

import (
	"fmt"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/labrpc"
)

// steering is the [Controls] of code that offers no hooks. Its timers run, and
// the network decides what they can bring about.
type steering struct {
	*Driver
	Reach
	timers bool
	// chosen is the servers that the script has elected, and standing those that it lets ask for votes.
	chosen, standing []*lab.Server

	proposals map[string]*lab.Proposal
	// changes is those of the members that a leader has accepted, and isDisturbed
	// says that a fault may have kept one from committing.
	changes     []acceptedChange
	isDisturbed bool

	// These are for a service.
	store    *Store
	clients  map[string]*steeredClerk
	summed   map[string]bool // the keys whose amounts are appended
	versions map[string]*versionedKey
	sharding
}

func newSteering(r *Run, steps *script.Script, reach Reach) *steering {
	s := &steering{Reach: reach, timers: steps.Has(script.Timers), proposals: map[string]*lab.Proposal{}, clients: map[string]*steeredClerk{}, summed: map[string]bool{}}
	s.versions, s.polls = map[string]*versionedKey{}, map[*lab.Server][]time.Duration{}
	s.Driver = NewDriver(r, steps, s)
	s.unjudged = reach.reasons(steps)
	return s
}

// Steer plays a script on code that offers no hooks.
func Steer(r *Run, steps *script.Script, reach Reach) {
	s := newSteering(r, steps, reach)
	s.takeCharge()
	s.startGroups()
	s.dismissSpares()
	s.Drive()
}

func (s *steering) takeCharge() {
	if s.Service {
		s.store = newStore(s.Run)
	}
	s.Moves().Steer(s.steer)
	s.Observe(s.noteLosses)
}

// steer decides the fate of a message, before any line of the script does.
func (s *steering) steer(p *labrpc.Packet, kind record.MessageKind) labrpc.Fate {
	sender, receiver := s.Server(p.From), s.Server(p.To)
	switch c := s.clients[p.From]; {
	case c != nil:
		return c.steer(p, s.isController(receiver))
	case p.IsReply() || sender == nil || receiver == nil || slices.Contains(s.standing, sender):
		return labrpc.Pass
	case !slices.Contains(s.GroupOf(sender), receiver):
		return s.steerBetweenGroups(sender, receiver)
	case len(s.standing) > 0 && slices.Contains(s.GroupOf(s.standing[0]), sender): // or the old leader would keep them from timing out
		return labrpc.Drop
	case kind == record.VoteRequest && !s.timers:
		return labrpc.Drop
	}
	return labrpc.Pass
}

func (s *steering) Elect(x *lab.Server) {
	if x.IsPlain() {
		return
	}
	s.choose(x)
	if s.Leader(s.GroupOf(x)...) != x {
		s.Require(s.stand(2*Patience, x), "%s does not win an election in %v, although no other server may ask for votes", x.Name, 2*Patience)
	}
	s.Finish()
}

func (s *steering) choose(x *lab.Server) { s.chosen = append(Without(s.chosen, s.GroupOf(x)...), x) }

// Campaign gives them time to stand a few times, since the lab cannot run out their timers.
func (s *steering) Campaign(candidates []*lab.Server) {
	if s.stand(2*Timeout, candidates...) {
		s.choose(s.Leader(candidates...))
	}
}

func (s *steering) stand(limit time.Duration, candidates ...*lab.Server) (won bool) {
	s.standing = candidates
	defer func() { s.standing = nil }()
	e := s.watchElection(candidates...)
	defer e.end()
	if s.Leader(candidates...) == nil { // one may yet win the term that it is in
		e.oldTerm = 0
	}
	if s.timers {
		s.timeOutFirst(e)
	}
	for deadline := s.Now() + limit; !s.Await(Timeout/2, e.isWon); {
		if s.Now() > deadline {
			return false
		}
		s.headStart(candidates[0], Without(s.GroupOf(candidates[0]), candidates...))
	}
	return true
}

// timeOutFirst freezes the voters until a candidate's own timer has run out, so that it can win the very next term.
func (s *steering) timeOutFirst(e *election) {
	if s.Leader(e.candidates...) != nil {
		return
	}
	for _, x := range Without(s.GroupOf(e.candidates[0]), e.candidates...) {
		defer s.Moves().FreezeToSteer(x.Name)()
	}
	s.Await(Timeout, func() bool { return len(e.asked) > 0 })
}

// keepInOffice elects the script's leaders again where a follower that merely timed out has deposed one.
func (s *steering) keepInOffice() {
	for _, x := range s.chosen {
		mayLead := !s.timers && x.Up() && !s.Moves().Frozen(x.Name)
		if mayLead && x.Leads() {
			continue
		}
		if s.chosen = Without(s.chosen, x); !mayLead {
			continue
		} else if s.isRemoved(x) {
			s.succeed()
			continue
		}
		s.Note("%s has lost office to a timer that the script did not run out, and stands again", x.Name)
		if s.stand(CampaignTime, x) {
			s.choose(x)
			s.commitInTerm(x)
		}
	}
}

func (s *steering) SetTimers(on bool) { s.timers = on }

// Propose has a client write, under a service, since there the lab cannot call Start.
func (s *steering) Propose(at *lab.Server, names []string) {
	for _, name := range names {
		if s.Service {
			s.Note("%s is a write to a key of no interest", name)
			s.writeFiller(at)
			continue
		}
		s.proposals[name] = s.Run.Propose(at, 1)
		s.Note("%s is the command %v", name, s.proposals[name])
	}
}

func (s *steering) Snapshot([]*lab.Server) { s.skip("the code takes snapshots when it sees fit") }

// Move leaves out a step about messages that this code has not sent.
func (s *steering) Move(move lab.Move) error {
	change, isChange := move.(fault.ChangeMembers)
	if s.isDisturbed = s.isDisturbed || !isChange; isChange {
		defer s.Observe(s.noteAccepted(change))()
	}
	err := s.Moves().Play(s.spareController(move))
	switch move.(type) {
	case fault.Forward, fault.Release, fault.Deliver, fault.Divert, fault.Resend:
		if err != nil {
			s.skip(err.Error())
			return nil
		}
	}
	return err
}

func (s *steering) Wait(duration time.Duration) { s.Advance(duration) }

func (s *steering) Finish() {
	const mostHeartbeats = 5
	summary := func() (text string) {
		for _, x := range s.named(s.Script.ServerNames()) {
			text += fmt.Sprint(x.Applied(), len(x.Disk().State), x.Leads())
		}
		return text
	}
	for range mostHeartbeats {
		before := summary()
		s.Advance(Heartbeat)
		if s.keepInOffice(); summary() == before {
			break
		}
	}
}

func (*steering) EndLine() {}

// skip says that a step was not played.
func (s *steering) skip(why string) {
	check := s.atLine(record.SkippedLine, why)
	check.Status = record.Warn
	s.Report(check)
}
