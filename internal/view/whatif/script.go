package whatif

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/raftlab/raftlab/lab/record"
)

// scriptOf writes a record's steps back as a script. A record holds every line
// that ran, with its prose, so a saved one serves as well as the script itself.
func scriptOf(r *record.Record) string {
	var script []byte
	for _, e := range r.Events {
		if e.Kind != record.Step || e.Line == 0 {
			continue
		}
		if e.Prose != "" {
			if len(script) > 0 {
				script = append(script, '\n')
			}
			for paragraph := range strings.SplitSeq(e.Prose, "\n") {
				for _, row := range wrap(paragraph) {
					script = fmt.Appendln(script, strings.TrimSpace("# "+row))
				}
			}
		}
		if e.Text != "" {
			script = fmt.Appendln(script, e.Text)
		}
	}
	return string(script)
}

// wrap breaks only before a letter, so that no row comes to look like the item of a list.
func wrap(paragraph string) []string {
	const width = 76
	rows := []string{""}
	for word := range strings.FieldsSeq(paragraph) {
		row := &rows[len(rows)-1]
		if first, _ := utf8.DecodeRuneInString(word); *row != "" && unicode.IsLetter(first) && utf8.RuneCountInString(*row+word) >= width {
			rows = append(rows, word)
		} else {
			*row = strings.TrimSpace(*row + " " + word)
		}
	}
	return rows
}
