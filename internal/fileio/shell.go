package fileio

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ShellWord quotes a word of a command that a user may paste. It prefers single quotes, within which no
// shell reads anything. In double quotes, which the library takes for a word with an apostrophe, "!" recalls history.
func ShellWord(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only on a NUL, which no path or argument holds
	if strings.HasPrefix(quoted, `"`) || quoted == word && strings.Contains(word, "!") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}
