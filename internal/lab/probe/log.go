package probe

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/raftlab/raftlab/internal/lab/message"
)

// Entry is an item of a slice that looks like a log.
type Entry struct {
	Term    int    `json:"t"`
	Index   int    `json:"i,omitempty"` // if it has such a field
	Command string `json:"c,omitempty"`
}

// logReader reads slices of structs that have a number and an empty interface.
type logReader struct {
	term, index, command int // fields; index may be -1
	known                []rawEntry
}

// rawEntry is cheap to compare. It holds the two words of the command's interface.
type rawEntry struct {
	term, index int
	command     [2]unsafe.Pointer
}

// newLogReader returns nil for a type that is no log entry.
func newLogReader(t reflect.Type) *logReader {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	r, named := &logReader{term: -1, index: -1, command: -1}, false
	for i := range t.NumField() {
		switch field, name := t.Field(i), strings.ToLower(t.Field(i).Name); {
		case name == "commandvalid": // an ApplyMsg
			return nil
		case field.Type.Kind() == reflect.Interface && field.Type.NumMethod() == 0:
			r.command = i
		case !isInteger(reflect.Zero(field.Type)):
		case strings.Contains(name, "index") || strings.Contains(name, "idx"):
			if r.index < 0 || strings.Contains(strings.ToLower(t.Field(r.index).Name), "command") { // that one is the service's
				r.index = i
			}
		case r.term < 0 || !named && strings.Contains(name, "term"):
			r.term, named = i, strings.Contains(name, "term")
		}
	}
	if r.term < 0 || r.command < 0 {
		return nil
	}
	return r
}

func isInteger(v reflect.Value) bool { return v.CanInt() || v.CanUint() }

func integer(v reflect.Value) int {
	if v.CanInt() {
		return int(v.Int())
	}
	return int(v.Uint())
}

func (r *logReader) raw(item reflect.Value) (e rawEntry) {
	if item = reflect.Indirect(item); !item.IsValid() {
		return e
	}
	if e.term = integer(item.Field(r.term)); r.index >= 0 {
		e.index = integer(item.Field(r.index))
	}
	if command := item.Field(r.command); command.CanAddr() {
		e.command = *(*[2]unsafe.Pointer)(command.Addr().UnsafePointer())
	}
	return e
}

func (r *logReader) entry(item reflect.Value) Entry {
	raw := r.raw(item)
	e := Entry{Term: raw.term, Index: raw.index}
	if item = reflect.Indirect(item); item.IsValid() && !item.Field(r.command).IsNil() {
		e.Command = strings.Trim(message.Copy(item.Field(r.command)).String(), `".…`)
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
	if body = reflect.Indirect(body); body.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range body.Fields() {
		if field.Kind() != reflect.Slice || field.Len() == 0 {
			continue
		}
		if r := newLogReader(field.Type().Elem()); r != nil {
			for i := range field.Len() {
				entries = append(entries, r.entry(field.Index(i)))
			}
		}
	}
	return entries
}
