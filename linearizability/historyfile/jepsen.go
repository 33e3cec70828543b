package historyfile

import (
	"errors"
	"io"
)

var errNothingRecognised = errors.New("no operation was recognised: " +
	"expected JSON, Jepsen EDN, a Jepsen text log or a raftlab record")

// readEDN reads maps, one after another or inside a vector or a list.
func readEDN(in io.Reader, b *builder) error {
	r := &ednReader{in: in, line: 1, texts: b.texts}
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
	r.spare = d.items[:0]
	return b.add(&e)
}
