package linearizability

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// clipper makes a value safe to print, and chooses what to keep of a long one.
type clipper func(text string) string

func clipToEnd(text string) string { return clip(text, len(text)) }

// tellingApart returns a clipper for the given values, under which no two look
// the same. Each keeps the place where it parts from the one most like it. If
// that is not enough, they are numbered.
func tellingApart(values []string) clipper {
	slices.Sort(values)
	values = slices.Compact(values)
	shown, uses := map[string]string{}, map[string]int{}
	for i, value := range values {
		focus := 0
		for _, other := range slices.Concat(values[max(0, i-1):i], values[i+1:min(i+2, len(values))]) {
			focus = max(focus, commonPrefix(value, other))
		}
		part := clip(value, focus)
		if uses[part]++; uses[part] > 1 {
			part = fmt.Sprintf("%s#%d", part, uses[part])
		}
		shown[value] = part
	}
	return func(text string) string { return shown[text] }
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// clip makes text safe to print. Of long text it keeps the part around the byte
// at focus.
func clip(text string, focus int) string {
	const width = 48
	if len(text) <= width {
		return quoteUnlessPlain(text)
	}
	from := max(0, min(focus-width/2, len(text)-width))
	to := from + width
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to > from && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	part := strconv.Quote(text[from:to])
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}

func quoteUnlessPlain(text string) string {
	special := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(` ",;\`, r)
	}
	if text == "" || text == "nil" || strings.ContainsFunc(text, special) {
		return strconv.Quote(text)
	}
	return text
}
