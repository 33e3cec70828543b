package roster

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

const strangersNote = "these were graded, and match no one student of the roster: "

// Apply tells each submission's students what the roster knows of them, and
// gives a row to those who have no submission. A shard cannot tell who they are.
// The column, if there is one, names the assignment in a gradebook.
func (r *Roster) Apply(graded *report.Report, column string) {
	overridden := slices.DeleteFunc(slices.Clone(graded.Submissions), func(s report.Submission) bool { return s.HandedIn() || s.Override == nil })
	graded.Submissions = slices.DeleteFunc(graded.Submissions, func(s report.Submission) bool { return !s.HandedIn() })
	graded.Caveats = slices.DeleteFunc(graded.Caveats, func(caveat string) bool { return strings.HasPrefix(caveat, strangersNote) })
	if graded.HasRoster = true; r.gradebook != nil {
		graded.Gradebook = r.gradebook
	}

	m := r.match(graded.Submissions)
	m.identify()
	if graded.Shard.Count > 0 {
		return
	}
	if m.strangers != nil {
		graded.Note(strangersNote + strings.Join(m.strangers, "; "))
	}

	why := absence{matching: m, assignments: graded.Gradebook.Named(column), passedOver: map[string]string{}, picked: graded.Picked}
	for _, entry := range graded.PassedOver {
		why.passedOver[fold(strings.TrimSuffix(entry.Name, path.Ext(entry.Name)))] = entry.Name
	}
	absent := make([]report.Submission, 0, len(r.entries)) // which must not move, as rows points into it
	rows := slices.Clone(m.submissionOf)
	for i, e := range r.entries {
		if rows[i] != nil {
			continue
		}
		if m.hasOtherIDs { // and so the site would take this one for somebody else's
			e.ID = ""
		}
		row := report.Submission{Name: e.Name, Students: []report.Student{e.Student}, Stages: []report.Stage{}, Findings: []report.Finding{}, Tests: []report.Test{}}
		row.Status, row.Cause = why.of(e)
		absent = append(absent, row)
		rows[i] = &absent[len(absent)-1]
	}

	// What the staff decided of a student with no submission stays with that student.
	earlier := r.match(overridden)
	for i, old := range earlier.submissionOf {
		if old != nil {
			rows[i].Overrule(rows[i].Graded(), withChanges(old.Changes(), rows[i].Changes()))
			old.Override = nil
		}
	}
	addRows(graded, slices.Concat(absent, slices.DeleteFunc(overridden, func(s report.Submission) bool { return s.Override == nil })))
}

func addRows(graded *report.Report, rows []report.Submission) {
	taken := map[string]bool{}
	for _, s := range graded.Submissions {
		taken[s.Name] = true
	}
	for _, row := range rows {
		for name, n := row.Name, 2; taken[row.Name]; n++ {
			row.Name = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[row.Name], graded.Submissions = true, append(graded.Submissions, row)
	}
	slices.SortStableFunc(graded.Submissions, func(a, b report.Submission) int { return strings.Compare(a.Name, b.Name) })
	graded.FillMissing()
}

// absence is all that bears on why a student has no submission.
type absence struct {
	*matching
	// assignments is those that the report might be for.
	assignments report.Gradebook
	// passedOver has the entries of the class that were not graded, by their folded names.
	passedOver map[string]string
	picked     bool
}

// of gives Missing, and with that a 0, only to a student who is known to have handed in nothing.
func (a absence) of(e entry) (status report.Status, cause string) {
	const notFound = "no submission was found"
	for _, assignment := range a.assignments {
		switch isOnly := len(a.assignments) == 1; {
		case slices.Contains(assignment.Excused, e.ID) && isOnly:
			return report.Excused, report.IsExcused
		case slices.Contains(assignment.Excused, e.ID):
			return report.Unknown, fmt.Sprintf("%s, and they are excused from %s; say with --column which assignment this is", notFound, assignment.Heading)
		case slices.Contains(assignment.Graded, e.ID) && isOnly:
			return report.Unknown, report.HasAGrade
		}
	}
	for _, name := range namesOf(e.Student) {
		if file := a.passedOver[name]; file != "" {
			return report.Unknown, fmt.Sprintf("%s, but %s, which was passed over, may be theirs", notFound, file)
		}
	}
	// These are how the statuses of Moodle and Gradescope begin.
	switch says := cmp.Or(e.status...); says {
	case "submitted", "draft", "reopened", "graded", "ungraded":
		return report.Unknown, fmt.Sprintf("%s, but the roster's status says %q", notFound, says)
	case "no", "missing":
		return report.Missing, notFound
	}
	switch {
	case a.picked:
		return report.Unknown, notFound + ", but only some submissions were named, and not the folder or download of the whole class"
	case a.unaccounted != "":
		return report.Unknown, fmt.Sprintf("%s, but %s may be their own or their team's", notFound, a.unaccounted)
	}
	return report.Missing, notFound
}
