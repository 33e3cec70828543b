package linearizability

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// String returns the request as a script would write it: "append name A".
// Text that is not one plain word is quoted, and long text is cut short.
func (in Input) String() string { return in.words(func(text string) string { return clip(text, 0) }) }

func (in Input) words(show clipper) string {
	words := []string{clip(string(in.Kind), 0)}
	if in.Key != "" {
		words = append(words, clip(in.Key, 0))
	}
	switch kind := in.Kind; {
	case kind.reads():
	case kind.counts():
		words = append(words, strconv.FormatInt(in.Amount, 10))
	case kind == CAS:
		words = append(words, kind.value(in.Expect, show), kind.value(in.Value, show))
	case kind == PutVersioned:
		words = append(words, kind.value(in.Value, show), "at version", strconv.FormatUint(in.Version, 10))
	default:
		words = append(words, kind.value(in.Value, show))
	}
	return strings.Join(words, " ")
}

// String returns the value or the refusal if there is one, and else the outcome.
// It cannot tell an empty read from a write: [Operation.Answer] can.
func (out Output) String() string {
	switch {
	case out.Version > 0:
		return GetVersioned.answer(out, clipToEnd)
	case out.Value != "":
		return Get.answer(out, clipToEnd)
	default:
		return Put.answer(out, clipToEnd)
	}
}

// String returns the request and its answer: "get name → A".
func (o Operation) String() string {
	return fmt.Sprintf("%s → %s", o.Input, o.Answer())
}

// Answer returns what the client learned: a value, which is "" in quotes for an
// empty read, or else a refusal or the outcome.
func (o Operation) Answer() string { return o.Input.Kind.answer(o.Output, clipToEnd) }

func (k Kind) answer(out Output, show clipper) string {
	switch {
	case out.Outcome != OK || out.Refusal != "" || !k.returnsValue():
		return clip(cmp.Or(string(out.Refusal), string(out.Outcome)), 0)
	case k == GetVersioned:
		return fmt.Sprintf("%s at version %d", show(out.Value), out.Version)
	default:
		return k.value(out.Value, show)
	}
}

// value calls an empty register nil, as Jepsen does.
func (k Kind) value(text string, show clipper) string {
	if text == "" && (k == Read || k == Write || k == CAS) {
		return "nil"
	}
	return show(text)
}
