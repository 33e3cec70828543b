package roster

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Overrides is the scores that the staff have set by hand.
type Overrides struct {
	*table
	overrides []report.Override // one for each row
}

var (
	overrideColumns = columns{"student": "student", "name": "student", "points": "points", "score": "points", "reason": "reason"}
	// A third decimal would be lost, and "1,000" could be either of two numbers.
	pointsPattern = regexp.MustCompile(`^[+-]?\d{1,7}([.,]\d{1,2}0*)?$`)
	thousands     = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// LoadOverrides reads a sheet of student, points and reason. Points with a sign
// are added to the grade, and others replace it.
func LoadOverrides(file string) (*Overrides, error) {
	t, err := readTable(file, overrideColumns, func(names []string) bool {
		return slices.Contains(names, "student") && slices.Contains(names, "points") && slices.Contains(names, "reason")
	}, "the columns student, points and reason")
	if err != nil {
		return nil, err
	}
	o := &Overrides{table: t}
	for _, r := range t.rows {
		written := strings.Replace(r.cells["points"], "−", "-", 1)
		points, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64)
		switch {
		case err != nil || !pointsPattern.MatchString(written) || thousands.MatchString(written):
			return nil, t.errorAt(r, "the points are %q; write a score such as 92.5, or a change such as +3 or -10", written)
		case strings.Join(r.surplus, "") != "":
			return nil, t.errorAt(r, "the row has more cells than the header; put a cell that holds %q in double quotes", t.separator)
		case r.cells["reason"] == "":
			return nil, t.errorAt(r, "the override has no reason")
		}
		o.overrides = append(o.overrides, report.Override{Points: report.Points(points), Added: strings.ContainsAny(written, "+-"), Reason: r.cells["reason"]})
	}
	return o, nil
}

// Apply makes these the report's only overrides. Each must name one submission,
// unless the report is a shard.
func (o *Overrides) Apply(graded *report.Report) error {
	chosen := map[int]int{} // the row for each submission
	for i, r := range o.rows {
		fits := named(r.cells["student"], graded.Submissions)
		switch {
		case len(fits) == 0 && graded.Shard.Count > 0:
			continue
		case len(fits) == 0:
			return o.errorAt(r, "no submission or student is named %q", r.cells["student"])
		case len(fits) > 1:
			return o.errorAt(r, "%q could be %q or %q", r.cells["student"], graded.Submissions[fits[0]].Name, graded.Submissions[fits[1]].Name)
		}
		if earlier, twice := chosen[fits[0]]; twice {
			return o.errorAt(r, "%s has an override on line %d too", graded.Submissions[fits[0]].Name, o.rows[earlier].line)
		}
		chosen[fits[0]] = i
	}
	for i := range graded.Submissions {
		var override *report.Override
		if row, ok := chosen[i]; ok {
			override = &o.overrides[row]
		}
		graded.Submissions[i].Overrule(override, graded.Submissions[i].Graded())
	}
	return nil
}

// named returns the places of the submissions that a name could mean.
func named(name string, submissions []report.Submission) []int {
	var fits []int
	for i, s := range submissions {
		if s.Name == name {
			return []int{i}
		}
		if slices.ContainsFunc(append([]report.Student{{Name: s.Name}}, s.Students...), func(student report.Student) bool {
			return slices.Contains(handlesOf(student), strings.ToLower(name)) || slices.Contains(spellingsOf(student), fold(name))
		}) {
			fits = append(fits, i)
		}
	}
	return fits
}
