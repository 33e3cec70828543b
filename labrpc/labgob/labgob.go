// Package labgob is encoding/gob with two warnings, for the two ways in which
// gob loses data without an error:
//
//   - a struct field that is not exported is never sent or saved;
//   - a zero field is not sent either, so it does not overwrite what the
//     decoder's target already holds.
//
// Each warning is printed once to standard output, and fails nothing.
package labgob

import (
	"encoding/gob"
	"io"
	"reflect"
)

// LabEncoder writes a stream of values.
type LabEncoder struct{ gob *gob.Encoder }

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *LabEncoder { return &LabEncoder{gob.NewEncoder(w)} }

// Encode writes value.
func (e *LabEncoder) Encode(value any) error { return e.EncodeValue(reflect.ValueOf(value)) }

// EncodeValue writes the value that value reflects.
func (e *LabEncoder) EncodeValue(value reflect.Value) error {
	if value.IsValid() {
		warnOfHiddenFields(value.Type())
	}
	return e.gob.EncodeValue(value)
}

// LabDecoder reads a stream of values.
type LabDecoder struct{ gob *gob.Decoder }

// NewDecoder returns a decoder that reads from r.
func NewDecoder(r io.Reader) *LabDecoder { return &LabDecoder{gob.NewDecoder(r)} }

// Decode reads the next value into what target points at.
func (d *LabDecoder) Decode(target any) error {
	if target != nil {
		warnOfHiddenFields(reflect.TypeOf(target))
		warnOfUsedTarget(reflect.ValueOf(target))
	}
	return d.gob.Decode(target)
}

// Register lets values of this one's type travel inside an interface, as a
// command does in a log entry.
func Register(value any) {
	warnOfHiddenFields(reflect.TypeOf(value))
	gob.Register(value)
}

// RegisterName is [Register] under a name of the caller's choice.
func RegisterName(name string, value any) {
	warnOfHiddenFields(reflect.TypeOf(value))
	gob.RegisterName(name, value)
}
