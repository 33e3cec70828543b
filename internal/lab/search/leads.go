package search

import (
	"context"
	"iter"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// watchEvery is how seldom a run is watched for no special reason. To watch a run costs several times as much as to play it.
const watchEvery = 100

// watching is what a hunt learns by playing a few of its runs again, and reading the servers' state.
type watching struct {
	leads []suite.Lead
	// aimed is the runs that go before any others.
	aimed []suite.Job
}

// isWorthWatching prefers a run that has reached a new statement, since a new situation nearly always does that.
func (h *hunter) isWorthWatching(job suite.Job, novelty int) bool {
	return h.Program != nil && job.Script != nil && (novelty >= newStatement || h.report.Runs%watchEvery == 1)
}

func (h *hunter) watch(ctx context.Context, job suite.Job) error {
	s, err := scenario.Find(job.Scenario)
	if err != nil || !s.Stage.Core() {
		return err
	}
	review, err := h.Program.Review(ctx, s, job)
	if err != nil {
		return err
	}
	h.report.Situations.add(review.Review)
	for _, lead := range review.Leads {
		known := len(h.leads)
		h.leads = suite.AddLeads(h.leads, lead)
		// A kind of step that is already known gets more runs too, until such runs are half of the hunt.
		hasRoom := 2*(h.report.Aimed+len(h.aimed)) < h.report.Runs
		if h.Exhaustive == 0 && (len(h.leads) > known || hasRoom) {
			h.aimed = append(h.aimed, lead.Aimed()...)
		}
	}
	return nil
}

// aimedFirst yields the jobs, and between them those that are aimed at wrong steps.
func (h *hunter) aimedFirst(jobs iter.Seq[suite.Job]) iter.Seq[suite.Job] {
	return func(yield func(suite.Job) bool) {
		for job := range jobs {
			if !yield(job) {
				return
			}
			for len(h.aimed) > 0 {
				job, h.aimed = h.aimed[0], h.aimed[1:]
				if h.report.Aimed++; !yield(job) {
					return
				}
			}
		}
	}
}

func (h *hunter) warn(ctx context.Context) (warnings []record.Check, err error) {
	if len(h.report.Failures) > 0 || len(h.leads) == 0 {
		return nil, nil
	}
	return h.Program.Warnings(context.WithoutCancel(ctx), h.leads)
}
