package script

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Line is one step, to be read word by word. The first fault sticks, and what
// is read after it means nothing, so a caller asks only once, with [Line.End].
type Line struct {
	Number int
	Text   string // without any comment, and with single spaces
	Prose  string // the comments before it

	words []word // those not yet read
	err   *Error
}

// Failf notes a fault, and gives up the rest of the line.
func (l *Line) Failf(format string, args ...any) {
	l.err = cmp.Or(l.err, &Error{l.Number, fmt.Sprintf(format, args...)})
	l.words = nil
}

// End returns the line's fault, which may be that words are left over.
func (l *Line) End() *Error {
	if l.More() {
		l.Failf("did not expect %q here; text with spaces, = or | needs quotes", l.words[0].text)
	}
	return l.err
}

// More reports whether any words are left.
func (l *Line) More() bool { return len(l.words) > 0 }

// Peek returns, in lower case, the word that comes after skip others.
// A quoted word keeps its quotes, so it is never taken for a keyword.
func (l *Line) Peek(skip int) string {
	if skip >= len(l.words) {
		return ""
	}
	return strings.ToLower(l.words[skip].raw)
}

// Accept reads the next word if it is keyword.
func (l *Line) Accept(keyword string) bool {
	if l.Peek(0) != keyword {
		return false
	}
	l.words = l.words[1:]
	return true
}

func (l *Line) next(what string) word {
	if !l.More() {
		l.Failf("the %s is missing", what)
		return word{}
	}
	w := l.words[0]
	l.words = l.words[1:]
	return w
}

// OneOf reads one of the choices, in any letter case. After a fault it returns "".
func (l *Line) OneOf(what string, choices ...string) string {
	if !l.More() {
		l.Failf("the %s is missing%s", what, listed(choices))
		return ""
	}
	w := l.next(what)
	if choice := strings.ToLower(w.raw); slices.Contains(choices, choice) {
		return choice
	}
	l.Failf("%s", Unknown(what, w.text, choices))
	return ""
}

// Unknown says that a word is not among the choices, and names the nearest.
func Unknown(what, word string, choices []string) string {
	if len(choices) == 0 {
		return fmt.Sprintf("unknown %s %q: there is none yet", what, word)
	}
	distance := func(choice string) int { return levenshtein.ComputeDistance(strings.ToLower(word), choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return fmt.Sprintf("unknown %s %q; did you mean %q?", what, word, nearest)
}

func listed(choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return "; the choices are " + strings.Join(choices, ", ")
}

// Word reads any word, as it was written.
func (l *Line) Word(what string) (text string, quoted bool) {
	w := l.next(what)
	return w.text, w.quoted
}

// Int reads a whole number from least to most.
func (l *Line) Int(what string, least, most int64) int64 {
	w := l.next(what)
	n, err := strconv.ParseInt(w.text, 10, 64)
	switch {
	case err != nil:
		l.Failf("the %s must be a whole number in plain digits that fits 64 bits, not %q", what, w.text)
	case n < least || n > most:
		l.Failf("the %s must be from %d to %d, not %d", what, least, most, n)
	}
	return min(max(n, least), most)
}

// Duration reads a time from least to most.
func (l *Line) Duration(what string, least, most time.Duration) time.Duration {
	w := l.next(what)
	d, err := time.ParseDuration(strings.ToLower(w.text))
	if err != nil || d < least || d > most {
		l.Failf("the %s must be from %v to %v, written like 500ms or 2s, not %q", what, least, most, w.text)
	}
	return d
}

var punctuation = regexp.MustCompile(quotedPattern + `| ?, ?| \)|\( `)

// Rest reads all the words that are left, with the spacing of "(a, b c)".
func (l *Line) Rest(what string) string {
	rest := l.next(what).raw
	for _, w := range l.words {
		rest += " " + w.raw
	}
	l.words = nil
	return punctuation.ReplaceAllStringFunc(rest, func(mark string) string {
		if mark = strings.TrimSpace(mark); mark == "," {
			return ", "
		}
		return mark
	})
}
