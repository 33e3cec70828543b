package search

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Report is what a hunt has tried and found.
type Report struct {
	// Failures are as they were found. [suite.Program.Shrink] cuts one down.
	Failures []suite.Outcome
	Stages   []scenario.Stage
	// Unready names the basic scenarios that failed. Their stages were left out.
	Unready []string
	// Dropped has a sentence for each run of an earlier hunt that cannot be played.
	Dropped []string

	// Earlier counts the runs of the hunts that this one resumes.
	Runs, Earlier, Inconclusive int
	Events, States              int
	Simulated, CPU              time.Duration
	// Covered says just what an exhaustive hunt has tried.
	Covered string

	// Aimed counts the runs that were aimed at wrong steps. Warnings tells of those steps, if no run has failed.
	Aimed      int
	Warnings   []record.Check
	Situations Situations

	// Statements counts those in the packages that ran at all. NeverRan are among them.
	Statements int
	NeverRan   []record.Place
}

func (r *Report) count(outcome suite.Outcome) {
	r.Runs, r.Events, r.Simulated, r.CPU = r.Runs+1, r.Events+outcome.Events, r.Simulated+outcome.Simulated, r.CPU+outcome.CPU
	if outcome.Status == record.Inconclusive {
		r.Inconclusive++
	}
}

func (r *Report) describeCoverage(statements []record.Place, ran []uint32) {
	hasRun := func(site int) bool { return site < len(ran) && ran[site] != 0 }
	used := map[string]bool{}
	for site, place := range statements {
		used[path.Dir(place.File)] = used[path.Dir(place.File)] || hasRun(site)
	}
	for site, place := range statements {
		if site > 0 && used[path.Dir(place.File)] {
			if r.Statements++; !hasRun(site) {
				r.NeverRan = append(r.NeverRan, place)
			}
		}
	}
	slices.SortStableFunc(r.NeverRan, func(a, b record.Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
}

// Progress gives the counts so far, in a line.
func (r *Report) Progress() string {
	return fmt.Sprintf("%d runs, %d events, %.0f virtual minutes, %d states of the cluster", r.Runs, r.Events, r.Simulated.Minutes(), r.States)
}

// PrintProgress prints a line after 1, 2 and 4 seconds, and so on up to one a minute.
func PrintProgress(out io.Writer) func(*Report) {
	var began time.Time
	next := time.Second
	return func(r *Report) {
		if began.IsZero() {
			began = time.Now()
		}
		if elapsed := time.Since(began); elapsed >= next {
			fmt.Fprintf(out, "%6v  %s\n", elapsed.Round(time.Second), r.Progress())
			next += min(next, time.Minute)
		}
	}
}

// String says how much was tried and, if nothing was found, which lines never ran and which rules were not tested.
func (r *Report) String() string {
	lines := slices.Clone(r.Dropped)
	for _, basic := range r.Unready {
		lines = append(lines, fmt.Sprintf("%s fails, so its stage was left out.", basic))
	}
	if len(r.Stages) > 0 {
		lines = append(lines, fmt.Sprintf("Hunted in %s: %s.", strings.Trim(fmt.Sprint(r.Stages), "[]"), r.Progress()))
	}
	if r.Earlier > 0 {
		lines = append(lines, fmt.Sprintf("It went on from %d runs of earlier hunts.", r.Earlier))
	}
	if r.Inconclusive > 0 {
		lines = append(lines, fmt.Sprintf("Runs that were inconclusive: %d.", r.Inconclusive))
	}
	if r.Covered != "" {
		lines = append(lines, r.Covered)
	}
	if len(r.Failures) == 0 && r.Runs > 0 {
		lines = slices.Concat(lines, []string{"No run failed. That is no proof that none can."}, r.neverRan(), r.Situations.lines())
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "warning: "+warning.Summary())
	}
	return strings.Join(append(lines, ""), "\n")
}

func (r *Report) neverRan() (lines []string) {
	if r.Statements == 0 {
		return nil
	}
	if len(r.NeverRan) == 0 {
		return []string{fmt.Sprintf("All %d statements ran.", r.Statements)}
	}
	lines = []string{fmt.Sprintf("Of %d statements, these %d never ran, and so are untested:", r.Statements, len(r.NeverRan))}
	if r.Earlier > 0 {
		lines[0] = fmt.Sprintf("Of %d statements, these %d never ran in this hunt, though they may have in an earlier one:", r.Statements, len(r.NeverRan))
	}
	for file := range stretches(r.NeverRan, func(p record.Place) string { return p.File }) {
		lines = append(lines, describeFile(file)...)
	}
	return lines
}

// describeFile gives a line for each function, unless there are many, as in a logger that is turned off.
func describeFile(places []record.Place) (lines []string) {
	const most = 8
	for function := range stretches(places, func(p record.Place) string { return p.Function }) {
		var numbers []string
		for _, place := range function {
			numbers = slices.Compact(append(numbers, strconv.Itoa(place.Line)))
		}
		if len(numbers) > most {
			numbers = append(numbers[:most-1], fmt.Sprintf("and %d more", len(numbers)-most+1))
		}
		lines = append(lines, fmt.Sprintf("  %s:%s in %s", places[0].File, strings.Join(numbers, ", "), function[0].Function))
	}
	if len(lines) > 2*most {
		return append(lines[:most], fmt.Sprintf("  %s: more, in %d other functions", places[0].File, len(lines)-most))
	}
	return lines
}

// stretches yields each stretch of places that have the same key.
func stretches(places []record.Place, key func(record.Place) string) iter.Seq[[]record.Place] {
	return func(yield func([]record.Place) bool) {
		for rest := places; len(rest) > 0; {
			end := slices.IndexFunc(rest, func(p record.Place) bool { return key(p) != key(rest[0]) })
			if end < 0 {
				end = len(rest)
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
