package scenario

import (
	"math/rand/v2"

	"github.com/raftlab/raftlab/lab/internal/choice"
	"github.com/raftlab/raftlab/lab/internal/fault"
)

// anySize is the cluster sizes of a random scenario. Small ones are cheap, and
// there a single server decides the majority.
var anySize = []int{3, 3, 3, 4, 5, 5, 7}

// randomFaults describes a random schedule.
type randomFaults struct {
	moves   int
	crashes bool
	changes bool // of membership
	// work, if set, is called before every move.
	work func(*rand.Rand)
	// meanwhile must see a majority get something done while the rest is cut off.
	meanwhile func(group []*server)
}

// playRandom plays random moves, and then puts the network right.
func (r *run) playRandom(with randomFaults) {
	mixer := &fault.Mixer{Player: r.Moves(), Servers: r.names(), Crashes: with.crashes, Changes: with.changes, ClerksOnce: r.impl.Versioned, Work: with.work}
	faults, menu := fault.DrawFaults(r.dice), mixer.Menu(r.dice)
	calm := func() {
		mixer.StopIntercepts()
		r.setFaults(r.base)
		r.restore()
	}

	r.setFaults(faults)
	for i := range with.moves {
		if with.work != nil {
			r.move(with.work)
		}
		r.move(func(dice *rand.Rand) { choice.Pick(dice, menu...)(dice) })
		r.move(mixer.Wait)
		if i == with.moves/2 {
			r.move(func(dice *rand.Rand) {
				r.step("a majority must get on while the rest is cut off")
				calm()
				group := choice.Shuffled(dice, r.Servers)[:r.majority()]
				r.only(group...)
				with.meanwhile(group)
				r.setFaults(faults)
			})
		}
	}
	r.step("the faults end")
	calm()
}

// randomLog mixes faults with commands for every server that says it leads.
func randomLog(with randomFaults) func(*run) {
	return func(r *run) {
		with := with // each run fills in its own
		with.meanwhile = func(group []*server) { r.agree(group...) }
		with.work = func(dice *rand.Rand) {
			for _, s := range r.Servers {
				if s.Leads() {
					for range choice.Pick(dice, 0, 0, 1, 1, 2, 5) {
						s.Propose()
					}
				}
			}
		}
		r.agree()
		r.playRandom(with)
		r.converge()
	}
}
