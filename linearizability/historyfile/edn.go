package historyfile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
)

var (
	errTooDeep = fmt.Errorf("the entry is nested deeper than the limit of %d levels", maxNesting)
	errCutOff  = errors.New("the entry is cut off")
)

// ednReader reads as much of EDN as it takes to find each value's end, and
// counts lines. It understands scalars and collections, and looks through tags.
type ednReader struct {
	in      io.Reader // or nil, if ahead is all that there is
	ahead   []byte
	line    int
	size    int   // bytes read since the current entry began
	err     error // the first one; io.EOF at the end
	afterCR bool

	// Memory to use again.
	buffer, word []byte
	spare        []datum
	texts        *texts
}

// peek returns the next byte, or false at the end or after an error.
func (r *ednReader) peek() (byte, bool) {
	if len(r.ahead) == 0 && r.err == nil {
		r.fill()
	}
	if r.err != nil {
		return 0, false
	}
	return r.ahead[0], true
}

func (r *ednReader) fill() {
	if r.in == nil {
		r.err = io.EOF
		return
	}
	if r.buffer == nil {
		r.buffer = make([]byte, 64<<10)
	}
	n, err := io.ReadAtLeast(r.in, r.buffer, 1)
	r.ahead, r.err = r.buffer[:n], err
}

func (r *ednReader) next() (byte, bool) {
	if r.size++; r.size > maxEntrySize {
		r.fail(errEntryTooLarge)
	}
	c, ok := r.peek()
	if !ok {
		return 0, false
	}
	if c == '\r' || c == '\n' && !r.afterCR {
		r.line++
	}
	r.ahead, r.afterCR = r.ahead[1:], c == '\r'
	return c, true
}

func (r *ednReader) fail(err error) {
	if r.err == nil || errors.Is(r.err, io.EOF) {
		r.err = err
	}
}

func isSpace(c byte) bool { return c == ' ' || c == ',' || '\t' <= c && c <= '\r' }

func isDelimiter(c byte) bool {
	switch c {
	case '(', ')', '[', ']', '{', '}', '"', ';':
		return true
	default:
		return isSpace(c)
	}
}

// skipSpace passes over commas and comments too, and peeks at what follows.
func (r *ednReader) skipSpace() (byte, bool) {
	for comment := false; ; r.next() {
		c, ok := r.peek()
		comment = c == ';' || comment && c != '\n' && c != '\r'
		if !ok || !comment && !isSpace(c) {
			return c, ok
		}
	}
}

func closerOf(opener byte) byte { return ")]}"[strings.IndexByte("([{", opener)] }

// value reads one value. It is absent if it was discarded with #_, or on error.
func (r *ednReader) value(depth int) datum {
	c, ok := r.skipSpace()
	switch {
	case !ok:
		r.fail(errCutOff)
	case depth > maxNesting:
		r.fail(errTooDeep)
	case c == '(' || c == '[' || c == '{':
		return r.collection(depth)
	case c == ')' || c == ']' || c == '}':
		r.fail(fmt.Errorf("the %c on line %d closes nothing: a bracket is missing, or the entry is cut off", c, r.line))
	case c == '"':
		return datum{shape: scalar, text: r.quoted()}
	case c == '#':
		return r.dispatch(depth)
	default:
		return atom(r.token())
	}
	return datum{}
}

func (r *ednReader) collection(depth int) datum {
	opener, _ := r.next()
	d := datum{shape: list}
	if opener == '{' {
		d, r.spare = datum{shape: mapping, items: r.spare}, nil
	}
	for r.err == nil {
		if c, _ := r.skipSpace(); c == closerOf(opener) {
			r.next()
			return d
		}
		if item := r.value(depth + 1); item.shape != absent {
			d.items = append(d.items, item)
		}
	}
	r.fail(errCutOff)
	return datum{}
}

// dispatch reads what begins with #: a set, a discarded value, ##Inf, or a
// tagged value such as #jepsen.history.Op{…}.
func (r *ednReader) dispatch(depth int) datum {
	r.next()
	switch c, _ := r.peek(); c {
	case '_':
		r.next()
		r.value(depth + 1)
		return datum{}
	case '#':
		return atom(r.token())
	default:
		r.token()
		return r.value(depth + 1)
	}
}

func (r *ednReader) token() string {
	r.word = r.word[:0]
	for {
		c, ok := r.peek()
		isCharacter := len(r.word) == 1 && r.word[0] == '\\' // as in \(
		if !ok || isDelimiter(c) && !isCharacter {
			return r.texts.of(r.word)
		}
		r.next()
		n := 0
		for c != '\\' && n < len(r.ahead) && !isDelimiter(r.ahead[n]) {
			n++
		}
		r.word = append(append(r.word, c), r.ahead[:n]...)
		r.ahead, r.size = r.ahead[n:], r.size+n
	}
}

func atom(token string) datum {
	if keyword, ok := strings.CutPrefix(token, ":"); ok {
		return datum{shape: scalar, text: keyword}
	}
	if strings.EqualFold(token, "nil") {
		return datum{shape: null}
	}
	if digits := strings.TrimSuffix(strings.TrimPrefix(token, "+"), "N"); digits != "" && strings.Trim(digits, "-0123456789") == "" {
		token = digits
	}
	return datum{shape: scalar, text: token}
}

func (r *ednReader) quoted() string {
	r.next()
	r.word = r.word[:0]
	var units []uint16 // a run of \u escapes, in which two may make one character
	for {
		c, ok := r.next()
		following, _ := r.peek()
		if c == '\\' && following == 'u' {
			units = append(units, r.codeUnit())
			continue
		}
		if len(units) > 0 {
			r.word, units = append(r.word, string(utf16.Decode(units))...), nil
		}
		switch {
		case !ok:
			r.fail(errCutOff)
			return ""
		case c == '"':
			return r.texts.of(r.word)
		case c == '\r' && following == '\n':
		case c == '\\':
			r.next()
			if i := strings.IndexByte(`"\/bfnrt`, following); i >= 0 {
				r.word = append(r.word, "\"\\/\b\f\n\r\t"[i])
			} else if r.err == nil {
				r.fail(fmt.Errorf("a string holds the unknown escape %q", []byte{c, following}))
			}
		default:
			r.word = append(r.word, c)
		}
	}
}

func (r *ednReader) codeUnit() uint16 {
	r.next()
	var digits [4]byte
	for i := range digits {
		digits[i], _ = r.next()
	}
	unit, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		r.fail(errors.New(`a string holds \u without four hexadecimal digits`))
	}
	return uint16(unit)
}
