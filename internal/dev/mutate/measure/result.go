package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/raftlab/raftlab/internal/dev/mutate"
	"github.com/raftlab/raftlab/lab/record"
)

type fate string

const (
	killed fate = "killed"
	// A mutant that is hunted passed the grade, and failed in a hunt.
	hunted   fate = "hunted"
	survived fate = "survived"
	// One that is unchanged survived with the digests of the original.
	unchanged fate = "unchanged"
	notBuilt  fate = "not built"
)

func (f fate) isSurvivor() bool { return f == survived || f == unchanged }

// result is what became of a mutant. One that was killed has the first finding, and its first test.
type result struct {
	number     int
	mutant     mutate.Mutant
	fate       fate
	test, rule string
	finding    record.Finding
}

func (r result) isLocated() bool {
	return slices.ContainsFunc(r.finding.Where, func(p record.Place) bool {
		return p.File == r.mutant.File && p.Function == r.mutant.Function
	})
}

const header = "number\tkind\tplace\tfunction\tedit\tfate\ttest\trule\tcertainty\tfirst\tsecond\tthird\tlocated\tsummary"

func (r result) row() string {
	m, places, located := r.mutant, make([]string, 3), ""
	for i, place := range r.finding.Where[:min(len(places), len(r.finding.Where))] {
		places[i] = place.String()
	}
	if r.fate == killed {
		located = fmt.Sprint(r.isLocated())
	}
	return fmt.Sprintf("%d\t%s\t%s:%d\t%s\t%.200s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", r.number, m.Kind, m.File, m.Line, m.Function, m, r.fate,
		r.test, r.rule, r.finding.Certainty, strings.Join(places, "\t"), located, strings.Join(strings.Fields(r.finding.Summary), " "))
}

// summarize counts by kind. A mutant is misplaced if the finding claims a wrong step elsewhere.
func summarize(w io.Writer, results []result) {
	byKind := map[mutate.Kind][]result{}
	for _, r := range results {
		byKind[r.mutant.Kind] = append(byKind[r.mutant.Kind], r)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "kind\tdrawn\tnot built\tunchanged\tsurvived\thunted\tkilled\tlocated\tmisplaced\t")
	line := func(name mutate.Kind, results []result) {
		fates, located, misplaced := map[fate]int{}, 0, 0
		for _, r := range results {
			fates[r.fate]++
			if r.isLocated() {
				located++
			} else if r.finding.Certainty == record.WrongStep {
				misplaced++
			}
		}
		fmt.Fprintf(table, "%s\t%d\t", name, len(results))
		for _, n := range []int{fates[notBuilt], fates[unchanged], fates[survived], fates[hunted], fates[killed], located, misplaced} {
			fmt.Fprintf(table, "%d\t", n)
		}
		fmt.Fprintln(table)
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		line(kind, byKind[kind])
	}
	line("all", results)
	table.Flush()
}
