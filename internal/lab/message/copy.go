package message

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
)

// Bounds on the copy of one message.
const (
	maxDepth = 5
	maxItems = 4
	maxRunes = 32
)

// Copy takes the exported content of a message. It follows pointers, and runs
// none of the student's String methods, which could take a lock or change the run.
func Copy(body reflect.Value) Value { return copyAt(body, 0) }

func copyAt(v reflect.Value, depth int) Value {
	switch kind := v.Kind(); {
	case !v.IsValid():
		return Value{}
	case depth > maxDepth:
		return Value{Shape: String, Text: "…"}
	case kind == reflect.Pointer, kind == reflect.Interface:
		return copyAt(v.Elem(), depth)
	case kind == reflect.Struct:
		return copyStruct(v, depth)
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return Value{Shape: Bytes, Len: v.Len()}
	case kind == reflect.Slice, kind == reflect.Array:
		list := Value{Shape: List, Len: v.Len()}
		for i := range min(v.Len(), maxItems) {
			list.Items = append(list.Items, copyAt(v.Index(i), depth+1))
		}
		return list
	case kind == reflect.Map:
		return Value{Shape: Map, Len: v.Len()}
	default:
		return Scalar(v)
	}
}

// copyStruct leaves out the zero fields of inner structs, for brevity.
func copyStruct(v reflect.Value, depth int) Value {
	copied := Value{Shape: Struct}
	for field, value := range v.Fields() {
		if field.IsExported() && (depth == 0 || !value.IsZero()) {
			item := copyAt(value, depth+1)
			item.Name = field.Name
			copied.Items = append(copied.Items, item)
		}
	}
	return copied
}

// Scalar copies a number, a bool or a string. Of anything else it gives the kind, as a string.
func Scalar(v reflect.Value) Value {
	switch {
	case v.Kind() == reflect.String:
		return Value{Shape: String, Text: shorten(v.String())}
	case v.Kind() == reflect.Bool:
		return Value{Shape: Bool, Text: strconv.FormatBool(v.Bool())}
	case v.CanInt():
		return Value{Shape: Number, Text: strconv.FormatInt(v.Int(), 10)}
	case v.CanUint():
		return Value{Shape: Number, Text: strconv.FormatUint(v.Uint(), 10)}
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)): // JSON has no such number
		return Value{Shape: String, Text: fmt.Sprint(v.Float())}
	case v.CanFloat():
		return Value{Shape: Number, Text: fmt.Sprint(v.Float())}
	default:
		return Value{Shape: String, Text: v.Kind().String()}
	}
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
