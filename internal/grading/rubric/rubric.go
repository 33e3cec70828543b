// Package rubric turns the verdicts of tests into points, by rules that a TA
// keeps in a small TOML file.
package rubric

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/scenario"
)

// DefaultText is the default rubric, with a comment on each setting.
//
//go:embed default.toml
var DefaultText []byte

const (
	version      = 1
	maxMegabytes = 1
	maxWeight    = 1e6

	perTest, allOrNothing = "per-test", "all-or-nothing"
	scored, unscored      = "scored", "unscored"
)

// Rubric is the rules. See default.toml for what each field means.
type Rubric struct {
	Version      int                `toml:"version"`
	Credit       string             `toml:"credit"`
	BeyondCourse string             `toml:"beyond_course"`
	Require      []string           `toml:"require"`
	Weights      map[string]float64 `toml:"weights"`
}

// Default returns the rubric that holds when no other is given.
func Default() *Rubric {
	var r Rubric
	if err := toml.Unmarshal(DefaultText, &r); err != nil {
		panic(err) // the file is ours
	}
	return &r
}

// Load reads a rubric. A setting that it leaves out keeps its default.
func Load(file string) (*Rubric, error) {
	text, err := fileio.ReadText(file, maxMegabytes)
	if err != nil {
		return nil, err
	}

	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("the rubric %s is empty", file)
	}
	r := Default()
	r.Weights = nil
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(r)
	if r.Version != version {
		return nil, fmt.Errorf("%s is a rubric of version %d, and this raftlab reads version %d", file, r.Version, version)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: there is no setting %q; there are version, credit, beyond_course, require and [weights]",
			file, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return nil, fmt.Errorf("%s:%d: %w", file, line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if key, err := r.tidy(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, lineOf(key, text), err)
	}
	return r, nil
}

// tidy puts names in lower case and checks them. With an error it names the key at fault.
func (r *Rubric) tidy() (key string, err error) {
	if r.Credit, err = oneOf("credit", r.Credit, perTest, allOrNothing); err != nil {
		return "credit", err
	}
	if r.BeyondCourse, err = oneOf("beyond_course", r.BeyondCourse, scored, unscored); err != nil {
		return "beyond_course", err
	}
	if r.Weights == nil {
		r.Weights = Default().Weights
	}
	stages := stageNames()
	weights, total := map[string]float64{}, 0.0
	for _, written := range slices.Sorted(maps.Keys(r.Weights)) {
		stage, err := oneOf("a stage", written, stages...)
		if err != nil {
			return written, err
		}
		if _, twice := weights[stage]; twice {
			return written, fmt.Errorf("the stage %s has two weights", stage)
		}
		weight := r.Weights[written]
		if isInRange := 0 <= weight && weight <= maxWeight; !isInRange {
			return written, fmt.Errorf("the weight of %s is %v; it must be from 0 to %d", stage, weight, int(maxWeight))
		}
		weights[stage], total = weight, total+weight
	}
	if r.Weights = weights; total == 0 {
		return "[weights]", errors.New("no stage has any points")
	}
	for i, written := range r.Require {
		if r.Require[i], err = oneOf("a required stage", written, slices.Sorted(maps.Keys(weights))...); err != nil {
			return "require", err
		}
	}
	return "", nil
}

func stageNames() []string {
	var names []string
	for _, stage := range scenario.Stages() {
		names = append(names, string(stage))
	}
	return names
}

func oneOf(what, written string, valid ...string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(written))
	if !slices.Contains(valid, name) {
		return "", fmt.Errorf("%s cannot be %q; it can be %s", what, written, strings.Join(valid, ", "))
	}
	return name, nil
}

// lineOf finds the line that sets a key, which the decoder does not remember.
func lineOf(key string, text []byte) int {
	for i, line := range strings.Split(string(text), "\n") {
		if name, _, _ := strings.Cut(line, "="); strings.EqualFold(strings.Trim(name, " \t\r\"'"), key) {
			return i + 1
		}
	}
	return 1
}

// Hash is equal for two rubrics with the same rules.
func (r *Rubric) Hash() string {
	sum := sha256.Sum256(fmt.Append(nil, r.Credit, r.BeyondCourse, slices.Sorted(slices.Values(r.Require)), r.Weights))
	return fmt.Sprintf("%x", sum[:6])
}

// Grades reports whether a stage is to be run at all.
func (r *Rubric) Grades(stage string) bool {
	_, listed := r.Weights[stage]
	return listed
}

// Requires reports whether a stage counts against a generation that never had it.
func (r *Rubric) Requires(stage string) bool { return slices.Contains(r.Require, stage) }
