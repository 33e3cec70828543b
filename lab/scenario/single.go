package scenario

import (
	"math/rand/v2"
	"strings"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// A single server may forget a request once its clerk has sent the next. So no
// request to it is ever duplicated or held back.

var (
	appendResult = lab.Rule{Name: "Append Result"}
	honestDoubt  = lab.Rule{Name: "ErrMaybe"}
)

func singleScenarios() []Scenario {
	return []Scenario{
		{Name: "basic", About: "one client reads what it wrote", Basic: true, play: onSingle(singleBasics)},
		{Name: "concurrent", About: "several clients at once see one order of events", Race: true, scheduling: jostled, play: onSingle(singleCrowd)},
		{Name: "lossy", About: "a request that is resent takes effect once", play: onSingle(singleLossy)},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, and says what it did", play: onSingle(singleLoss(true))},
		{Name: "lost-request", About: "a write that is lost is sent again, although its key has moved on", play: onSingle(singleLoss(false))},
		{Name: "memory", About: "the server keeps little for each client, and no value that it does not need", scheduling: plain, play: onSingle(memory)},
		{Name: "random", About: "histories are linearizable at any rate of loss", Runs: 3, Beyond: true, play: onSingle(randomSingle)},
	}
}

// single is a run on a store of one server.
type single struct {
	*store
	services []any
	// returns is the operations that have been answered.
	returns []record.Event
}

func onSingle(play func(*single)) func(*run) {
	return func(r *run) {
		s := new(single)
		r.startSingle(func(boot lab.Boot) lab.Node {
			node := r.impl.Single.Server(boot)
			s.services = node.Services
			return node
		})
		r.Observe(func(e *record.Event) {
			if e.Kind == record.Return {
				s.returns = append(s.returns, *e)
			}
		})
		r.impl.Clerk, r.impl.Sessions = r.impl.Single.Clerk, false
		onStore(func(store *store) {
			s.store = store
			play(s)
		})(r)
		if r.impl.Single.AppendReturnsOld {
			s.checkAppendResults()
		}
	}
}

// startSingle starts the one server that clerks are given.
func (r *run) startSingle(node func(lab.Boot) lab.Node) {
	r.Servers = []*server{r.AddServer("store", node)}
}

// checkAppendResults holds what each Append returned to the values that were
// seen to have its piece. The history is linearizable by now, so those agree.
func (s *single) checkAppendResults() {
	for _, write := range s.returns {
		if write.Input.Kind != lin.Append {
			continue
		}
		piece, old := write.Input.Value, write.Output.Value
		for _, seen := range s.returns {
			before, _, has := strings.Cut(";"+seen.Output.Value, ";"+piece)
			if before = strings.TrimPrefix(before+";", ";"); has && seen.Input.Key == write.Input.Key && before != old {
				breach := appendResult.Broken([]string{write.Node}, "%s got %q for %v, which must return the value from just before it; %s saw that to be %q",
					write.Node, old, write.Input, seen.Node, before)
				breach.Evidence = []record.Clue{write.Clue()}
				if seen.Seq != write.Seq {
					breach.Evidence = append(breach.Evidence, seen.Clue())
				}
				s.Fail(breach)
			}
		}
	}
}

// certain runs an operation on a perfect network, where none may end in doubt.
func (c *clerk) certain(input lin.Input) {
	if c.complete(input); c.open.Output.Outcome != lin.OK {
		c.store.Fail(honestDoubt.Broken([]string{c.Name}, "%s got ErrMaybe for %v, although nothing was lost; only a Put that was resent may end so", c.Name, input))
	}
}

func singleBasics(s *single) {
	c := s.newClerk()
	c.certain(s.read("k0"))
	for _, write := range []func(string) lin.Input{s.write, s.write, s.overwrite, s.write} {
		for _, key := range []string{"k0", "k1"} {
			c.certain(write(key))
			c.certain(s.read(key))
		}
	}
	if s.impl.Versioned {
		s.step("Puts name versions that their keys do not have")
		for _, key := range []string{"k0", "k2"} {
			for _, version := range []uint64{1, s.versions[key] + 1, 0} {
				input := s.write(key)
				input.Version = version
				c.certain(input)
				c.certain(s.read(key))
			}
		}
	}
}

func singleCrowd(s *single) {
	s.play(fault.Chance{Faults: labrpc.Faults{Batch: roundTrip}}) // so that handlers run together
	s.startWorkload(workload{clerks: 5, operations: 30})
	s.drain()
	s.startWorkload(workload{clerks: 5, operations: 10, choose: s.onOneKey})
}

func (s *single) onOneKey(dice *rand.Rand, _ string) lin.Input {
	return choice.Pick(dice, s.read, s.write, s.write)("k0")
}

func singleLossy(s *single) {
	s.setFaults(labrpc.Unreliable())
	s.startWorkload(workload{clerks: 5, operations: 20})
	s.drain()
	s.startWorkload(workload{clerks: 5, operations: 15, choose: s.onOneKey})
}

// singleLoss loses a client's replies or its requests while another client writes the same key.
func singleLoss(ofReplies bool) func(*single) {
	return func(s *single) {
		c := s.newClerk()
		way := toClient(c.Client)
		if !ofReplies {
			way = fromClient(c.Client)
		}
		for _, write := range []func(string) lin.Input{s.write, s.overwrite, s.write} {
			s.rounds(1, "a write goes unanswered while another client writes its key", func(*rand.Rand) bool {
				c.complete(s.read("k0"))
				stop := s.intercept(labrpc.Drop, way)
				op := c.start(write("k0"))
				s.Advance(heartbeat)
				s.janitor.complete(s.read("k0"))
				s.janitor.complete(s.write("k0"))
				lost := stop()
				s.mustReturn(op)
				s.janitor.complete(s.read("k0"))
				if s.impl.Versioned && ofReplies && lost > 0 && op.Output.Outcome == lin.OK && op.Output.Refusal == "" {
					s.Fail(honestDoubt.Broken([]string{c.Name}, "%s got OK for %v, which it resent after the key had moved on; the contract asks for ErrMaybe", c.Name, op.Input))
				}
				return lost > 0
			})
		}
	}
}

// drawLosses draws a network that loses and delays, and whose requests are never late or duplicated.
func drawLosses(dice *rand.Rand) labrpc.Faults {
	faults := fault.DrawFaults(dice)
	faults.Requests = labrpc.Hazards{Drop: faults.Requests.Drop, Delay: min(faults.Requests.Delay, labrpc.Unreliable().Requests.Delay)}
	faults.Replies.Late = 0 // a clerk that gave up waiting would have two requests out
	return faults
}

func randomSingle(s *single) {
	const moves = 10
	clerks := 2 + s.dice.IntN(5)
	s.startWorkload(workload{clerks: clerks, operations: 150 / clerks, over: moves * heartbeat})
	for range moves {
		s.move(func(dice *rand.Rand) {
			s.setFaults(drawLosses(dice))
			victim := choice.Pick(dice, s.clerks...).Client
			defer s.intercept(labrpc.Drop, choice.Pick(dice, toClient, fromClient)(victim))()
			s.Advance(choice.UpTo(dice, 2*heartbeat))
		})
	}
	s.setFaults(s.base)
}
