package probe

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/raftlab/raftlab/internal/lab/message"
)

// Entry is an item of a slice that looks like a log.
type Entry struct {
	// Numbers is its first integer fields. Which is the term, and which the index, is not known here.
	Numbers [maxNumbers]int `json:"n"`
	Command string          `json:"c,omitempty"`
}

const maxNumbers = 3

// logReader reads slices of structs that have an integer and an empty interface.
type logReader struct {
	numbers [][]int // the paths to those fields
	command []int
	known   []rawEntry
}

// rawEntry is cheap to compare. It holds the two words of the command's interface.
type rawEntry struct {
	numbers [maxNumbers]int
	command [2]unsafe.Pointer
}

// newLogReader returns nil for a type that is no log entry.
func newLogReader(t reflect.Type) *logReader {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	r := new(logReader)
	if r.findFields(t, nil); r.numbers == nil || r.command == nil {
		return nil
	}
	return r
}

func (r *logReader) findFields(t reflect.Type, path []int) {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Struct && t.PkgPath() != "time":
		for i := range t.NumField() {
			r.findFields(t.Field(i).Type, append(path[:len(path):len(path)], i))
		}
	case t.Kind() == reflect.Interface && t.NumMethod() == 0 && r.command == nil:
		r.command = path
	case (zero.CanInt() || zero.CanUint()) && len(r.numbers) < maxNumbers:
		r.numbers = append(r.numbers, path)
	}
}

func (r *logReader) raw(item reflect.Value) (e rawEntry) {
	if item = reflect.Indirect(item); !item.IsValid() {
		return e
	}
	for i, path := range r.numbers {
		if number := item.FieldByIndex(path); number.CanInt() {
			e.numbers[i] = int(number.Int())
		} else {
			e.numbers[i] = int(number.Uint())
		}
	}
	if command := item.FieldByIndex(r.command); command.CanAddr() {
		e.command = *(*[2]unsafe.Pointer)(command.Addr().UnsafePointer())
	}
	return e
}

func (r *logReader) entry(item reflect.Value) Entry {
	e := Entry{Numbers: r.raw(item).numbers}
	if item = reflect.Indirect(item); item.IsValid() && !item.FieldByIndex(r.command).IsNil() {
		e.Command = strings.Trim(message.Copy(item.FieldByIndex(r.command)).String(), `".…`)
	}
	return e
}

// appendChange adds to changes how log differs from when it was last read.
func (r *logReader) appendChange(changes []Change, path string, log reflect.Value) []Change {
	keep := 0
	for keep < min(len(r.known), log.Len()) && r.raw(log.Index(keep)) == r.known[keep] {
		keep++
	}
	if r.known != nil && keep == len(r.known) && keep == log.Len() {
		return changes
	}
	change := Change{Path: path, IsLog: true, Keep: keep}
	if r.known = r.known[:keep]; r.known == nil {
		r.known = []rawEntry{}
	}
	for i := keep; i < log.Len(); i++ {
		r.known, change.Entries = append(r.known, r.raw(log.Index(i))), append(change.Entries, r.entry(log.Index(i)))
	}
	return append(changes, change)
}

// entriesIn returns all the entries that a message carries.
func entriesIn(body reflect.Value) (entries []Entry) {
	switch body = reflect.Indirect(body); {
	case body.Kind() == reflect.Struct:
		for _, field := range body.Fields() {
			entries = append(entries, entriesIn(field)...)
		}
	case body.Kind() == reflect.Slice && body.Len() > 0:
		for r, i := newLogReader(body.Type().Elem()), 0; r != nil && i < body.Len(); i++ {
			entries = append(entries, r.entry(body.Index(i)))
		}
	}
	return entries
}
