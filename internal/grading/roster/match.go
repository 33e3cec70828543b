package roster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// author is one of a submission's students, or the only one if it names none.
type author struct {
	submission *report.Submission
	place      int
}

func (a author) student() report.Student {
	if a.submission.Students == nil {
		return report.Student{Name: a.submission.Name}
	}
	return a.submission.Students[a.place]
}

// matching is who handed in what.
type matching struct {
	*Roster
	authors []author
	entryOf map[author]int
	teams   map[*report.Submission][]int
	// submissionOf has each entry's submission, or nil.
	submissionOf []*report.Submission

	// sharesIDs says that the roster and the download number students alike, and hasOtherIDs that they do not.
	sharesIDs, hasOtherIDs bool
	// strangers is the authors that are not on the roster.
	strangers []string
	// unaccounted names a submission that may be the work of students who are not known.
	unaccounted string
}

// match finds the students of each submission. A student's own submission goes before their team's.
func (r *Roster) match(submissions []report.Submission) *matching {
	m := &matching{Roster: r, entryOf: map[author]int{}, teams: map[*report.Submission][]int{}, submissionOf: make([]*report.Submission, len(r.entries))}
	groups, people := r.index(func(e entry) []string { return nonEmpty(fold(e.group)) }), r.index(func(e entry) []string { return namesOf(e.Student) })
	byGroup := map[string][]*report.Submission{}
	for i := range submissions {
		s := &submissions[i]
		if name := fold(uploadName(s)); groups[name] != nil && people[name] == nil {
			byGroup[name] = append(byGroup[name], s)
			continue
		}
		for place := range max(1, len(s.Students)) {
			m.authors = append(m.authors, author{s, place})
		}
	}
	m.matchBy(idOf)
	m.sharesIDs = len(m.entryOf) > 0
	m.matchBy(handlesOf)
	m.matchBy(spellingsOf)

	for i := range submissions {
		s, name := &submissions[i], fold(uploadName(&submissions[i]))
		members := slices.DeleteFunc(slices.Clone(groups[name]), func(member int) bool { return m.submissionOf[member] != nil })
		if !slices.Contains(byGroup[name], s) {
			continue
		} else if len(byGroup[name]) > 1 || len(members) == 0 {
			m.authors = append(m.authors, author{s, 0})
			continue
		}
		m.teams[s] = members
		for _, member := range members {
			m.submissionOf[member] = s
		}
	}
	return m
}

func (r *Roster) index(keys func(entry) []string) map[string][]int {
	places := map[string][]int{}
	for i, e := range r.entries {
		for _, key := range keys(e) {
			places[key] = append(places[key], i)
		}
	}
	return places
}

// matchBy pairs the authors and the entries that are left. A key that two of either share matches neither.
func (m *matching) matchBy(keys func(report.Student) []string) {
	entries, claims := m.index(func(e entry) []string { return keys(e.Student) }), map[int][]author{}
	for _, a := range m.authors {
		student, fits := a.student(), []int{}
		if a.submission.Students == nil { // a folder may be named after anything
			student.Login = student.Name
		}
		for _, key := range keys(student) {
			fits = append(fits, entries[key]...)
		}
		fits = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(fits))), func(i int) bool {
			e := m.entries[i]
			// Once the numbers are known to be the same ones, two that differ are two people.
			// And Moodle numbers its teams apart from its students, so there a number alone proves nothing.
			return m.submissionOf[i] != nil || m.sharesIDs && student.ID != "" && e.ID != "" ||
				a.submission.Site == report.Moodle && !e.isNamedIn(a.submission)
		})
		if _, done := m.entryOf[a]; !done && len(fits) == 1 {
			claims[fits[0]] = append(claims[fits[0]], a)
		}
	}
	for i, claimants := range claims {
		if len(claimants) == 1 {
			m.entryOf[claimants[0]], m.submissionOf[i] = i, claimants[0].submission
		}
	}
}

// identify writes what the roster knows into the submissions.
func (m *matching) identify() {
	for s, members := range m.teams {
		s.Students, s.Stranger = nil, false
		for _, i := range members {
			s.Students, s.Late = append(s.Students, m.entries[i].Student), s.Late || m.entries[i].late
		}
	}
	for _, a := range m.authors {
		a.submission.Stranger = true
	}
	for _, a := range m.authors {
		s, was := a.submission, a.student()
		i, isMatched := m.entryOf[a]
		if !isMatched {
			m.strangers = append(m.strangers, was.Name)
			// One whom Canvas numbers otherwise than all on the roster has left the course.
			if hasLeft := m.sharesIDs && was.ID != "" && s.Site != report.Moodle; !hasLeft {
				m.unaccounted = cmp.Or(m.unaccounted, s.Name)
			}
			continue
		}
		// Canvas gives a team's upload the team's name, and the number of one member.
		e := m.entries[i]
		if len(s.Students) == 1 && was.ID != "" && !e.isNamedIn(s) {
			m.unaccounted = cmp.Or(m.unaccounted, s.Name)
		}
		m.hasOtherIDs = m.hasOtherIDs || was.ID != "" && e.ID != "" && was.ID != e.ID
		if s.Students == nil {
			s.Students = []report.Student{was}
		}
		// The download's number stays, since that is the one that its site will take back.
		s.Students[a.place] = report.Student{
			Name: e.Name, ID: cmp.Or(was.ID, e.ID), SID: cmp.Or(e.SID, was.SID), Login: cmp.Or(e.Login, was.Login),
			Email: cmp.Or(e.Email, was.Email), Section: cmp.Or(e.Section, was.Section),
		}
		s.Late, s.Stranger = s.Late || e.late, false
	}
}

// uploadName is a submission's name without the number that tells it from a namesake's.
func uploadName(s *report.Submission) string {
	if len(s.Students) == 0 {
		return s.Name
	}
	return strings.TrimSuffix(s.Name, " ("+s.Students[0].ID+")")
}
