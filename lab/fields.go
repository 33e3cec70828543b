package lab

import (
	"fmt"
	"reflect"
	"strings"
)

// Bounds on the description of one message.
const (
	maxFieldDepth = 5
	maxListItems  = 4
	maxTextRunes  = 32
)

// describeFields gives a message as "Term:2 Entries:[{Term:2 Command:101}]".
// Unlike %+v it follows pointers, shortens what is long, and runs none of the
// student's String methods, which could take a lock or change the run.
func describeFields(body any) string {
	var text strings.Builder
	if value := reflect.Indirect(reflect.ValueOf(body)); value.Kind() == reflect.Struct {
		describeStruct(&text, value, 0)
	} else {
		describe(&text, value, 0)
	}
	return text.String()
}

func describe(text *strings.Builder, v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case !v.IsValid():
		text.WriteString("nil")
	case depth > maxFieldDepth:
		text.WriteString("…")
	case kind == reflect.Pointer, kind == reflect.Interface:
		describe(text, v.Elem(), depth)
	case kind == reflect.Struct:
		text.WriteString("{")
		describeStruct(text, v, depth)
		text.WriteString("}")
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		fmt.Fprintf(text, "(%d bytes)", v.Len())
	case kind == reflect.Slice, kind == reflect.Array:
		describeList(text, v, depth)
	case kind == reflect.Map:
		fmt.Fprintf(text, "(%d keys)", v.Len())
	case kind == reflect.String:
		fmt.Fprintf(text, "%q", shorten(v.String()))
	case kind == reflect.Bool:
		fmt.Fprint(text, v.Bool())
	case v.CanInt():
		fmt.Fprint(text, v.Int())
	case v.CanUint():
		fmt.Fprint(text, v.Uint())
	case v.CanFloat():
		fmt.Fprint(text, v.Float())
	default:
		text.WriteString(kind.String())
	}
}

// describeStruct leaves out the zero fields of inner structs, for brevity.
func describeStruct(text *strings.Builder, v reflect.Value, depth int) {
	separator := ""
	for field, value := range v.Fields() {
		if field.IsExported() && (depth == 0 || !value.IsZero()) {
			text.WriteString(separator + field.Name + ":")
			describe(text, value, depth+1)
			separator = " "
		}
	}
}

func describeList(text *strings.Builder, v reflect.Value, depth int) {
	text.WriteString("[")
	for i := range min(v.Len(), maxListItems) {
		if i > 0 {
			text.WriteString(" ")
		}
		describe(text, v.Index(i), depth+1)
	}
	if more := v.Len() - maxListItems; more > 0 {
		fmt.Fprintf(text, " …%d more", more)
	}
	text.WriteString("]")
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxTextRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
