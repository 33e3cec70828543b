// Package message holds what a message says as a value that can be stored, and
// tells from that value what kind of message it is. It knows no message type,
// because the types and most of the names are the student's own.
package message

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Value is a copy of a Go value, shortened where that is long.
type Value struct {
	Name  string // of the field that holds it, if it is in a struct
	Shape Shape
	// Text is a number or a bool as Go writes it, or the start of a string.
	Text string
	// Len is the whole length of a list, a map or bytes.
	Len int
	// Items is the fields of a struct, or the first items of a list.
	Items []Value
}

// Shape is the sort of a [Value].
type Shape int

// The shapes.
const (
	Nil Shape = iota
	Number
	Bool
	String
	Bytes
	List
	Map
	Struct
)

// String gives a message as "Term:2 Entries:[{Term:2 Command:101}]".
func (v Value) String() string {
	var text strings.Builder
	if v.Shape == Struct {
		writeItems(&text, v.Items)
	} else {
		v.write(&text)
	}
	return text.String()
}

// Holds reports whether a string is in the value, however deep.
func (v Value) Holds(text string) bool {
	return v.Shape == String && v.Text == text || slices.ContainsFunc(v.Items, func(item Value) bool { return item.Holds(text) })
}

// HoldsStartOf is Holds for a text of any length, of which a copy has only the start.
func (v Value) HoldsStartOf(text string) bool { return v.Holds(shorten(text)) }

func (v Value) write(text *strings.Builder) {
	switch v.Shape {
	case Nil:
		text.WriteString("nil")
	case Number, Bool:
		text.WriteString(v.Text)
	case String:
		text.WriteString(strconv.Quote(v.Text))
	case Bytes:
		fmt.Fprintf(text, "(%d bytes)", v.Len)
	case Map:
		fmt.Fprintf(text, "(%d keys)", v.Len)
	case Struct:
		text.WriteString("{")
		writeItems(text, v.Items)
		text.WriteString("}")
	case List:
		text.WriteString("[")
		writeItems(text, v.Items)
		if more := v.Len - len(v.Items); more > 0 {
			fmt.Fprintf(text, " …%d more", more)
		}
		text.WriteString("]")
	}
}

func writeItems(text *strings.Builder, items []Value) {
	for i, item := range items {
		if i > 0 {
			text.WriteString(" ")
		}
		if item.Name != "" {
			text.WriteString(item.Name + ":")
		}
		item.write(text)
	}
}

// find returns the first field for which wanted is true. It looks into inner
// structs, but only after the outer fields.
func (v Value) find(wanted func(Value) bool) (Value, bool) {
	if v.Shape != Struct {
		return Value{}, false
	}
	for _, field := range v.Items {
		if wanted(field) {
			return field, true
		}
	}
	for _, field := range v.Items {
		if found, ok := field.find(wanted); ok {
			return found, true
		}
	}
	return Value{}, false
}
