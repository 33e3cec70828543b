package scenario

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// words reads a line that is known to be well formed.
type words struct{ left []string }

var word = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[=|]|[^ "=|]+`)

func wordsOf(line Line) *words { return &words{word.FindAllString(line.Text, -1)} }

func (w *words) next() string {
	next := w.Peek(0)
	w.left = w.left[min(1, len(w.left)):]
	return next
}

func (w *words) More() bool { return len(w.left) > 0 }

func (w *words) Peek(skip int) string {
	if skip >= len(w.left) {
		return ""
	}
	return strings.ToLower(w.left[skip])
}

func (w *words) Accept(keyword string) bool { return w.Peek(0) == keyword && w.next() == keyword }

func (w *words) OneOf(string, ...string) string { return w.next() }

func (w *words) Word(string) (text string, quoted bool) {
	text = w.left[0]
	if w.next(); text[0] == '"' {
		text, _ = strconv.Unquote(text)
		return text, true
	}
	return text, false
}

func (w *words) Int(string, int64, int64) int64 {
	n, _ := strconv.ParseInt(w.next(), 10, 64)
	return n
}

func (w *words) Duration(string, time.Duration, time.Duration) time.Duration {
	d, _ := time.ParseDuration(w.next())
	return d
}

func (w *words) Failf(string, ...any) { w.left = nil }
