package rubric

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/hidden"
	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

const (
	maxMegabytes = 1
	maxWeight    = 1e6
	// scriptPoints is what a rubric's scripts are worth together, unless it says.
	scriptPoints = 10
)

func decode(text []byte, into *Rubric) error {
	return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
}

// Load reads a rubric. A setting that it leaves out keeps the default of its
// version, and one that names no version is of version 1.
func Load(file string) (*Rubric, error) {
	text, err := fileio.ReadText(file, maxMegabytes)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fmt.Errorf("the rubric %s is empty", file)
	}

	written := Rubric{Version: 1}
	err = decode(text, &written)
	if written.Version < 1 || written.Version > version {
		return nil, fmt.Errorf("%s is a rubric of version %d, and this raftlab reads versions 1 to %d", file, written.Version, version)
	}
	r := defaultsOf(written.Version)
	if err := cmp.Or(err, decode(text, r)); err != nil {
		return nil, explain(file, err)
	}
	r.upgrade()
	if r.Scripts != "" {
		folder := filepath.FromSlash(r.Scripts)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(file), folder)
		}
		if r.hidden, err = hidden.ReadFolder(folder); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, lineOf("scripts", text), err)
		}
	}
	if key, err := r.tidy(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file, lineOf(key, text), err)
	}
	return r, nil
}

func explain(file string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key, known := unknown.Errors[0].Key(), "version, credit, basic_tests, beyond_course, layout, require, scripts, [costs], [tests] and [weights]"
		if len(key) > 1 {
			known = "safety, crash, liveness, race and budget, each with least and most"
		}
		return fmt.Errorf("%s:%d: there is no setting %q; there are %s", file, line, strings.Join(key, "."), known)
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s:%d: %w", file, line, err)
	}
	return fmt.Errorf("%s: %w", file, err)
}

func defaultsOf(version int) *Rubric {
	r := Default()
	r.Weights = nil // a table of weights replaces the default one
	switch version {
	case 1:
		r.Credit, r.BasicTests = perTest, ordinary
	case 2:
		r.Credit = report.PerFault
	}
	return r
}

// upgrade gives the settings of earlier versions their present names.
func (r *Rubric) upgrade() {
	r.Version = version
	if r.wasPerFault = strings.EqualFold(strings.TrimSpace(r.Credit), report.PerFault); r.wasPerFault {
		r.Credit = shares
	}
	for _, severity := range record.Severities() {
		cost := r.Costs.of(severity)
		if cost.Whole != nil {
			cost.Least = *cost.Whole
		}
		cost.Whole, cost.Stage = nil, nil
	}
}

// tidy puts names in lower case and checks them. With an error it names the key at fault.
func (r *Rubric) tidy() (key string, err error) {
	if r.Credit, err = oneOf("credit", r.Credit, shares, perTest, allOrNothing); err != nil {
		return "credit", err
	}
	if r.BasicTests, err = oneOf("basic_tests", r.BasicTests, required, ordinary); err != nil {
		return "basic_tests", err
	}
	if r.BeyondCourse, err = oneOf("beyond_course", r.BeyondCourse, scored, unscored); err != nil {
		return "beyond_course", err
	}
	if r.Layout != "" {
		if r.Layout, err = oneOf("layout", r.Layout, layout.Names()...); err != nil {
			return "layout", err
		}
	}
	for _, severity := range record.Severities() {
		cost := r.Costs.of(severity)
		for _, percent := range []float64{cost.Least, cost.most()} {
			if isInRange := 0 <= percent && percent <= 100; !isInRange {
				return string(severity), fmt.Errorf("a cost of %s is %v; it must be from 0 to 100 percent", severity, percent)
			}
		}
	}
	if key, err = tidyWeights(&r.Tests, "test", r.testNames()); err != nil {
		return key, err
	}
	if r.Weights == nil {
		r.Weights = Default().Weights
	}
	if key, err = tidyWeights(&r.Weights, "stage", r.stageNames()); err != nil {
		return key, err
	}
	if r.hidden != nil && !r.Grades(hidden.Stage) {
		r.Weights[hidden.Stage] = scriptPoints
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(r.Weights)), func(weight float64) bool { return weight > 0 }) {
		return "[weights]", errors.New("no stage has any points")
	}
	for i, written := range r.Require {
		if r.Require[i], err = oneOf("a required stage", written, slices.Sorted(maps.Keys(r.Weights))...); err != nil {
			return "require", err
		}
	}
	return "", nil
}

func tidyWeights(weights *map[string]float64, of string, names []string) (key string, err error) {
	tidied := map[string]float64{}
	for _, written := range slices.Sorted(maps.Keys(*weights)) {
		name, err := oneOf("a "+of, written, names...)
		if err != nil {
			return written, err
		}
		if _, twice := tidied[name]; twice {
			return written, fmt.Errorf("the %s %s has two weights", of, name)
		}
		weight := (*weights)[written]
		if isInRange := 0 <= weight && weight <= maxWeight; !isInRange {
			return written, fmt.Errorf("the weight of %s is %v; it must be from 0 to %d", name, weight, int(maxWeight))
		}
		tidied[name] = weight
	}
	if len(tidied) > 0 {
		*weights = tidied
	}
	return "", nil
}

func (r *Rubric) stageNames() []string {
	var names []string
	if r.hidden != nil {
		names = append(names, hidden.Stage)
	}
	for _, stage := range scenario.Stages() {
		names = append(names, string(stage))
	}
	return names
}

func (r *Rubric) testNames() []string {
	var names []string
	for _, script := range r.hidden {
		names = append(names, script.TestName())
	}
	for _, s := range scenario.All() {
		names = append(names, s.Name)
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
