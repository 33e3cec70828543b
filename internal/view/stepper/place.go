package stepper

import (
	"github.com/raftlab/raftlab/internal/view/timeline"
)

// place is where the reader stands in a run, and how much of it they want to see.
type place struct {
	*timeline.Timeline
	at     int
	since  int // changes are marked from this moment
	filter timeline.Filter
}

func newPlace(t *timeline.Timeline) place {
	p := place{Timeline: t, filter: timeline.Filter{Level: timeline.Detail, Lane: timeline.None}}
	p.goToStep(0)
	return p
}

// goTo reports whether there was a moment to go to.
func (p *place) goTo(moment int) bool {
	if moment != timeline.None {
		p.at, p.since = moment, moment-1
	}
	return moment != timeline.None
}

// goToOpening goes to the first wrong step, or as near to the cause as is known.
func (p *place) goToOpening() bool {
	if p.Failure != nil {
		p.at, p.since = p.Failure.Opening.Moment, p.Failure.Opening.Since
	}
	return p.Failure != nil
}

// isAtFailure is true of the opening and of the verdict.
func (p *place) isAtFailure() bool {
	return p.Failure != nil && (p.at == p.Failure.Moment || p.at == p.Failure.Opening.Moment && !p.Failure.Expected)
}

func (p *place) goToStep(index int) {
	step := p.Steps[min(max(index, 0), len(p.Steps)-1)]
	p.at, p.since = step.Last, step.First-1
}

// stepForward first finishes a step that the reader is in the middle of.
func (p *place) stepForward() {
	index := p.StepAt(p.at)
	if p.at == p.Steps[index].Last {
		index++
	}
	p.goToStep(index)
}

func (p *place) currentStep() timeline.Step { return p.Steps[p.StepAt(p.at)] }

func (p *place) nextLane() {
	if p.filter.Lane++; p.filter.Lane == len(p.Lanes) {
		p.filter.Lane = timeline.None
	}
}

// lanes returns the servers, or the clients, that the filter shows.
func (p *place) lanes(servers bool) []*timeline.Lane {
	var lanes []*timeline.Lane
	for i := range p.Lanes {
		if p.Lanes[i].Server == servers && (p.filter.Lane == timeline.None || p.filter.Lane == i) {
			lanes = append(lanes, &p.Lanes[i])
		}
	}
	return lanes
}
