package historyfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// brokenLogEntry begins as an entry does.
var brokenLogEntry = regexp.MustCompile(
	`(?i)jepsen\.(?:util|print)[\s:-]*(?:\d+\s+:|\d*$)|^\d+\s+:(?:[a-z]|$)|\s:(?:invoke|ok|fail|info)\s+:(?:read|write|cas|txn)\b`)

var errBareCR = errors.New("a line ends with CR alone: save the file with LF or CRLF")

// readLog reads lines that end in "process type f value", and perhaps an error.
// A Jepsen log holds much else, so other lines are counted and passed over.
func readLog(in io.Reader, b *builder) error {
	recognised, firstLine := false, ""
	var lastEntry []byte
	r := &ednReader{texts: b.texts}
	err := eachLine(in, func(number int, line []byte, ended bool) error {
		line = withoutColours(line)
		start, found := findLogEntry(line)
		if !found {
			if !ended && beginsLike(line, lastEntry) || brokenLogEntry.Match(line) && !bytes.ContainsRune(line, '{') {
				return errors.New("the entry is cut off or damaged: expected process, :type, :operation and value")
			}
			if b.SkippedLines++; b.SkippedLines == 1 {
				firstLine = string(line)
			}
			return nil
		}
		if bytes.IndexByte(line[start:], '\r') >= 0 {
			return errBareCR
		}
		recognised, lastEntry = true, append(lastEntry[:0], line...)
		*r = ednReader{ahead: line[start:], line: number, word: r.word, texts: r.texts}
		e := entry{line: number, process: r.value(1)}
		if e.process.word() != "nemesis" { // whose values are free text
			e.typ, e.f, e.value = r.value(1), r.value(1), r.value(1)
		}
		if r.err != nil && !errors.Is(r.err, io.EOF) {
			return r.err
		}
		return b.add(&e)
	})
	if err == nil && !recognised {
		return errorAt(1, "%w, but the file begins with %.40q", errNothingRecognised, firstLine)
	}
	return err
}

func withoutColours(line []byte) []byte {
	if bytes.IndexByte(line, ansi.ESC) < 0 {
		return line
	}
	return bytes.TrimSpace([]byte(ansi.Strip(string(line))))
}

// findLogEntry returns where the process stands: after any logger's prefix, and
// before the type.
func findLogEntry(line []byte) (start int, found bool) {
	const blanks = " \t\r"
	for colon := 1; colon < len(line); colon++ {
		if line[colon] != ':' || line[colon-1] > ' ' {
			continue
		}
		typ, before := line[colon+1:], bytes.TrimRight(line[:colon], blanks)
		if end := bytes.IndexAny(typ, blanks); end >= 0 {
			typ = typ[:end]
		}
		start = bytes.LastIndexAny(before, blanks) + 1
		process := before[start:]
		isProcess := len(process) > 0 && len(bytes.TrimLeft(process, "0123456789")) == 0 ||
			bytes.EqualFold(bytes.TrimPrefix(process, []byte(":")), []byte("nemesis"))
		if isProcess && slices.ContainsFunc(types, func(name string) bool { return bytes.EqualFold(typ, []byte(name)) }) {
			return start, true
		}
	}
	return 0, false
}

// beginsLike reports whether line could be the first part of another entry: up
// to its end or the logger's first few letters, it differs in digits alone.
func beginsLike(line, entry []byte) bool {
	const few = 4
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	n := min(len(line), len(entry), few)
	return n > 0 && slices.EqualFunc(line[:n], entry[:n], func(a, b byte) bool { return a == b || isDigit(a) && isDigit(b) })
}

// holdsLogEntry tells a log that begins with another program's line from EDN or
// JSON, which can hold an entry's text only in a comment, a string or a map.
func holdsLogEntry(text []byte) bool {
	for line := range bytes.Lines(text) {
		line = withoutColours(bytes.TrimSpace(line))
		start, found := findLogEntry(line)
		if prefix := line[:start]; found && !bytes.ContainsAny(prefix, `;"`) && !bytes.Contains(prefix, []byte("{:")) {
			return true
		}
	}
	return false
}

// eachLine calls visit for each line that is not blank, trimmed, and says
// whether a newline ended it. It gives visit's error the line's number.
func eachLine(in io.Reader, visit func(number int, line []byte, ended bool) error) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxEntrySize)
	ended := false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size, line, err := bufio.ScanLines(data, atEOF)
		ended = size > 0 && data[size-1] == '\n'
		return size, line, err
	})
	number := 1
	for ; lines.Scan(); number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && lines.Err() == nil {
			if err := visit(number, line, ended); err != nil {
				return &Error{Line: number, Err: err}
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return &Error{Line: number, Err: errEntryTooLarge}
	}
	return lines.Err()
}
