// Package rubric turns the verdicts of tests into points, by rules that a TA
// keeps in a small TOML file.
package rubric

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/scenario"
)

//go:embed default.toml
var defaultSettings []byte

// DefaultText is the default rubric, with a comment on each setting.
func DefaultText() []byte {
	text := slices.Clone(defaultSettings)
	for _, stage := range scenario.Stages() {
		switch {
		case stage.Core():
			text = fmt.Appendf(text, "%s = %d\n", stage, stage.Points())
		case stage.Points() > 0:
			text = fmt.Appendf(text, "%s = 0 # %d under --part %s\n", stage, stage.Points(), stage.Part())
		default:
			text = fmt.Appendf(text, "%s = 0 # a challenge\n", stage)
		}
	}
	return text
}

const (
	version = 2

	perFault, perTest, allOrNothing = "per-fault", "per-test", "all-or-nothing"
	required, ordinary              = "required", "ordinary"
	scored, unscored                = "scored", "unscored"
)

// Rubric is the rules. See default.toml for what each field means.
type Rubric struct {
	Version      int                `toml:"version"`
	Credit       string             `toml:"credit"`
	BasicTests   string             `toml:"basic_tests"`
	BeyondCourse string             `toml:"beyond_course"`
	Require      []string           `toml:"require"`
	Costs        Costs              `toml:"costs"`
	Tests        map[string]float64 `toml:"tests"`
	Weights      map[string]float64 `toml:"weights"`
	Scripts      string             `toml:"scripts"`

	hidden []*hidden.Script
}

// Costs has a cost for each severity.
type Costs struct{ Safety, Crash, Liveness, Race, Budget Cost }

// Cost is what one fault costs, in percent of its Stage or of the Whole,
// whichever is more. Most, if set, bounds all faults of the severity together.
type Cost struct {
	Stage, Whole float64
	Most         *float64
}

func (c Costs) of(severity report.Severity) Cost {
	return map[report.Severity]Cost{
		report.Safety: c.Safety, report.Crash: c.Crash, report.Liveness: c.Liveness, report.Race: c.Race, report.Budget: c.Budget,
	}[severity]
}

func (c Cost) most() float64 {
	if c.Most == nil {
		return 100
	}
	return *c.Most
}

// Default returns the rubric that holds when no other is given.
func Default() *Rubric {
	var r Rubric
	if err := decode(DefaultText(), &r); err != nil {
		panic(err) // the file is ours
	}
	return &r
}

// Hash is equal for two rubrics with the same rules.
func (r *Rubric) Hash() string {
	rules := fmt.Append(nil, r.Credit, r.BeyondCourse, slices.Sorted(slices.Values(r.Require)), r.Weights)
	if r.Version > 1 {
		rules = fmt.Append(rules, r.BasicTests, r.Tests)
		for _, severity := range report.Severities() {
			cost := r.Costs.of(severity)
			rules = fmt.Append(rules, severity, cost.Stage, cost.Whole, cost.most())
		}
	}
	for _, script := range r.hidden {
		rules = fmt.Append(rules, script.TestName(), script.Seed, script.Lines)
	}
	sum := sha256.Sum256(rules)
	return fmt.Sprintf("%x", sum[:6])
}

// Hidden returns the scripts of the folder that the rubric names.
func (r *Rubric) Hidden() []*hidden.Script { return r.hidden }

// Grades reports whether a stage is to be run at all.
func (r *Rubric) Grades(stage string) bool {
	_, listed := r.Weights[stage]
	return listed
}

// For returns the rules for grading one part. Where that is a lab beyond Raft
// and its service, and the rubric gives it no points, it has its usual ones.
func (r *Rubric) For(part string) *Rubric {
	stages := slices.DeleteFunc(scenario.Stages(), func(s scenario.Stage) bool { return s.Part() != part || s.Core() })
	if len(stages) == 0 || slices.ContainsFunc(stages, func(s scenario.Stage) bool { return r.Weights[string(s)] > 0 }) {
		return r
	}
	rules := *r
	rules.Weights = maps.Clone(r.Weights)
	for _, stage := range stages {
		rules.Weights[string(stage)] = float64(stage.Points())
	}
	return &rules
}
