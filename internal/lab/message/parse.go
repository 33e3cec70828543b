package message

import (
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/lazy"
)

// maxNesting is far beyond what [Copy] makes, and bounds the recursion on other text.
const maxNesting = 32

var (
	token = lazy.Regexp(`"(?:[^"\\]|\\.)*"|\(\d+ (?:bytes|keys)\)|…\d+ more|[\pL\pN_]+:|[\[\]{}]|[^\s\[\]{}]+`)
	count = lazy.Regexp(`^(?:\((\d+) (bytes|keys)\)|…(\d+) more)$`)
	// number is JSON's syntax, since the text is written out as it is.
	number = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$`)
)

// Parse is the inverse of [Value.String]. A version 1 record has only that
// text of each message. Words that it does not know become strings.
func Parse(text string) Value {
	p := parser{token().FindAllString(text, -1)}
	items := p.items("", 0)
	if len(items) == 1 && items[0].Name == "" {
		return items[0]
	}
	return Value{Shape: Struct, Items: items}
}

type parser struct{ tokens []string }

func (p *parser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *parser) items(closing string, depth int) (items []Value) {
	for first := p.next(); first != closing && first != ""; first = p.next() {
		name, named := strings.CutSuffix(first, ":")
		if named {
			first = p.next()
		}
		item := p.value(first, depth)
		if named {
			item.Name = name
		}
		items = append(items, item)
	}
	return items
}

func (p *parser) value(first string, depth int) Value {
	switch counted := count().FindStringSubmatch(first); {
	case first == "{" && depth < maxNesting:
		return Value{Shape: Struct, Items: p.items("}", depth+1)}
	case first == "[" && depth < maxNesting:
		return listOf(p.items("]", depth+1))
	case counted != nil && counted[3] != "":
		return objectOf([]Value{{Name: moreKey, Shape: Number, Text: counted[3]}})
	case counted != nil:
		return objectOf([]Value{{Name: "#" + counted[2], Shape: Number, Text: counted[1]}})
	case first == "nil":
		return Value{}
	case first == "true", first == "false":
		return Value{Shape: Bool, Text: first}
	case number().MatchString(first):
		return Value{Shape: Number, Text: first}
	}
	if text, err := strconv.Unquote(first); err == nil {
		first = text
	}
	return Value{Shape: String, Text: first}
}
