// Package retained measures the memory that some objects keep alive.
//
// It follows their pointers instead of asking the runtime, so the lab's own
// memory does not count, and the figure is the same in every run. It errs low:
// it sees no spare room in a map, and nothing that only a channel, a closure or
// a goroutine holds.
package retained

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Sizes is bytes, by the field of a root through which they were first reached: "KVServer.replies".
type Sizes map[string]int

// By measures what the roots point to. Nothing may change that meanwhile.
func By(roots ...any) Sizes {
	w := walker{sizes: Sizes{}, counted: map[unsafe.Pointer]int{}, visited: map[visit]bool{}}
	for _, root := range roots {
		object := reflect.Indirect(reflect.ValueOf(root))
		if object.Kind() != reflect.Struct {
			continue
		}
		for field, value := range object.Fields() {
			w.field = strings.TrimPrefix(object.Type().Name()+"."+field.Name, ".")
			w.walk(value)
		}
	}
	return w.sizes
}

// Since returns how much has been added since an earlier measure, and the field that has grown most.
func (s Sizes) Since(earlier Sizes) (growth int, field string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if growth += s[name]; field == "" || s[name]-earlier[name] > s[field]-earlier[field] {
			field = name
		}
	}
	for _, size := range earlier {
		growth -= size
	}
	return growth, field
}

type walker struct {
	sizes   Sizes
	field   string
	counted map[unsafe.Pointer]int // how many bytes from each address
	visited map[visit]bool
}

type visit struct {
	address unsafe.Pointer
	of      reflect.Type
	length  int
}

// count adds what has not been counted of a block. A prefix of a string is not a copy of it.
func (w *walker) count(address unsafe.Pointer, size int) {
	if more := size - w.counted[address]; more > 0 {
		w.counted[address] = size
		w.sizes[w.field] += more
	}
}

func (w *walker) isNew(v reflect.Value, length int) bool {
	this := visit{v.UnsafePointer(), v.Type(), length}
	isNew := !v.IsNil() && !w.visited[this]
	w.visited[this] = true
	return isNew
}

// walk counts what v points to, and not v itself.
func (w *walker) walk(v reflect.Value) {
	switch t := v.Type(); v.Kind() {
	case reflect.String:
		w.count(v.UnsafePointer(), v.Len())
	case reflect.Pointer:
		if !isTheLabs(t.Elem()) && w.isNew(v, 0) {
			w.count(v.UnsafePointer(), int(t.Elem().Size()))
			w.walk(v.Elem())
		}
	case reflect.Interface:
		if !v.IsNil() {
			w.sizes[w.field] += int(v.Elem().Type().Size())
			w.walk(v.Elem())
		}
	case reflect.Slice:
		if w.isNew(v, v.Len()) {
			w.count(v.UnsafePointer(), v.Len()*int(t.Elem().Size()))
			w.walkItems(v)
		}
	case reflect.Array:
		w.walkItems(v)
	case reflect.Map:
		if w.isNew(v, 0) {
			w.sizes[w.field] += v.Len() * int(t.Key().Size()+t.Elem().Size())
			for entry := v.MapRange(); entry.Next(); {
				w.walk(entry.Key())
				w.walk(entry.Value())
			}
		}
	case reflect.Struct:
		w.walkStruct(v)
	default:
	}
}

func (w *walker) walkItems(list reflect.Value) {
	if list.Type().Elem().Kind() != reflect.Uint8 {
		for i := range list.Len() {
			w.walk(list.Index(i))
		}
	}
}

func (w *walker) walkStruct(v reflect.Value) {
	if v.Type() == reflect.TypeFor[sync.Map]() && v.CanAddr() { // its fields are untyped pointers
		for key, value := range (*sync.Map)(v.Addr().UnsafePointer()).Range {
			w.walk(reflect.ValueOf([2]any{key, value}))
		}
		return
	}
	for _, field := range v.Fields() {
		w.walk(field)
	}
}

// isTheLabs is true of an end or a disk, through which the whole run can be reached.
func isTheLabs(t reflect.Type) bool {
	return strings.HasSuffix(t.PkgPath(), "/labrpc") || strings.HasSuffix(t.PkgPath(), "/raftapi")
}
