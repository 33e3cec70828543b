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

// become keeps the download's number, since that is the one that its site will take back.
func (a author) become(e entry) {
	was := a.student()
	if a.submission.Students == nil {
		a.submission.Students = []report.Student{was}
	}
	a.submission.Students[a.place] = report.Student{
		Name: e.Name, ID: cmp.Or(was.ID, e.ID), SID: cmp.Or(e.SID, was.SID), Login: cmp.Or(e.Login, was.Login),
		Email: cmp.Or(e.Email, was.Email), Section: cmp.Or(e.Section, was.Section),
	}
	a.submission.Late = a.submission.Late || e.late
}

// match gives each author their place on the roster, by the surest key first.
// A key that two students share matches neither.
func (r *Roster) match(authors []author) map[author]int {
	matched, taken := map[author]int{}, map[int]bool{}
	// Once the numbers are known to be the same ones, two that differ are two people.
	shareIDs := false
	for pass, keys := range []func(report.Student) []string{idOf, handlesOf, spellingsOf} {
		entries, claims := map[string][]int{}, map[int][]author{}
		for i, e := range r.entries {
			for _, key := range keys(e.Student) {
				entries[key] = append(entries[key], i)
			}
		}
		for _, a := range authors {
			student, fits := a.student(), []int{}
			if a.submission.Students == nil { // a folder may be named after anything
				student.Login = student.Name
			}
			for _, key := range keys(student) {
				fits = append(fits, entries[key]...)
			}
			fits = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(fits))), func(i int) bool {
				return taken[i] || shareIDs && student.ID != "" && r.entries[i].ID != ""
			})
			if _, done := matched[a]; !done && len(fits) == 1 {
				claims[fits[0]] = append(claims[fits[0]], a)
			}
		}
		for i, claimants := range claims {
			if len(claimants) == 1 {
				matched[claimants[0]], taken[i], shareIDs = i, true, shareIDs || pass == 0
			}
		}
	}
	return matched
}

func idOf(s report.Student) []string { return nonEmpty(s.ID) }

func handlesOf(s report.Student) []string {
	mailbox, _, _ := strings.Cut(s.Email, "@")
	return nonEmpty(s.ID, s.SID, s.Login, s.Email, mailbox)
}

// spellingsOf gives a name with each of its words first, as sites differ on where the family name goes.
func spellingsOf(s report.Student) []string {
	words := strings.FieldsFunc(s.Name, func(r rune) bool { return strings.ContainsRune(" ,_.", r) })
	var spellings []string
	for i := range words {
		spellings = append(spellings, fold(strings.Join(slices.Concat(words[i:], words[:i]), "")))
	}
	return nonEmpty(spellings...)
}

func nonEmpty(keys ...string) []string {
	var kept []string
	for _, key := range keys {
		if key != "" {
			kept = append(kept, strings.ToLower(key))
		}
	}
	return kept
}
