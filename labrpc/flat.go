package labrpc

import (
	"reflect"
	"strings"
)

// flatType is a struct of whole numbers, truth values, strings and lists. While its
// lists are empty, as in a heartbeat, a plain copy is the same as a decoded one, and far cheaper.
type flatType struct {
	lists, texts []int // the numbers of the fields that are slices, and strings
}

// flatTypeOf returns nil if t is not flat. A type with methods is not, as it may encode itself.
func flatTypeOf(t reflect.Type) *flatType {
	hasMethods := func(t reflect.Type) bool { return reflect.PointerTo(t).NumMethod() > 0 }
	if t.Kind() != reflect.Struct || hasMethods(t) {
		return nil
	}
	flat := new(flatType)
	for i := range t.NumField() {
		field := t.Field(i)
		switch kind := field.Type.Kind(); {
		case !field.IsExported() || hasMethods(field.Type):
			return nil
		case kind == reflect.Slice:
			flat.lists = append(flat.lists, i)
		case kind == reflect.String:
			flat.texts = append(flat.texts, i)
		case kind > reflect.Uintptr:
			return nil
		}
	}
	return flat
}

// copy fills what target points at, and reports whether that was just what decoding would do.
func (f *flatType) copy(value reflect.Value, target any) bool {
	to := reflect.ValueOf(target)
	if f == nil || to.Kind() != reflect.Pointer || to.IsNil() || to.Elem().Type() != value.Type() || !to.Elem().IsZero() {
		return false
	}
	for _, i := range f.lists {
		if value.Field(i).Len() > 0 {
			return false
		}
	}
	to.Elem().Set(value)
	for _, i := range f.lists {
		to.Elem().Field(i).SetZero() // gob does not send an empty list, so it arrives as nil
	}
	for _, i := range f.texts { // the tests of a server's memory must see that it keeps its own copy
		to.Elem().Field(i).SetString(strings.Clone(value.Field(i).String()))
	}
	return true
}
