package roster

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/raftlab/raftlab/internal/fileio"
)

const (
	maxMegabytes = 32
	// maxTitleRows is how many rows that are not blank may stand above the header.
	maxTitleRows = 20
)

// table is a spreadsheet's rows below its header.
type table struct {
	file      string
	separator rune
	header    row
	// names has the name that we give each column, or "".
	names []string
	rows  []row
	// err is what is wrong with the file, if this is the right way to read it.
	err error
}

type row struct {
	line  int
	cells []string
}

// layout is what a kind of sheet looks like.
type layout struct {
	// columns maps the headings that sites and people use, folded, to our names for them.
	columns map[string]string
	// isHeader says whether a row with columns of these names could be the header, and wanted says it in words.
	isHeader func(names []string) bool
	wanted   string
}

// readTable reads a sheet with commas, semicolons, tabs or bars between its cells.
func readTable(file string, kind layout) (*table, error) {
	text, err := fileio.ReadSheet(file, maxMegabytes)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	best := new(table)
	for _, separator := range ",;\t|" {
		t := &table{file: file, separator: separator}
		t.read(text, kind)
		if cmp.Or(countNamed(t.names)-countNamed(best.names), len(t.names)-len(best.names)) > 0 {
			best = t
		}
	}
	if best.names == nil {
		return nil, fmt.Errorf("%s:1: found no header; it needs %s", file, kind.wanted)
	}
	return best, best.err
}

func (t *table) read(text []byte, kind layout) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = t.separator, -1, t.separator != '\t'
	var rows []row
	var lastMalformed *csv.ParseError
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			lastMalformed = malformed
			continue
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if line, _ := reader.FieldPos(0); strings.Join(cells, "") != "" {
			rows = append(rows, row{line, cells})
		}
	}
	t.findHeader(rows[:min(len(rows), maxTitleRows+1)], kind)
	for _, r := range rows {
		// Sheets that were pasted together have their header more than once.
		if r.line > t.header.line && !slices.Equal(kind.namesOf(r), t.names) {
			t.rows = append(t.rows, r)
		}
	}
	if lastMalformed != nil && lastMalformed.StartLine > t.header.line {
		t.err = fmt.Errorf("%s:%d: %w", t.file, lastMalformed.StartLine, lastMalformed.Err)
	}
}

// findHeader takes the row that names the most columns. A title may name one by chance.
func (t *table) findHeader(rows []row, kind layout) {
	for i, r := range rows {
		names := kind.namesOf(r)
		switch more := countNamed(names) - countNamed(t.names); {
		case !kind.isHeader(names) || more < 0:
		case more > 0, areAlike(names, t.names) && rows[i-1].line == t.header.line:
			t.header, t.names, t.err = r, names, nil
		case !areAlike(names, t.names):
			t.err = t.errorAt(r, "this line and line %d could each be the header; remove the title, or name one more column", t.header.line)
		}
	}
}

func (kind layout) namesOf(r row) []string {
	names := make([]string, len(r.cells))
	for i, cell := range r.cells {
		names[i] = kind.columns[fold(cell)]
	}
	return names
}

// areAlike reports whether two rows name the same columns, as far as both go.
func areAlike(a, b []string) bool {
	both := min(len(a), len(b))
	return slices.Equal(a[:both], b[:both])
}

func countNamed(names []string) int {
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }))
}

// values gives a row's cells by our names for their columns. Where two columns
// have one meaning, the one that has our own name counts, or else the first that is filled.
func (t *table) values(r row) (map[string]string, error) {
	if strings.Join(r.cells[min(len(r.cells), len(t.names)):], "") != "" {
		return nil, t.errorAt(r, "the row has more cells than the header; put a cell that holds %q in double quotes", t.separator)
	}
	values := map[string]string{}
	for i, name := range t.names {
		heading, cell := t.header.cells[i], r.cell(i)
		isOurs := func(heading string) bool { return fold(heading) == name }
		if name == "" || cell == "" || !isOurs(heading) && slices.ContainsFunc(t.header.cells, isOurs) {
			continue
		}
		if other := values[name]; other != "" && other != cell && isOurs(heading) {
			return nil, t.errorAt(r, "two columns are headed %q, and they differ; remove one", heading)
		}
		values[name] = cmp.Or(values[name], cell)
	}
	return values, nil
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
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
