package historyfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/linearizability"
)

// datum is a value in any of the formats.
type datum struct {
	shape shape
	text  string  // of a scalar; a keyword's has no colon
	items []datum // of a list or a map, whose keys and values take turns
}

type shape uint8

const (
	absent shape = iota
	null
	scalar
	list
	mapping
)

func (d datum) isPair() bool { return d.shape == list && len(d.items) == 2 }

// word is the text of a name, in which letter case does not matter.
func (d datum) word() string { return strings.ToLower(d.text) }

// asText returns a scalar's text, and "" for nil.
func (d datum) asText(field string) (string, error) {
	switch d.shape {
	case absent:
		return "", fmt.Errorf("the entry has no %s", field)
	case list, mapping:
		return "", fmt.Errorf("the %s must be a string or a number, not a collection", field)
	default:
		return d.text, nil
	}
}

// entry is a call or a completion, in Jepsen's terms, which all formats share.
type entry struct {
	line                 int
	process, typ, f      datum
	key, value           datum
	version, refusalName datum
	format               datum // of a header, which is no entry
}

var types = []string{"invoke", "ok", "fail", "info"}

var kinds = []linearizability.Kind{
	linearizability.Get, linearizability.Put, linearizability.Append, linearizability.Add, linearizability.Withdraw,
	linearizability.Read, linearizability.Write, linearizability.CAS,
	linearizability.GetVersioned, linearizability.PutVersioned,
}

var refusals = []linearizability.Refusal{
	linearizability.InsufficientFunds, linearizability.NotANumber, linearizability.Overflow,
	linearizability.NoKey, linearizability.WrongVersion,
}

// oneOf returns the name that word spells.
func oneOf[Name ~string](what, word string, names []Name) (Name, error) {
	if i := slices.Index(names, Name(word)); i >= 0 {
		return names[i], nil
	}
	known := make([]string, len(names))
	for i, name := range names {
		known[i] = string(name)
	}
	return "", fmt.Errorf("unknown %s %.40q: use one of %s", what, word, strings.Join(known, ", "))
}

// isTransaction allows for Elle's histories, which may leave out the :f.
func (e *entry) isTransaction() bool {
	return e.f.word() == "txn" || e.f.shape == absent && len(e.value.items) > 0 && e.value.items[0].shape == list
}

// unpackTransaction makes a transaction of one step into that step.
func (e *entry) unpackTransaction() error {
	steps := e.value.items
	switch {
	case len(steps) > 1 && steps[0].shape == list:
		return fmt.Errorf("this transaction has %d steps, and only one read or write can be judged: "+
			"keys are checked one at a time, which cannot show that several steps were atomic. "+
			"Jepsen's Elle checks such histories", len(steps))
	case len(steps) != 1 || steps[0].shape != list || len(steps[0].items) != 3:
		return errors.New("a transaction must hold one step, such as [[:r key nil]] or [[:w key value]]")
	}
	step := steps[0].items
	switch f := step[0].word(); {
	case f == "append" || step[2].shape == list:
		return errors.New("this transaction works on a list, which has no model here. Jepsen's Elle checks such histories")
	case f == "r" || f == "read":
		e.f = datum{shape: scalar, text: string(linearizability.Read)}
	case f == "w" || f == "write":
		e.f = datum{shape: scalar, text: string(linearizability.Write)}
	default:
		return fmt.Errorf("unknown step %.40q in a transaction: use r or w", f)
	}
	e.key, e.value = step[1], step[2]
	return nil
}

