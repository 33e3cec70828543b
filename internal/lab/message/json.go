package message

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// In JSON a value looks like what it copies. What was left out is an object
// with one of these keys, which no field of a struct can have.
const (
	bytesKey = "#bytes"
	mapKey   = "#keys"
	moreKey  = "#more" // ends a list that was cut short
)

// MarshalJSON keeps a struct's fields in their order.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(data []byte) []byte {
	switch v.Shape {
	case Number, Bool:
		return append(data, v.Text...)
	case String:
		return appendString(data, v.Text)
	case Bytes:
		return fmt.Appendf(data, "{%q:%d}", bytesKey, v.Len)
	case Map:
		return fmt.Appendf(data, "{%q:%d}", mapKey, v.Len)
	case Struct:
		return append(appendItems(append(data, '{'), v.Items, true), '}')
	case List:
		items := v.Items
		if more := v.Len - len(items); more > 0 {
			count := Value{Name: moreKey, Shape: Number, Text: strconv.Itoa(more)}
			items = append(items[:len(items):len(items)], Value{Shape: Struct, Items: []Value{count}})
		}
		return append(appendItems(append(data, '['), items, false), ']')
	default:
		return append(data, "null"...)
	}
}

func appendItems(data []byte, items []Value, named bool) []byte {
	for i, item := range items {
		if i > 0 {
			data = append(data, ',')
		}
		if named {
			data = append(appendString(data, item.Name), ':')
		}
		data = item.appendJSON(data)
	}
	return data
}

func appendString(data []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(data, quoted...)
}

// UnmarshalJSON reads what [Value.MarshalJSON] wrote, and any other JSON.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	*v, err = readJSON(tokens)
	return err
}

func readJSON(tokens *json.Decoder) (Value, error) {
	token, err := tokens.Token()
	switch token := token.(type) {
	case json.Number:
		return Value{Shape: Number, Text: token.String()}, nil
	case bool:
		return Value{Shape: Bool, Text: strconv.FormatBool(token)}, nil
	case string:
		return Value{Shape: String, Text: token}, nil
	case json.Delim:
		items, err := readItems(tokens, token == '{')
		if token == '{' {
			return objectOf(items), err
		}
		return listOf(items), err
	default:
		return Value{}, err
	}
}

func readItems(tokens *json.Decoder, named bool) (items []Value, err error) {
	for tokens.More() {
		var name, item Value
		if named {
			if name, err = readJSON(tokens); err != nil {
				return nil, err
			}
		}
		if item, err = readJSON(tokens); err != nil {
			return nil, err
		}
		item.Name = name.Text
		items = append(items, item)
	}
	_, err = tokens.Token() // the closing bracket
	return items, err
}

func objectOf(fields []Value) Value {
	if n, ok := countUnder(bytesKey, fields); ok {
		return Value{Shape: Bytes, Len: n}
	}
	if n, ok := countUnder(mapKey, fields); ok {
		return Value{Shape: Map, Len: n}
	}
	return Value{Shape: Struct, Items: fields}
}

func listOf(items []Value) Value {
	more := 0
	if last := len(items) - 1; last >= 0 {
		if n, ok := countUnder(moreKey, items[last].Items); ok {
			items, more = items[:last], n
		}
	}
	return Value{Shape: List, Len: len(items) + more, Items: items}
}

func countUnder(key string, fields []Value) (int, bool) {
	if len(fields) != 1 || fields[0].Name != key {
		return 0, false
	}
	n, err := strconv.Atoi(fields[0].Text)
	return n, err == nil && n >= 0
}
