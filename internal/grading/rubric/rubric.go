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
	"github.com/raftlab/raftlab/lab/record"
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
	version = 3

	shares, perTest, allOrNothing = "shares", "per-test", "all-or-nothing"
	required, ordinary            = "required", "ordinary"
	scored, unscored              = "scored", "unscored"
)

// Rubric is the rules. See default.toml for what each field means.
type Rubric struct {
	Version      int                `toml:"version"`
	Credit       string             `toml:"credit"`
	BasicTests   string             `toml:"basic_tests"`
	BeyondCourse string             `toml:"beyond_course"`
	Layout       string             `toml:"layout"`
	Require      []string           `toml:"require"`
	Costs        Costs              `toml:"costs"`
	Tests        map[string]float64 `toml:"tests"`
	Weights      map[string]float64 `toml:"weights"`
	Scripts      string             `toml:"scripts"`

	hidden []*hidden.Script
	// wasPerFault marks a rubric that was written for the scoring of version 2.
	wasPerFault bool
}

// Costs has a cost for each severity.
type Costs struct{ Safety, Crash, Liveness, Race, Budget Cost }

// Cost bounds what the failures of one severity lose, in percent of the whole.
type Cost struct {
	Least float64
	Most  *float64
	// Whole is version 2's name for Least. Its Stage is read, and has no effect.
	Whole, Stage *float64
}

func (c *Costs) of(severity record.Severity) *Cost {
	return map[record.Severity]*Cost{
		record.SafetyHarm: &c.Safety, record.CrashHarm: &c.Crash, record.LivenessHarm: &c.Liveness, record.RaceHarm: &c.Race, record.BudgetHarm: &c.Budget,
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
	rules := fmt.Appendln(nil, r.Credit, r.BasicTests, r.BeyondCourse, r.Layout, slices.Sorted(slices.Values(r.Require)), r.Weights, r.Tests)
	for _, severity := range record.Severities() {
		rules = fmt.Appendln(rules, severity, r.Costs.of(severity).Least, r.Costs.of(severity).most())
	}
	for _, script := range r.hidden {
		rules = fmt.Appendln(rules, script.TestName(), script.Hash())
	}
	sum := sha256.Sum256(rules)
	return fmt.Sprintf("%x", sum[:6])
}

// Notes says what the rubric's owner should know about how it was read.
func (r *Rubric) Notes() []string {
	if !r.wasPerFault {
		return nil
	}
	return []string{`the rubric asks for "per-fault" credit, which could reward missing work. It is scored by "shares", so a score ` +
		`may differ from one that you stored under this rubric, and a "stage" in [costs] has no effect. Write version = 3 and credit = "shares" to end this note`}
}

// Hidden returns the scripts of the folder that the rubric names.
func (r *Rubric) Hidden() []*hidden.Script { return r.hidden }

// Grades reports whether a stage is to be run at all.
func (r *Rubric) Grades(stage string) bool {
	_, listed := r.Weights[stage]
	return listed
}

// For returns the rules for grading under a --part and a --test. Where those may ask for
// a lab beyond Raft and its service, and the rubric gives it no points, it has its usual ones.
func (r *Rubric) For(part, test string) *Rubric {
	rules := *r
	rules.Weights = maps.Clone(r.Weights)
	for _, asked := range scenario.Parts() {
		stages := slices.DeleteFunc(scenario.Stages(), func(s scenario.Stage) bool { return s.Part() != asked || s.Core() })
		if asked != part && test == "" || slices.ContainsFunc(stages, func(s scenario.Stage) bool { return r.Weights[string(s)] > 0 }) {
			continue
		}
		for _, stage := range stages {
			rules.Weights[string(stage)] = float64(stage.Points())
		}
	}
	return &rules
}
