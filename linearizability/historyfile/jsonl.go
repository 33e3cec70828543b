package historyfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// The optional first line of a JSON Lines history names these.
const (
	jsonFormat  = "raftlab-history"
	jsonVersion = "1"
)

type jsonLine struct {
	Format  datum `json:"format"`
	Process datum `json:"process"`
	Type    datum `json:"type"`
	F       datum `json:"f"`
	Key     datum `json:"key"`
	Value   datum `json:"value"`
	Version datum `json:"version"`
	Refusal datum `json:"refusal"`
}

func readJSONLines(in io.Reader, b *builder) error {
	return eachLine(in, func(number int, text []byte, _ bool) error {
		switch {
		case !utf8.Valid(text): // the decoder would make different values equal
			return errors.New("the line is not UTF-8: save the file as UTF-8")
		case bytes.ContainsRune(text, '\r'):
			return errBareCR
		case text[0] == '[':
			return errors.New("this is a JSON array: write one object on each line, with nothing around them")
		case jsonNesting(text) > maxNesting:
			return errTooDeep
		}
		var line jsonLine
		if err := json.Unmarshal(text, &line); err != nil {
			return fmt.Errorf("the line is not one whole JSON object: %w", err)
		}
		if line.Format.shape != absent && line.Type.shape == absent {
			if line.Format.text != jsonFormat || line.Version.text != jsonVersion {
				return fmt.Errorf("format %.40q, version %.40q is unknown: this reads %s, version %s",
					line.Format.text, line.Version.text, jsonFormat, jsonVersion)
			}
			return nil
		}
		return b.add(entry{
			line: number, process: line.Process, typ: line.Type, f: line.F,
			key: line.Key, value: line.Value, version: line.Version, refusalName: line.Refusal,
		})
	})
}

// UnmarshalJSON keeps a number's digits as they are, however many, except that
// 10.0 is 10: some languages write every number with a point.
func (d *datum) UnmarshalJSON(text []byte) error {
	*d = datum{shape: scalar}
	switch text[0] {
	case 'n':
		d.shape = null
	case '{':
		d.shape = mapping
	case '[':
		d.shape = list
		return json.Unmarshal(text, &d.items)
	case '"':
		if bytes.IndexByte(text, '\\') >= 0 {
			return json.Unmarshal(text, &d.text)
		}
		d.text = string(text[1 : len(text)-1])
	default:
		d.text = string(bytes.TrimSuffix(text, []byte(".0")))
	}
	return nil
}

// jsonNesting returns the depth of the deepest bracket outside strings.
func jsonNesting(text []byte) int {
	depth, deepest, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		}
	}
	return deepest
}
