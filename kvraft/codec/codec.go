// Package codec is the binary form of what the services store, such as a snapshot:
//
//	name, version | varints and length-prefixed strings | CRC-32 of all that
//
// Equal values give equal bytes, which gob does not promise, and a string may
// hold any bytes, which JSON does not allow.
package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/raftlab/raftlab/kvraft/kvapi"
)

// Format names one kind of stored thing.
type Format struct {
	Name    string
	Version byte
}

// Writer builds the bytes of one stored thing.
type Writer struct{ data []byte }

// NewWriter begins with the format's name and version.
func (f Format) NewWriter() *Writer { return &Writer{data: append([]byte(f.Name), f.Version)} }

// Int writes a number.
func (w *Writer) Int(n int64) { w.data = binary.AppendVarint(w.data, n) }

// Bool writes a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Count writes how many items follow.
func (w *Writer) Count(n int) { w.Int(int64(n)) }

// ID writes a session's id.
func (w *Writer) ID(id kvapi.SessionID) { w.Int(int64(id)) }

// Text writes a string.
func (w *Writer) Text(text string) {
	w.Count(len(text))
	w.data = append(w.data, text...)
}

// Command writes a command.
func (w *Writer) Command(command kvapi.Command) {
	w.Text(string(command.Op))
	w.Text(command.Key)
	w.Text(command.Value)
	w.Int(command.Amount)
}

// JSON writes a value that has only exported fields, and text that is UTF-8.
func (w *Writer) JSON(value any) {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the fault is in the value's type
	}
	w.Text(string(text))
}

// Rest writes all that r has yet to read.
func (w *Writer) Rest(r *Reader) { w.data = append(w.data, r.rest...) }

// Seal adds the checksum and returns the whole.
func (w *Writer) Seal() []byte {
	return binary.BigEndian.AppendUint32(w.data, crc32.ChecksumIEEE(w.data))
}

// Reader reads what a [Writer] wrote. After a fault it returns zeros, and
// [Reader.Close] reports the fault.
type Reader struct {
	format Format
	rest   []byte
	failed bool
}

// Begins reports whether data has this format's name and version.
func (f Format) Begins(data []byte) bool { return bytes.HasPrefix(data, f.NewWriter().data) }

// Open checks the name, the version and the checksum.
func (f Format) Open(data []byte) (*Reader, error) {
	bodyAt, sumAt := len(f.Name)+1, len(data)-crc32.Size
	switch {
	case sumAt < bodyAt || !bytes.HasPrefix(data, []byte(f.Name)):
		return nil, fmt.Errorf("the data is cut short, or is not a %s", f.Name)
	case data[len(f.Name)] != f.Version:
		return nil, fmt.Errorf("the %s has version %d, and this code reads version %d", f.Name, data[len(f.Name)], f.Version)
	case binary.BigEndian.Uint32(data[sumAt:]) != crc32.ChecksumIEEE(data[:sumAt]):
		return nil, fmt.Errorf("the %s is damaged: its checksum does not match", f.Name)
	}
	return &Reader{format: f, rest: data[bodyAt:sumAt]}, nil
}

// Int reads a number.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Count reads how many items follow. Each takes a byte at least, so a false
// count cannot make its reader loop or allocate beyond the size of the input.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > int64(len(r.rest)) {
		r.fail()
		return 0
	}
	return int(n)
}

// ID reads a session's id.
func (r *Reader) ID() kvapi.SessionID { return kvapi.SessionID(r.Int()) }

// Text reads a string.
func (r *Reader) Text() string {
	size := r.Count()
	text := string(r.rest[:size])
	r.rest = r.rest[size:]
	return text
}

// Command reads a command.
func (r *Reader) Command() kvapi.Command {
	return kvapi.Command{Op: kvapi.Op(r.Text()), Key: r.Text(), Value: r.Text(), Amount: r.Int()}
}

// JSON reads a value into what target points at.
func (r *Reader) JSON(target any) {
	if json.Unmarshal([]byte(r.Text()), target) != nil {
		r.fail()
	}
}

// Close fails if any read did, or if bytes are left over.
func (r *Reader) Close() error {
	if r.failed || len(r.rest) > 0 {
		return fmt.Errorf("the %s is malformed", r.format.Name)
	}
	return nil
}

func (r *Reader) fail() { r.failed, r.rest = true, nil }
