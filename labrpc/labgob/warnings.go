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
	warnings   []string
)

// Warnings returns what this process has been warned of so far, so that a
// failing test can repeat it.
func Warnings() []string {
	warningsMu.Lock()
	defer warningsMu.Unlock()
	return slices.Clone(warnings)
}

func warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	warningsMu.Lock()
	warnings = append(warnings, text)
	warningsMu.Unlock()
	fmt.Println("labgob warning:", text)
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
				warn("field %s of %s is not exported, so it is never sent or saved; give it a capital letter", field.Name, t)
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
	warn("decoding into a non-default %s: a zero field in the message will not overwrite the old value; use a fresh variable (at %s)",
		reflect.Indirect(target).Type(), caller())
}

// caller gives the line that called labgob, or that called labrpc, which did.
func caller() string {
	ours := path.Dir(reflect.TypeFor[LabDecoder]().PkgPath())
	var calls [16]uintptr
	frames := runtime.CallersFrames(calls[:runtime.Callers(1, calls[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ours+".") && !strings.HasPrefix(frame.Function, ours+"/labgob.") {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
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
