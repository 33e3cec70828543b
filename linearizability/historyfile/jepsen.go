package historyfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
)

var errNothingRecognised = errors.New("no operation was recognised: " +
	"expected JSON Lines, Jepsen EDN, a Jepsen text log or a raftlab record")

// readEDN reads maps, one after another or inside a vector or a list.
func readEDN(in io.ByteScanner, b *builder) error {
	r := &ednReader{in: in, line: 1}
	var closer byte // of the outer collection, while it is open
	openedAt, recognised := 0, false
	for {
		r.size = 0
		c, ok := r.skipSpace()
		line := r.line
		switch {
		case !ok && !errors.Is(r.err, io.EOF):
			return &Error{Line: line, Err: r.err}
		case !ok && closer != 0:
			return errorAt(line, "the file is cut off: the bracket on line %d is never closed", openedAt)
		case !ok && !recognised:
			return &Error{Line: 1, Err: errNothingRecognised}
		case !ok:
			return nil
		case closer == 0 && (c == '[' || c == '('):
			r.next()
			closer, openedAt = closerOf(c), line
		case closer != 0 && c == closer:
			r.next()
			closer = 0
		default:
			if err := readMap(r, b); err != nil {
				return &Error{Line: line, Err: err}
			}
		}
		recognised = true
	}
}

func readMap(r *ednReader, b *builder) error {
	// EDN leaves a nil out as readily as it writes one.
	e := entry{line: r.line, value: datum{shape: null}}
	d := r.value(1)
	switch {
	case r.err != nil && !errors.Is(r.err, io.EOF):
		return r.err
	case d.shape == absent:
		return nil
	case d.shape != mapping:
		return errors.New("expected a map such as {:process 0, :type :invoke, :f :read}")
	case len(d.items)%2 != 0:
		return errors.New("the map has a key with no value")
	}
	for i := 0; i < len(d.items); i += 2 {
		if field := e.field(d.items[i].word()); field != nil {
			if field.shape > null {
				return errors.New("the map has two values for :" + d.items[i].word())
			}
			*field = d.items[i+1]
		}
	}
	return b.add(e)
}

func (e *entry) field(name string) *datum {
	switch name {
	case "process":
		return &e.process
	case "type":
		return &e.typ
	case "f":
		return &e.f
	case "key":
		return &e.key
	case "value":
		return &e.value
	case "version":
		return &e.version
	case "refusal":
		return &e.refusalName
	default:
		return nil
	}
}

var (
	// logEntry finds the process and the type, after any logger's prefix.
	logEntry = regexp.MustCompile(`(?i)(?:^|\s)(\d+|:?nemesis)\s+:(?:invoke|ok|fail|info)(?:\s|$)`)
	// brokenLogEntry begins as an entry does.
	brokenLogEntry = regexp.MustCompile(`(?i)jepsen\.(?:util|print)[\s:-]*(?:\d+\s+:|\d*$)|^\d+(?:\s+:|$)|\s:(?:invoke|ok|fail|info)\s+:(?:read|write|cas)\b`)
)

// readLog reads lines that end in "process type f value", and perhaps an error.
// A Jepsen log holds much else, so other lines are counted and passed over.
func readLog(in io.Reader, b *builder) error {
	recognised, firstLine := false, ""
	err := eachLine(in, func(number int, line []byte, ended bool) error {
		match := logEntry.FindSubmatchIndex(line)
		if match == nil {
			if recognised && !ended || brokenLogEntry.Match(line) && !bytes.ContainsRune(line, '{') {
				return errors.New("the entry is cut off or damaged: expected process, :type, :operation and value")
			}
			if b.SkippedLines++; b.SkippedLines == 1 {
				firstLine = string(line)
			}
			return nil
		}
		if bytes.ContainsRune(line, '\r') {
			return errBareCR
		}
		recognised = true
		r := &ednReader{in: bytes.NewReader(line[match[2]:]), line: number}
		e := entry{line: number, process: r.value(1)}
		if e.process.word() != "nemesis" { // whose values are free text
			e.typ, e.f, e.value = r.value(1), r.value(1), r.value(1)
		}
		if r.err != nil && !errors.Is(r.err, io.EOF) {
			return r.err
		}
		return b.add(e)
	})
	if err == nil && !recognised {
		return errorAt(1, "%w, but the file begins with %.40q", errNothingRecognised, firstLine)
	}
	return err
}
