package historyfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// The optional first line of a JSON Lines history names these.
const (
	jsonFormat  = "raftlab-history"
	jsonVersion = "1"
)

// jsonReader reads a token at a time, so a file on one line is never held whole.
type jsonReader struct {
	*jsontext.Decoder
	texts *texts
}

// readJSON reads objects, one after another or inside an array.
func readJSON(in io.Reader, b *builder) error {
	lines := &lineCounter{in: in}
	r := jsonReader{jsontext.NewDecoder(lines, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), b.texts}
	for openedAt := 0; ; {
		kind, ahead := r.PeekKind(), r.UnreadBuffer()
		line := lines.beginEntry(r.InputOffset() + int64(len(ahead)-len(bytes.TrimLeft(ahead, " ,\t\r\n"))))
		var err error
		switch {
		case kind == '{':
			err = r.readObject(line, b)
		case kind == '[' && r.StackDepth() == 0, kind == ']':
			b.Format, openedAt = "json", line
			_, err = r.ReadToken()
		default:
			_, err = r.ReadToken()
			switch {
			case err == nil:
				err = errors.New(`expected an object such as {"process": 0, "type": "invoke", "f": "read"}`)
			case errors.Is(err, io.EOF):
				return nil
			case errors.Is(err, io.ErrUnexpectedEOF) && r.StackDepth() > 0:
				return errorAt(line, "the file is cut off: the bracket on line %d is never closed", openedAt)
			}
		}
		if err != nil {
			return &Error{Line: line, Err: inPlainWords(err)}
		}
	}
}

func inPlainWords(err error) error {
	if errors.Is(err, errEntryTooLarge) {
		return errEntryTooLarge
	}
	if flaw, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the entry is not one whole JSON object: %w", flaw.Err)
	}
	return err
}

func (r jsonReader) readObject(line int, b *builder) error {
	if _, err := r.ReadToken(); err != nil {
		return err
	}
	e := entry{line: line}
	for r.PeekKind() != '}' {
		name, err := r.ReadValue()
		if err != nil {
			return err
		}
		field := e.field(string(name[1 : len(name)-1]))
		if field == nil { // unless it is in capitals, or escaped
			field = e.field(r.text(name).word())
		}
		value, err := r.value(2)
		if err != nil {
			return err
		}
		if field != nil {
			*field = value
		}
	}
	if _, err := r.ReadToken(); err != nil {
		return err
	}

	switch {
	case e.format.shape == absent || e.typ.shape != absent:
		return b.add(&e)
	case e.format.text != jsonFormat || e.version.text != jsonVersion:
		return fmt.Errorf("format %.40q, version %.40q is unknown: this reads %s, version %s",
			e.format.text, e.version.text, jsonFormat, jsonVersion)
	default:
		return nil
	}
}

func (r jsonReader) value(depth int) (datum, error) {
	d, closer := datum{shape: list}, jsontext.Kind(']')
	switch opener := r.PeekKind(); {
	case opener != '[' && opener != '{':
		return r.scalar()
	case depth > maxNesting:
		return d, errTooDeep
	case opener == '{':
		d.shape, closer = mapping, '}'
	}
	_, err := r.ReadToken()
	for err == nil && r.PeekKind() != closer {
		var item datum
		item, err = r.value(depth + 1)
		d.items = append(d.items, item)
	}
	if err == nil {
		_, err = r.ReadToken()
	}
	return d, err
}

// scalar keeps a number's digits as they are, however many, except that 10.0 is
// 10: some languages write every number with a point.
func (r jsonReader) scalar() (datum, error) {
	text, err := r.ReadValue()
	switch {
	case err != nil:
		return datum{}, err
	case text[0] == 'n':
		return datum{shape: null}, nil
	case text[0] != '"':
		return datum{shape: scalar, text: r.texts.of(bytes.TrimSuffix(text, []byte(".0")))}, nil
	case !utf8.Valid(text): // decoding would make different values equal
		return datum{}, errors.New("the entry is not UTF-8: save the file as UTF-8")
	default:
		return r.text(text), nil
	}
}

func (r jsonReader) text(quoted []byte) datum {
	text := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		text, _ = jsontext.AppendUnquote(nil, quoted) // it only objects to half a surrogate pair, and replaces that
	}
	return datum{shape: scalar, text: r.texts.of(text)}
}

// lineCounter tells the line of an offset in what has passed through it, and
// stops an entry that runs on past the limit.
type lineCounter struct {
	in          io.Reader
	read, entry int64   // offsets
	ends        []int64 // of the lines that were read ahead
	passed      int     // how many of those are before the entry
	lines       int     // how many lines are, in all
	afterCR     bool
}

func (c *lineCounter) Read(p []byte) (int, error) {
	room := c.entry + maxEntrySize - c.read
	if room <= 0 {
		return 0, errEntryTooLarge
	}
	n, err := c.in.Read(p[:min(int64(len(p)), room)])
	c.ends, c.passed = append(c.ends[:0], c.ends[c.passed:]...), 0
	for i, char := range p[:n] {
		if char <= '\r' && (char == '\r' || char == '\n' && !c.afterCR) {
			c.ends = append(c.ends, c.read+int64(i))
		}
		c.afterCR = char == '\r'
	}
	c.read += int64(n)
	return n, err
}

func (c *lineCounter) beginEntry(offset int64) (line int) {
	for c.entry = offset; c.passed < len(c.ends) && c.ends[c.passed] < offset; c.passed++ {
		c.lines++
	}
	return c.lines + 1
}
