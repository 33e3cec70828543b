package search

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	// maxKept bounds the runs that a hunt goes on from.
	maxKept = 500
	// maxSeed keeps a seed short enough to type.
	maxSeed = 1_000_000_000
)

// guided goes on from the runs that have reached something new.
type guided struct {
	*hunter
	dice *rand.Rand
	// searches play scripts. The others can only be given new seeds.
	searches, others []scenario.Scenario
}

func newGuided(h *hunter) *guided {
	// With the count of earlier runs in the seed, a hunt that resumes does not repeat them.
	g := &guided{hunter: h, dice: rand.New(rand.NewPCG(h.Seed, uint64(h.memory.Runs)*uint64(h.Shards)+uint64(h.Shard)))}
	for _, s := range h.Scenarios {
		if s.Space != nil {
			g.searches = append(g.searches, s)
		} else {
			g.others = append(g.others, slices.Repeat([]scenario.Scenario{s}, s.Runs)...)
		}
	}
	return g
}

func (g *guided) isHunted(r run) bool {
	return slices.ContainsFunc(g.Scenarios, func(s scenario.Scenario) bool { return s.Name == r.Test })
}

// jobs begins with the failures of earlier hunts, which may have been mended since.
func (g *guided) jobs() iter.Seq[suite.Job] {
	return func(yield func(suite.Job) bool) {
		for _, old := range slices.Clone(g.memory.Failures) {
			if g.isHunted(old) && !yield(old.job()) {
				return
			}
		}
		for yield(g.draw()) {
		}
	}
}

func (g *guided) draw() suite.Job {
	// A whole scenario costs several times what a short script does.
	if len(g.searches) == 0 || len(g.others) > 0 && choice.OneIn(g.dice, 8) {
		return suite.Job{Scenario: choice.Pick(g.dice, g.others...).Name, Seed: g.dice.Uint64N(maxSeed)}
	}
	s := choice.Pick(g.dice, g.searches...)
	if from := g.promising(s); from != nil && !choice.OneIn(g.dice, 3) {
		from.Tries++
		return jobOf(s, s.Space.Vary(g.dice, plan.Of(from.job().Script)), from.Seed)
	}
	return jobOf(s, s.Space.Fresh(g.dice), g.dice.Uint64N(maxSeed))
}

func jobOf(search scenario.Scenario, p plan.Plan, seed uint64) suite.Job {
	return suite.Job{Scenario: search.Name, Seed: seed, Script: search.ScriptOf(p, seed)}
}

// promising returns the best of a few kept runs, or nil.
func (g *guided) promising(s scenario.Scenario) (best *kept) {
	candidates := slices.DeleteFunc(slices.Clone(g.memory.Kept), func(k *kept) bool { return k.Test != s.Name })
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc([]*kept{choice.Pick(g.dice, candidates...), choice.Pick(g.dice, candidates...), choice.Pick(g.dice, candidates...)}, byPromise)
}

// byPromise prefers a run that showed much, and has seldom been gone on from.
func byPromise(a, b *kept) int { return cmp.Compare(a.Novelty*(b.Tries+1), b.Novelty*(a.Tries+1)) }

func (g *guided) learn(job suite.Job, novelty int) {
	if job.Script == nil || novelty == 0 {
		return
	}
	// The first runs of a hunt find everything new, and are no better for that.
	g.memory.Kept = append(g.memory.Kept, &kept{run: runOf(job), Novelty: min(novelty, newStatement)})
	if len(g.memory.Kept) > maxKept {
		worst := slices.Index(g.memory.Kept, slices.MinFunc(g.memory.Kept, byPromise))
		g.memory.Kept = slices.Delete(g.memory.Kept, worst, worst+1)
	}
}
