package labgob

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// usedTargetDepth bounds how far into a target the search for old values goes.
const usedTargetDepth = 3

var (
	inspectedTypes sync.Map // reflect.Type → struct{}
	warnedOfTarget atomic.Bool

	warningsMu sync.Mutex
	warnings   []Warning
)

// Warning is a use of gob that loses data.
type Warning struct {
	Text string
	// Field is one that is not exported: "raft.Args.term".
	Field string
	// File and Line are those of a call that decodes into a used variable.
	File string
	Line int
}

// String gives the text, and the line if there is one.
func (w Warning) String() string {
	if w.File == "" {
		return w.Text
	}
	return fmt.Sprintf("%s (at %s:%d)", w.Text, w.File, w.Line)
}

// Warnings returns what this process has been warned of so far, so that a
// failing test can repeat it.
func Warnings() []Warning {
	warningsMu.Lock()
	defer warningsMu.Unlock()
	return slices.Clone(warnings)
}

func warn(warning Warning) {
	warningsMu.Lock()
	warnings = append(warnings, warning)
	warningsMu.Unlock()
	fmt.Println("labgob warning:", warning)
}

func warnOfHiddenFields(t reflect.Type) {
	if _, seen := inspectedTypes.Load(t); seen { // the usual case, and cheaper alone
		return
	}
	if _, seen := inspectedTypes.LoadOrStore(t, struct{}{}); seen || encodesItself(t) {
		return
	}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() {
				warnOfHiddenFields(field.Type)
			} else {
				declared, _, _ := strings.Cut(t.String(), "[") // without its type arguments
				warn(Warning{
					Text:  fmt.Sprintf("field %s of %s is not exported, so it is never sent or saved; give it a capital letter", field.Name, t),
					Field: declared + "." + field.Name,
				})
			}
		}
	case reflect.Map:
		warnOfHiddenFields(t.Key())
		warnOfHiddenFields(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		warnOfHiddenFields(t.Elem())
	}
}

// encodesItself is true of types like time.Time, whose hidden fields do travel.
func encodesItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[gob.GobEncoder]()) ||
		pointer.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
}

func warnOfUsedTarget(target reflect.Value) {
	if warnedOfTarget.Load() || !holdsValue(target, usedTargetDepth) || warnedOfTarget.Swap(true) {
		return
	}
	const text = "decoding into a non-default %s: a zero field in the message will not overwrite the old value; use a fresh variable"
	call := caller()
	warn(Warning{Text: fmt.Sprintf(text, reflect.Indirect(target).Type()), File: call.File, Line: call.Line})
}

// caller gives the line that called labgob, or that called labrpc, which did.
func caller() runtime.Frame {
	ours := path.Dir(reflect.TypeFor[LabDecoder]().PkgPath())
	var calls [16]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(1, calls[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ours+".") && !strings.HasPrefix(frame.Function, ours+"/labgob.") {
			return frame
		}
	}
}

// holdsValue reports whether v holds a scalar that a decode could leave standing.
func holdsValue(v reflect.Value, depth int) bool {
	if depth < 0 || v.IsZero() {
		return false
	}
	switch v.Kind() {
	case reflect.Pointer:
		return holdsValue(v.Elem(), depth-1)
	case reflect.Struct:
		for i := range v.NumField() {
			if holdsValue(v.Field(i), depth-1) {
				return true
			}
		}
		return false
	case reflect.Map, reflect.Slice, reflect.Array, reflect.Interface, reflect.Chan, reflect.Func:
		return false
	default:
		return true
	}
}
