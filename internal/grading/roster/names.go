package roster

import (
	"slices"
	"strings"
	"unicode"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// A student is known by three kinds of key. The surest comes first.

func idOf(s report.Student) []string { return nonEmpty(s.ID) }

func handlesOf(s report.Student) []string {
	mailbox, _, _ := strings.Cut(s.Email, "@")
	return nonEmpty(s.ID, s.SID, s.Login, s.Email, mailbox)
}

// spellingsOf gives a name with each of its words first, as sites differ on where the family name goes.
func spellingsOf(s report.Student) []string {
	words := wordsOf(s.Name)
	var spellings []string
	for i := range words {
		spellings = append(spellings, fold(strings.Join(slices.Concat(words[i:], words[:i]), "")))
	}
	return nonEmpty(spellings...)
}

// namesOf is all of those, folded: what a file of the student's might be called.
func namesOf(s report.Student) []string {
	names := spellingsOf(s)
	for _, handle := range handlesOf(s) {
		names = append(names, fold(handle))
	}
	return names
}

// isNamedIn reports whether a site has named an upload after this student, and not after a team.
func (e entry) isNamedIn(s *report.Submission) bool {
	if e.Name == e.ID { // the roster has no names, as when marking is blind
		return true
	}
	// Some sites drop the letters that are not ASCII.
	ascii := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, e.Name)
	names := slices.Concat(namesOf(e.Student), spellingsOf(report.Student{Name: ascii}), wordsOf(e.Name))
	return slices.ContainsFunc(names, func(name string) bool { return fold(name) == fold(uploadName(s)) })
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,_.", r) })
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
