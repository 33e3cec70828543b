package fileio

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// PrintableLine escapes text that must stay on one line, such as a name.
func PrintableLine(text string) string { return escape(text, "") }

// PrintableText escapes text that may keep its newlines and tabs, such as a log.
func PrintableText(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, allowed string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		invalid := r == utf8.RuneError && size == 1
		if invalid || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(allowed, r) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		safe.WriteString(char)
		text = text[size:]
	}
	return safe.String()
}
