package drive

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/labrpc"
)

// CampaignTime is how long a chosen candidate gets. It needs luck with the timers.
const CampaignTime = 15 * time.Second

// election is the network steered so that only some candidates can win.
type election struct {
	run        *Run
	candidates []*lab.Server
	oldTerm    int
	// asked counts the requests that the candidates have sent to each server while they did not lead.
	asked map[*lab.Server]int
	stops []func()
}

// watchElection begins an election whose steering is left to the caller.
func (r *Run) watchElection(candidates ...*lab.Server) *election {
	e := &election{run: r, candidates: candidates, asked: map[*lab.Server]int{}}
	for _, candidate := range candidates {
		e.oldTerm = max(e.oldTerm, candidate.Term())
	}
	e.stops = append(e.stops, r.Observe(func(event *record.Event) {
		if sender := r.Server(event.Node); IsCall(event) && slices.Contains(candidates, sender) && !sender.Leads() {
			e.asked[r.Server(event.Peer)]++
		}
	}))
	return e
}

// callElection leaves a candidate alone with voters, and loses the voters' own
// requests so that none of them can win.
func (r *Run) callElection(candidate *lab.Server, voters ...*lab.Server) *election {
	r.Only(append(slices.Clip(voters), candidate)...)
	stop := r.Intercept(labrpc.Drop, Requests, From(voters...))
	e := r.watchElection(candidate)
	e.stops = append(e.stops, func() { stop() })
	return e
}

func (e *election) isWon() bool {
	leader := e.run.Leader(e.candidates...)
	return leader != nil && leader.Term() > e.oldTerm
}

func (e *election) end() {
	for _, stop := range e.stops {
		stop()
	}
}

// TryToElect has a candidate stand, alone with voters. It returns in the very
// instant that the candidate wins, before a heartbeat of its has arrived. It may
// not win, if its log is behind: that is no failure.
func (r *Run) TryToElect(limit time.Duration, candidate *lab.Server, voters ...*lab.Server) bool {
	e := r.callElection(candidate, voters...)
	defer e.end()
	return r.Await(limit, e.isWon)
}

// headStart pauses the voters until the candidate's term is well past theirs.
// Or else they time out as often as it does, and have always just voted for themselves.
func (r *Run) headStart(candidate *lab.Server, voters []*lab.Server) {
	theirs := 0
	for _, x := range voters {
		theirs = max(theirs, x.Term())
		defer r.Moves().PauseToSteer(x.Name)()
	}
	r.Await(2*Timeout, func() bool { return candidate.Term() > theirs+2 })
}
