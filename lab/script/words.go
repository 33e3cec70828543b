package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/raftlab/raftlab/internal/lab/lazy"
)

// words is one line, to be read word by word. The first fault sticks, and what
// is read after it means nothing, so a caller asks only once, with End.
type words struct {
	Line
	left []word // those not yet read
	err  *Error
}

// Failf notes a fault, and gives up the rest of the line.
func (l *words) Failf(format string, args ...any) {
	l.err = cmp.Or(l.err, &Error{l.Number, fmt.Sprintf(format, args...)})
	l.left = nil
}

// End returns the line's fault, which may be that words are left over.
func (l *words) End() *Error {
	if l.More() {
		l.Failf("did not expect %q here; text with spaces, = or | needs quotes", l.left[0].text)
	}
	return l.err
}

// More reports whether any words are left.
func (l *words) More() bool { return len(l.left) > 0 }

// Peek returns, in lower case, the word that comes after skip others.
// A quoted word keeps its quotes, so it is never taken for a keyword.
func (l *words) Peek(skip int) string {
	if skip >= len(l.left) {
		return ""
	}
	return strings.ToLower(l.left[skip].raw)
}

// Accept reads the next word if it is keyword.
func (l *words) Accept(keyword string) bool {
	if l.Peek(0) != keyword {
		return false
	}
	l.left = l.left[1:]
	return true
}

func (l *words) next(what string) word {
	if !l.More() {
		l.Failf("the %s is missing", what)
		return word{}
	}
	w := l.left[0]
	l.left = l.left[1:]
	return w
}

// OneOf reads one of the choices, in any letter case. After a fault it returns "".
func (l *words) OneOf(what string, choices ...string) string {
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
	nearest, _ := Nearest(word, choices)
	return fmt.Sprintf("unknown %s %q; did you mean %q?", what, word, nearest)
}

// Nearest returns the choice that the fewest edits make of a word, and how many they are. There must be a choice.
func Nearest(word string, choices []string) (nearest string, edits int) {
	distance := func(choice string) int { return editsBetween([]rune(strings.ToLower(word)), []rune(choice)) }
	nearest = slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return nearest, distance(nearest)
}

// editsBetween is Levenshtein's distance. It is written here because a starter has this package, and few libraries.
func editsBetween(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		replaced := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				replaced++
			}
			replaced, row[j+1] = row[j+1], min(replaced, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func listed(choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return "; the choices are " + strings.Join(choices, ", ")
}

// Word reads any word, as it was written.
func (l *words) Word(what string) (text string, quoted bool) {
	w := l.next(what)
	return w.text, w.quoted
}

// Int reads a whole number from least to most.
func (l *words) Int(what string, least, most int64) int64 {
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
func (l *words) Duration(what string, least, most time.Duration) time.Duration {
	w := l.next(what)
	d, err := time.ParseDuration(strings.ToLower(w.text))
	if err != nil || d < least || d > most {
		l.Failf("the %s must be from %v to %v, written like 500ms or 2s, not %q", what, least, most, w.text)
	}
	return d
}

var punctuation = lazy.Regexp(quotedPattern + `| ?, ?| \)|\( `)

// Rest reads all the words that are left, with the spacing of "(a, b c)".
func (l *words) Rest(what string) string {
	rest := l.next(what).raw
	for _, w := range l.left {
		rest += " " + w.raw
	}
	l.left = nil
	return punctuation().ReplaceAllStringFunc(rest, func(mark string) string {
		if mark = strings.TrimSpace(mark); mark == "," {
			return ", "
		}
		return mark
	})
}

// quoted writes text so that it is read back as one word, and as no keyword.
func quoted(text string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+-_./;:", r)
	}
	if text == "" || strings.EqualFold(text, "at") || strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// spaced joins the words that are not empty.
func spaced(list ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(list), func(word string) bool { return word == "" }), " ")
}

// after gives "at n1", or nothing if the value is its zero.
func after[T comparable](keyword string, value T) string {
	if value == *new(T) {
		return ""
	}
	return spaced(keyword, fmt.Sprint(value))
}
