package roster

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/raftlab/raftlab/internal/fileio"
)

const maxMegabytes = 32

// table is a spreadsheet's rows below its header.
type table struct {
	file      string
	separator rune
	rows      []row
}

// row has its cells by the name that we give their column.
type row struct {
	line  int
	cells map[string]string
	// surplus is what lies to the right of the last column.
	surplus []string
}

// columns maps the headings that sites and people use, folded, to our names for them.
type columns map[string]string

// readTable finds the header: the first row that isHeader accepts, with commas,
// semicolons or tabs between its cells. What is above it is a title.
func readTable(file string, known columns, isHeader func(names []string) bool, wanted string) (*table, error) {
	text, err := fileio.ReadText(file, maxMegabytes)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if bytes.ContainsRune(line, utf8.RuneError) {
			return nil, fmt.Errorf("%s:%d: this is not UTF-8; save the file as CSV UTF-8", file, i+1)
		}
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	var best *table
	var bestErr error
	bestWidth := 0
	for _, separator := range ",;\t|" {
		t := &table{file: file, separator: separator}
		if width, err := t.read(text, known, isHeader); width > bestWidth {
			best, bestErr, bestWidth = t, err, width
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s:1: found no header; it needs %s", file, wanted)
	}
	return best, bestErr
}

// read returns how many columns the header has, or 0 if there is none.
func (t *table) read(text []byte, known columns, isHeader func([]string) bool) (width int, err error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = t.separator, -1, t.separator != '\t'
	var header []string
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return len(header), nil
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok && header != nil {
			return len(header), fmt.Errorf("%s:%d: %w", t.file, malformed.StartLine, malformed.Err)
		}
		names := make([]string, len(record))
		for i := range record {
			record[i], names[i] = strings.TrimSpace(record[i]), known[fold(record[i])]
		}
		switch {
		case strings.Join(record, "") == "" || header != nil && slices.Equal(names, header):
		case header == nil && isHeader(names):
			header = names
		case header != nil:
			r := row{cells: map[string]string{}, surplus: record[min(len(record), len(header)):]}
			r.line, _ = reader.FieldPos(0)
			for i, cell := range record[:min(len(record), len(header))] {
				if r.cells[header[i]] == "" {
					r.cells[header[i]] = cell
				}
			}
			t.rows = append(t.rows, r)
		}
	}
}

func (t *table) errorAt(r row, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.file, r.line, fmt.Sprintf(format, args...))
}

// fold keeps a name's letters and digits, in lower case and without accents, as Canvas does in a download.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFD.String(name))
}