// unpackKey splits the values of Jepsen's tests on independent keys, and reports
// whether it did. They are [key value], and for a cas [key [old new]] or [key old new].
func (e *entry) unpackKey(kind linearizability.Kind) (bool, error) {
	items := e.value.items
	switch {
	case kind == linearizability.CAS && e.value.shape == list && len(items) == 3:
		if e.key.shape > null && e.key.text != items[0].text {
			return false, fmt.Errorf("a cas of three values is [key old new], but its first value is %.40q and its key is %.40q", items[0].text, e.key.text)
		}
		e.key, e.value = items[0], datum{shape: list, items: items[1:]}
	case e.key.shape == absent && e.value.isPair() && (kind != linearizability.CAS || items[1].isPair()):
		e.key, e.value = items[0], items[1]
	default:
		return false, nil
	}
	return true, nil
}

// input reads the arguments of a call.
func (e *entry) input(kind linearizability.Kind) (in linearizability.Input, err error) {
	in.Kind = kind
	if e.key.shape != absent {
		if in.Key, err = e.key.asText("key"); err != nil {
			return in, err
		}
	}
	switch kind {
	case linearizability.Get, linearizability.Read, linearizability.GetVersioned:
	case linearizability.Add, linearizability.Withdraw:
		if in.Amount, err = strconv.ParseInt(e.value.text, 10, 64); err != nil {
			err = fmt.Errorf("the value of %s must be a whole number of at most 64 bits, not %.40q", kind, e.value.text)
		}
	case linearizability.CAS:
		if !e.value.isPair() || e.value.items[0].shape > scalar || e.value.items[1].shape > scalar {
			return in, errors.New("the value of cas must be a pair, [old new], or have its key too: [key old new] or [key [old new]]")
		}
		in.Expect, in.Value = e.value.items[0].text, e.value.items[1].text
	default:
		in.Value, err = e.value.asText("value")
	}
	if err == nil && (kind == linearizability.PutVersioned || kind == linearizability.Put && e.version.shape > null) {
		in.Kind = linearizability.PutVersioned
		in.Version, err = e.versionNumber()
	}
	return in, err
}

// answer fills in what an operation that completed with "ok" returned.
func (e *entry) answer(o *linearizability.Operation, called linearizability.Kind) (err error) {
	o.Output.Outcome = linearizability.OK
	if e.refusalName.shape > null && (e.refusalName.shape != scalar || e.refusalName.text != "") {
		name := strings.ToUpper(strings.ReplaceAll(e.refusalName.text, "-", "_"))
		o.Output.Refusal, err = oneOf("refusal", name, refusals)
		if called == linearizability.Get && o.Output.Refusal == linearizability.NoKey {
			o.Input.Kind = linearizability.GetVersioned
		}
		return err
	}

	switch called {
	case linearizability.Get, linearizability.Read, linearizability.GetVersioned:
		o.Output.Value, err = e.value.asText("value")
		if err == nil && (called == linearizability.GetVersioned || called == linearizability.Get && e.version.shape > null) {
			o.Input.Kind = linearizability.GetVersioned
			o.Output.Version, err = e.versionNumber()
		}
	case linearizability.Add, linearizability.Withdraw:
		if e.value.shape != scalar {
			return fmt.Errorf("a completed %s needs the new balance as its value, or a refusal", called)
		}
		o.Output.Value = e.value.text
	default:
		// A write's completion need not repeat its value, but may not change it.
		if e.value.shape <= null {
			return nil
		}
		echo, unreadable := e.input(called)
		if unreadable == nil && (echo.Value != o.Input.Value || echo.Expect != o.Input.Expect) {
			return fmt.Errorf("the completion has another value than its call on line %d (%s)", o.Line, o.Input)
		}
	}
	return err
}

func (e *entry) versionNumber() (uint64, error) {
	version, err := strconv.ParseUint(e.version.text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the version must be a whole number from 0, not %.40q", e.version.text)
	}
	return version, nil
}

func (e *entry) field(name string) *datum {
	switch name {
	case "process":
		return &e.process
	case "type":
		return &e.typ
	case "f":
		return &e.f
	case "key":
		return &e.key
	case "value":
		return &e.value
	case "version":
		return &e.version
	case "format":
		return &e.format
	case "refusal":
		return &e.refusalName
	default:
		return nil
	}
}
