package linearizability

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String returns the request as a script would write it: "append name A".
// Text that is not one plain word is quoted, and long text is cut short.
func (in Input) String() string {
	words := []string{clip(string(in.Kind), 0)}
	if in.Key != "" {
		words = append(words, clip(in.Key, 0))
	}
	switch kind := in.Kind; {
	case kind.reads():
	case kind.counts():
		words = append(words, strconv.FormatInt(in.Amount, 10))
	case kind == CAS:
		words = append(words, kind.value(in.Expect, 0), kind.value(in.Value, 0))
	case kind == PutVersioned:
		words = append(words, kind.value(in.Value, 0), "at version", strconv.FormatUint(in.Version, 10))
	default:
		words = append(words, kind.value(in.Value, 0))
	}
	return strings.Join(words, " ")
}

// String returns the value or the refusal if there is one, and else the outcome.
// It cannot tell an empty read from a write: [Operation.Answer] can.
func (out Output) String() string {
	switch {
	case out.Version > 0:
		return GetVersioned.answer(out, len(out.Value))
	case out.Value != "":
		return Get.answer(out, len(out.Value))
	default:
		return Put.answer(out, 0)
	}
}

// String returns the request and its answer: "get name → A".
func (o Operation) String() string {
	return fmt.Sprintf("%s → %s", o.Input, o.Answer())
}

// Answer returns what the client learned: a value, which is "" in quotes for an
// empty read, or else a refusal or the outcome.
func (o Operation) Answer() string { return o.Input.Kind.answer(o.Output, len(o.Output.Value)) }

func (k Kind) answer(out Output, focus int) string {
	switch {
	case out.Outcome != OK || out.Refusal != "" || !k.returnsValue():
		return clip(cmp.Or(string(out.Refusal), string(out.Outcome)), 0)
	case k == GetVersioned:
		return fmt.Sprintf("%s at version %d", clip(out.Value, focus), out.Version)
	default:
		return k.value(out.Value, focus)
	}
}

// value calls an empty register nil, as Jepsen does.
func (k Kind) value(text string, focus int) string {
	if text == "" && (k == Read || k == Write || k == CAS) {
		return "nil"
	}
	return clip(text, focus)
}

// clip makes text safe to print. Of long text it keeps the part around the byte
// at focus.
func clip(text string, focus int) string {
	const width = 48
	if len(text) <= width {
		return quoteUnlessPlain(text)
	}
	from := max(0, min(focus-width/2, len(text)-width))
	to := from + width
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to > from && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	part := strconv.Quote(text[from:to])
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}

func quoteUnlessPlain(text string) string {
	special := func(r rune) bool {
		return !unicode.IsPrint(r) || r == utf8.RuneError || strings.ContainsRune(` ",;\`, r)
	}
	if text == "" || text == "nil" || strings.ContainsFunc(text, special) {
		return strconv.Quote(text)
	}
	return text
}
