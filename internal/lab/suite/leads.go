package suite

import (
	"context"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// The budgets are counts, so the same code gets the same runs.
const (
	// watchedEvents is how much of a run is watched. Prints are not counted, and they cannot bring so few events up to any limit of a worker.
	watchedEvents = 2500
	// aimedRuns is how many runs are aimed at each kind of wrong step, for at most maxLeads kinds.
	aimedRuns = 160
	maxLeads  = 2
)

// Lead is a wrong step in a run that passed. It shows where to search next.
type Lead struct {
	diagnose.Mark
	search scenario.Scenario
	// job is the run, and seen its steps as far as the wrong one.
	job  Job
	seen plan.Plan
}

// Review is what the probes saw in one run of a search.
type Review struct {
	diagnose.Review
	Leads []Lead
	// Failed says that the run did not pass.
	Failed bool
}

// Review watches a run of the search s.
func (p *Program) Review(ctx context.Context, s scenario.Scenario, job Job) (review Review, err error) {
	worker, err := p.Probed()
	if err != nil {
		return review, err
	}
	outcome, run, err := worker.watch(ctx, job, wire.Watch{Only: true, Events: watchedEvents})
	if review.Failed = outcome.Status == record.Fail; err != nil {
		return review, err
	}
	// What is reviewed is anyone's code in any state. A mistake here must not cost a grade.
	defer func() {
		if recover() != nil {
			review.Review, review.Leads = diagnose.Review{Unread: diagnose.Situations}, nil
		}
	}()
	review.Review = diagnose.ReviewOf(run, p.reading(ctx, worker))
	settings := len(job.Script.Lines) - len(job.Script.Actions())
	for _, mark := range review.Marks {
		seen := plan.Of(job.Script)
		if played := mark.Line - settings; 0 < played && played < len(seen.Steps) {
			seen.Steps = seen.Steps[:played]
		}
		if s.Space.Disks || !mark.NeedsDisk {
			review.Leads = append(review.Leads, Lead{mark, s, job.unwatched(), seen})
		}
	}
	return review, ctx.Err()
}

// Aimed returns the runs that try to turn the wrong step into a failure. They depend
// on the kind of step and on the script, but on no line of the student's code.
func (l Lead) Aimed() (jobs []Job) {
	dice := rand.New(rand.NewPCG(l.job.Seed, uint64(crc32.ChecksumIEEE([]byte(l.Kind)))))
	target := plan.Target{Deed: l.Deed, IsUnsaved: l.NeedsDisk}
	for i := range aimedRuns {
		if job, space := l.job, l.search.Space; i%4 == 0 { // the same seed and steps lead to the same wrong step
			jobs = append(jobs, job.playing(l.search, space.Around(dice, l.seen, target)))
		} else {
			job.Seed = uint64(dice.Uint32())
			jobs = append(jobs, job.playing(l.search, space.Toward(dice, target)))
		}
	}
	return jobs
}

func (j Job) playing(search scenario.Scenario, steps plan.Plan) Job {
	j.Scenario, j.Script = search.Name, search.ScriptOf(steps, j.Seed)
	return j
}

// AddLeads keeps one lead of each kind, and a sure one if there is any.
func AddLeads(known []Lead, found ...Lead) []Lead {
	for _, lead := range found {
		switch i := slices.IndexFunc(known, func(old Lead) bool { return old.Kind == lead.Kind }); {
		case i < 0:
			known = append(known, lead)
		case lead.IsSure && !known[i].IsSure:
			known[i] = lead
		}
	}
	return known
}

// Warnings tells of the wrong steps that no run has made harmful. A step that only
// seems to be unsaved is played again with a restart after it, which shows what the disk holds.
func (p *Program) Warnings(ctx context.Context, leads []Lead) (warnings []record.Check, err error) {
	for _, lead := range leads {
		if !lead.IsSure && lead.NeedsDisk {
			review, err := p.Review(ctx, lead.search, lead.job.playing(lead.search, plan.Of(lead.job.Script).Restarting(lead.Deed)))
			if err != nil {
				return nil, err
			}
			lead = AddLeads([]Lead{lead}, review.Leads...)[0]
		}
		if lead.IsSure {
			warnings = append(warnings, *lead.Warning())
		}
	}
	return warnings, nil
}

// Pursuit is how a search for the harm of wrong steps has ended.
type Pursuit struct {
	// Failure is a run that broke a rule which is judged from outside. It is nil if none did.
	Failure  *Outcome
	Warnings []record.Check
}

// IsPursued is true of the tests that end with [Program.Pursue]: the searches of a bare Raft.
func IsPursued(s scenario.Scenario) bool {
	return s.Space != nil && s.Stage.Layer() == scenario.Replication.Layer() && s.Stage != scenario.Membership
}

// Pursue is the last part of a search whose runs have passed. It watches a few short runs
// from inside, and searches around each wrong step that it sees. The runs get the Seed and the Env of like.
func (p *Program) Pursue(ctx context.Context, s scenario.Scenario, like Job, atOnce int) (Pursuit, error) {
	jobs, leads, err := p.findLeads(ctx, s, Job{Seed: like.Seed, Env: like.Env})
	if _, isCompilers := errors.AsType[*BuildError](err); isCompilers { // only the probes are at fault
		return Pursuit{}, nil
	} else if err != nil {
		return Pursuit{}, err
	}
	for _, lead := range leads[:min(len(leads), maxLeads)] {
		jobs = append(jobs, lead.Aimed()...)
	}
	for outcome, err := range p.Test(ctx, jobs, atOnce) {
		if err != nil || outcome.Status == record.Fail {
			return Pursuit{Failure: &outcome}, err
		}
	}
	warnings, err := p.Warnings(ctx, leads)
	return Pursuit{Warnings: warnings}, err
}

// findLeads also returns the runs that failed. Such a failure counts only if it comes again with no probes.
func (p *Program) findLeads(ctx context.Context, s scenario.Scenario, like Job) (failed []Job, leads []Lead, err error) {
	dice := rand.New(rand.NewPCG(like.Seed, uint64(crc32.ChecksumIEEE([]byte(s.Name)))))
	for _, draw := range []func(*rand.Rand) plan.Plan{s.Space.Tour, s.Space.Fresh, s.Space.Fresh} {
		job := like.playing(s, draw(dice))
		review, err := p.Review(ctx, s, job)
		if err != nil {
			return nil, nil, err
		}
		if leads = AddLeads(leads, review.Leads...); review.Failed {
			failed = append(failed, job)
		}
	}
	return failed, leads, nil
}
