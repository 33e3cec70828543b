package single

import (
	"math/rand/v2"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// A single server may forget a request once its clerk has sent the next. So no
// request to it is ever duplicated or held back.

func singleScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "basic", About: "one client reads what it wrote", Basic: true, Play: onSingle(singleBasics)},
		{Name: "concurrent", About: "several clients at once see one order of events", Race: true, Scheduling: scenario.Jostled, Play: onSingle(singleCrowd)},
		{Name: "lossy", About: "a request that is resent takes effect once", Play: onSingle(singleLossy)},
		{Name: "lost-reply", About: "a write whose reply is lost takes effect once, and its retry gets the right answer", Play: onSingle(singleLoss(true))},
		{Name: "lost-request", About: "a write that is lost is sent again, although another client has written its key since", Play: onSingle(singleLoss(false))},
		{Name: "memory", About: "the server keeps little for each client, and no value that it does not need", Scheduling: scenario.Plain, Play: onSingle(memory)},
		{Name: "random", About: "histories are linearizable at any rate of loss", Runs: 3, Beyond: true, Play: onSingle(randomSingle)},
		scenario.Search(searchSingle, &plan.KVServer, 4, 20),
	}
}

// single is a run on a store of one server.
type single struct {
	*drive.Store
	services []any
	// returns is the operations that have been answered.
	returns []record.Event
}

func onSingle(play func(*single)) func(*drive.Run) {
	return func(r *drive.Run) {
		s := new(single)
		r.StartSingle(func(boot lab.Boot) lab.Node {
			node := r.Impl.Single.Server(boot)
			s.services = node.Services
			return node
		})
		r.Observe(func(e *record.Event) {
			if e.Kind == record.Return {
				s.returns = append(s.returns, *e)
			}
		})
		drive.OnStore(func(store *drive.Store) {
			s.Store = store
			play(s)
		})(r)
		if r.Impl.Single.AppendReturnsOld {
			s.checkAppendResults()
		}
	}
}

// checkAppendResults holds what each Append returned to the values that were
// seen to have its piece. The history is linearizable by now, so those agree.
func (s *single) checkAppendResults() {
	appends := map[string]record.Event{} // by piece, since each has its own
	for _, write := range s.returns {
		if write.Input.Kind == lin.Append {
			appends[write.Input.Value] = write
		}
	}
	for _, seen := range s.returns {
		length := 0
		for piece := range strings.SplitAfterSeq(seen.Output.Value, ";") {
			before := seen.Output.Value[:length]
			if write, isAppend := appends[piece]; isAppend && seen.Input.Key == write.Input.Key && before != write.Output.Value {
				breach := record.AppendResult.Broken([]string{write.Node}, "%s got %q for %v, which must return the value from just before it; %s saw that to be %q",
					write.Node, write.Output.Value, write.Input, seen.Node, before)
				breach.Evidence = []record.Clue{write.Clue()}
				if seen.Seq != write.Seq {
					breach.Evidence = append(breach.Evidence, seen.Clue())
				}
				s.Fail(breach)
			}
			length += len(piece)
		}
	}
}

// certain runs an operation on a perfect network, where none may end in doubt.
func certain(c *drive.Clerk, input lin.Input) {
	if c.Complete(input); c.Open.Output.Outcome != lin.OK {
		c.Store.Fail(record.ErrMaybe.Broken([]string{c.Name}, "%s got ErrMaybe for %v, although nothing was lost; only a Put that was resent may return that", c.Name, input))
	}
}

func singleBasics(s *single) {
	c := s.NewClerk()
	certain(c, s.Read("k0"))
	for _, write := range []func(string) lin.Input{s.Write, s.Write, s.Overwrite, s.Write} {
		for _, key := range []string{"k0", "k1"} {
			certain(c, write(key))
			certain(c, s.Read(key))
		}
	}
	if s.Impl.Versioned {
		s.Step("Puts name versions that their keys do not have")
		for _, key := range []string{"k0", "k2"} {
			for _, version := range []uint64{1, s.Versions[key] + 1, 0} {
				input := s.Write(key)
				input.Version = version
				certain(c, input)
				certain(c, s.Read(key))
			}
		}
	}
}

func singleCrowd(s *single) {
	s.Play(fault.Chance{Faults: labrpc.Faults{Batch: drive.RoundTrip}}) // so that handlers run together
	s.StartWorkload(drive.Workload{Clerks: 5, Operations: 30})
	s.Drain()
	s.StartWorkload(drive.Workload{Clerks: 5, Operations: 10, Choose: s.onOneKey})
}

func (s *single) onOneKey(dice *rand.Rand, _ string) lin.Input {
	return choice.Pick(dice, s.Read, s.Write, s.Write)("k0")
}

func singleLossy(s *single) {
	s.SetFaults(labrpc.Unreliable())
	s.StartWorkload(drive.Workload{Clerks: 5, Operations: 20})
	s.Drain()
	s.StartWorkload(drive.Workload{Clerks: 5, Operations: 15, Choose: s.onOneKey})
}

// singleLoss loses a client's replies or its requests while another client writes the same key.
func singleLoss(ofReplies bool) func(*single) {
	return func(s *single) {
		c := s.NewClerk()
		way := drive.ToClient(c.Client)
		if !ofReplies {
			way = drive.FromClient(c.Client)
		}
		for _, write := range []func(string) lin.Input{s.Write, s.Overwrite, s.Write} {
			s.Rounds(1, "a write goes unanswered while another client writes its key", func(*rand.Rand) bool {
				c.Complete(s.Read("k0"))
				stop := s.Intercept(labrpc.Drop, way)
				op := c.Start(write("k0"))
				s.Advance(drive.Heartbeat)
				s.Janitor.Complete(s.Read("k0"))
				s.Janitor.Complete(s.Write("k0"))
				lost := stop()
				s.MustReturn(op)
				s.Janitor.Complete(s.Read("k0"))
				if s.Impl.Versioned && ofReplies && lost > 0 && op.Output.Outcome == lin.OK && op.Output.Refusal == "" {
					s.Fail(record.ErrMaybe.Broken([]string{c.Name}, "%s got OK for %v, which it resent after another client had written the key; the contract asks for ErrMaybe", c.Name, op.Input))
				}
				return lost > 0
			})
		}
	}
}

func randomSingle(s *single) {
	const moves = 10
	clerks := 2 + s.Dice.IntN(5)
	s.StartWorkload(drive.Workload{Clerks: clerks, Operations: 150 / clerks, Over: moves * drive.Heartbeat})
	for range moves {
		s.Move(func(dice *rand.Rand) {
			s.SetFaults(drive.DrawLosses(dice))
			victim := choice.Pick(dice, s.Clerks...).Client
			defer s.Intercept(labrpc.Drop, choice.Pick(dice, drive.ToClient, drive.FromClient)(victim))()
			s.Advance(choice.UpTo(dice, 2*drive.Heartbeat))
		})
	}
	s.SetFaults(s.Base)
}
