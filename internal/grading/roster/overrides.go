package roster

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Overrides is the changes that the staff have made to scores, from any number of sheets.
type Overrides []override

type override struct {
	report.Change
	student string
	file    string
	line    int
}

func (o override) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", o.file, o.line, fmt.Sprintf(format, args...))
}

var overrideLayout = layout{
	columns: map[string]string{"student": "student", "name": "student", "points": "points", "score": "points", "reason": "reason", "meant": "meant"},
	isHeader: func(names []string) bool {
		return slices.Contains(names, "student") && slices.Contains(names, "points") && slices.Contains(names, "reason")
	},
	wanted: "the columns student, points and reason",
}

// LoadOverrides reads sheets of student, points and reason.
func LoadOverrides(files ...string) (all Overrides, err error) {
	for _, file := range files {
		t, err := readTable(file, overrideLayout)
		if err != nil {
			return nil, err
		}
		for _, r := range t.rows {
			c, err := t.values(r)
			if err != nil {
				return nil, err
			}
			if c["points"]+c["reason"] == "" { // a sheet may list the whole class
				continue
			}
			o := override{student: c["student"], file: file, line: r.line}
			if o.Change, err = readChange(c); err != nil {
				return nil, o.errorf("%v", err)
			}
			all = append(all, o)
		}
	}
	return all, nil
}

var (
	// A third decimal would be lost, and "1,000" could be either of two numbers.
	pointsPattern = regexp.MustCompile(`^[+-]?\d{1,7}([.,]\d{1,2}0*)?$`)
	thousands     = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
)

func readChange(c map[string]string) (report.Change, error) {
	// An apostrophe is how a spreadsheet is made to keep a sign.
	written, isPercent := strings.CutSuffix(strings.TrimPrefix(strings.Replace(c["points"], "−", "-", 1), "'"), "%")
	written = strings.TrimSpace(written)
	points, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64)
	meant, isKnown := map[string]bool{"yes": true, "true": true, "x": true, "no": false, "false": false, "": false}[strings.ToLower(c["meant"])]
	switch {
	case err != nil || !pointsPattern.MatchString(written) || thousands.MatchString(written):
		err = fmt.Errorf("the points are %q; write a score such as 92.5 or 80%%, or a change such as +3 or -10%%", c["points"])
	case !isKnown:
		err = fmt.Errorf("the column meant has %q; write yes, or leave it empty", c["meant"])
	case c["reason"] == "":
		err = fmt.Errorf("the override of %s has no reason", c["student"])
	}
	return report.Change{Points: report.Points(points), Added: strings.ContainsAny(written, "+-"), Percent: isPercent, Meant: meant, Reason: c["reason"]}, err
}

// Apply adds these to the report's overrides. Each must name one submission,
// unless the report is a shard.
func (all Overrides) Apply(graded *report.Report) error {
	chosen, err := all.bySubmission(graded)
	for i, overrides := range chosen {
		var changes []report.Change
		for _, o := range overrides {
			changes = append(changes, o.Change)
		}
		s := &graded.Submissions[i]
		s.Overrule(s.Graded(), withChanges(s.Changes(), changes))
	}
	return err
}

// withChanges adds new changes to saved ones. A new change takes the place of
// one with the same reason, so a sheet can be given again, and can be corrected.
// A new score takes the place of an earlier new score.
func withChanges(saved, changes []report.Change) []report.Change {
	return append(slices.DeleteFunc(saved, func(old report.Change) bool {
		return slices.ContainsFunc(changes, func(c report.Change) bool { return strings.EqualFold(c.Reason, old.Reason) || !c.Added && !old.Added })
	}), changes...)
}

// CheckRange refuses a score below 0 or above the most, unless it is meant.
// That goes for saved overrides too, as another rubric may have moved the score.
func (all Overrides) CheckRange(graded *report.Report) error {
	for i, s := range graded.Submissions {
		if s.Override == nil || s.Override.Meant || !s.HasScore() || 0 <= s.Score && s.Score <= s.MaxScore {
			continue
		}
		complaint := fmt.Sprintf("%s would have %v of %v points (%s). Change the points or, if you mean it, write yes in a column named meant",
			s.Name, s.Score, s.MaxScore, s.Override.Reason)
		if chosen, _ := all.bySubmission(graded); chosen[i] != nil { // Apply has reported any error
			return chosen[i][len(chosen[i])-1].errorf("%s", complaint)
		}
		return fmt.Errorf("with a saved override, %s. A row with the same reason takes the place of the saved one", complaint)
	}
	return nil
}

func (all Overrides) bySubmission(graded *report.Report) (map[int][]override, error) {
	chosen, names := map[int][]override{}, newDirectory(graded.Submissions)
	for _, o := range all {
		fits := names.find(o.student)
		switch {
		case len(fits) == 0 && graded.Shard.Count > 0:
			continue
		case len(fits) == 0:
			return nil, o.errorf("no submission or student is named %q", o.student)
		case len(fits) > 1:
			return nil, o.errorf("%q could be %q or %q", o.student, graded.Submissions[fits[0]].Name, graded.Submissions[fits[1]].Name)
		}
		earlier, name := chosen[fits[0]], graded.Submissions[fits[0]].Name
		// Each member of a team may have the same row, and so may two sheets. It counts once.
		if i := slices.IndexFunc(earlier, func(other override) bool { return other.Change == o.Change }); i >= 0 {
			if other := earlier[i]; other.file == o.file && other.student == o.student && other.line != o.line {
				return nil, o.errorf("line %d is the same; remove one, or give each a reason of its own", other.line)
			}
			continue
		}
		if i := slices.IndexFunc(earlier, func(other override) bool { return !other.Added }); i >= 0 && !o.Added {
			return nil, o.errorf("the score of %s is set at %s:%d too; to add to a score, write a sign, as in +3", name, earlier[i].file, earlier[i].line)
		}
		chosen[fits[0]] = append(earlier, o)
	}
	return chosen, nil
}

// directory finds submissions by anything that they or their students are called.
type directory struct{ exact, handles, spellings map[string][]int }

func newDirectory(submissions []report.Submission) directory {
	d := directory{map[string][]int{}, map[string][]int{}, map[string][]int{}}
	for i, s := range submissions {
		d.exact[s.Name] = []int{i}
		for _, student := range append([]report.Student{{Name: s.Name}}, s.Students...) {
			for _, handle := range handlesOf(student) {
				d.handles[handle] = append(d.handles[handle], i)
			}
			for _, spelling := range spellingsOf(student) {
				d.spellings[spelling] = append(d.spellings[spelling], i)
			}
		}
	}
	return d
}

// find returns the places of the submissions that a name could mean.
func (d directory) find(name string) []int {
	fits := slices.Concat(d.handles[strings.ToLower(name)], d.spellings[fold(name)])
	// A namesake's row is numbered, so the name without a number is not enough for either.
	if exact := d.exact[name]; exact != nil && d.exact[name+" (2)"] == nil {
		return exact
	}
	return slices.Compact(slices.Sorted(slices.Values(fits)))
}
