package drive

import (
	"math/rand/v2"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/fault"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
)

// AnySize is the cluster sizes of a random scenario. Small ones are cheap, and
// there a single server decides the majority.
var AnySize = []int{3, 3, 3, 4, 5, 5, 7}

// RandomFaults describes a random schedule.
type RandomFaults struct {
	Moves   int
	Crashes bool
	Changes bool // of membership
	// Work, if set, is called before every move.
	Work func(*rand.Rand)
	// Meanwhile must see a majority get something done while the rest is cut off.
	Meanwhile func(group []*lab.Server)
}

// PlayRandom plays random moves, and then puts the network right.
func (r *Run) PlayRandom(with RandomFaults) {
	mixer := &fault.Mixer{Player: r.Moves(), Servers: r.ServerNames(), Crashes: with.Crashes, Changes: with.Changes, ClerksOnce: r.Impl.Versioned, Work: with.Work}
	faults, menu := fault.DrawFaults(r.Dice), mixer.Menu(r.Dice)
	calm := func() {
		mixer.StopIntercepts()
		r.SetFaults(r.Base)
		r.Restore()
	}

	r.SetFaults(faults)
	for i := range with.Moves {
		if with.Work != nil {
			r.Move(with.Work)
		}
		r.Move(func(dice *rand.Rand) { choice.Pick(dice, menu...)(dice) })
		r.Move(mixer.Wait)
		if i == with.Moves/2 {
			r.Move(func(dice *rand.Rand) {
				r.Step("a majority must make progress while the others are cut off")
				calm()
				group := choice.Shuffled(dice, r.Servers)[:r.Majority()]
				r.Only(group...)
				with.Meanwhile(group)
				r.SetFaults(faults)
			})
		}
	}
	r.Step("the faults end")
	calm()
}

// RandomLog mixes faults with commands for every server that says it leads.
func RandomLog(with RandomFaults) func(*Run) {
	return func(r *Run) {
		with := with // each run fills in its own
		with.Meanwhile = func(group []*lab.Server) { r.Agree(group...) }
		with.Work = func(dice *rand.Rand) {
			for _, s := range r.Servers {
				if s.Leads() {
					for range choice.Pick(dice, 0, 0, 1, 1, 2, 5) {
						s.Propose()
					}
				}
			}
		}
		r.Agree()
		r.PlayRandom(with)
		r.Converge()
	}
}

// DrawLosses draws a network that loses and delays, and whose requests are never late or duplicated.
func DrawLosses(dice *rand.Rand) labrpc.Faults {
	faults := fault.DrawFaults(dice)
	faults.Requests = labrpc.Hazards{Drop: faults.Requests.Drop, Delay: min(faults.Requests.Delay, labrpc.Unreliable().Requests.Delay)}
	faults.Replies.Late = 0 // a clerk that gave up waiting would have two requests out
	return faults
}
