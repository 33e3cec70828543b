package historyfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"strings"

	"github.com/raftlab/raftlab/linearizability"
)

// builder pairs calls with their completions.
type builder struct {
	File
	open     map[string]openCall // by process
	nilReads []bool              // by operation
	keys     keyUse
	texts    *texts
	clock    int64
}

type openCall struct {
	index int
	kind  linearizability.Kind // as the file spelled it
}

func newBuilder() *builder {
	return &builder{open: map[string]openCall{}, texts: &texts{seed: maphash.MakeSeed()}}
}

func (b *builder) add(e *entry) error {
	if strings.EqualFold(e.process.text, "nemesis") {
		b.Nemesis++
		return nil
	}
	if e.isTransaction() {
		// One that did not complete need not repeat its step.
		call, open := b.open[e.process.text]
		if typ := e.typ.word(); open && (typ == "fail" || typ == "info") {
			e.f, e.value = datum{shape: scalar, text: string(call.kind)}, datum{}
		} else if err := e.unpackTransaction(); err != nil {
			return err
		}
	}
	switch {
	case e.process.shape != scalar:
		return errors.New(`the entry has no "process"`)
	case e.typ.shape != scalar:
		return errors.New(`the entry has no "type"`)
	case e.f.shape != scalar:
		return errors.New(`the entry has no "f" to name its operation`)
	}
	typ, err := oneOf("type", e.typ.word(), types)
	if err != nil {
		return err
	}
	kind, err := oneOf("operation", e.f.word(), kinds)
	if err != nil {
		return err
	}
	keyWasInValue, err := e.unpackKey(kind)
	if err != nil {
		return err
	}

	// The order of the entries is the order of events. Where each has a line of
	// its own, its stamp is that line, which helps a reader of the explanation.
	b.clock = max(b.clock+1, int64(e.line))
	if typ == "invoke" {
		return cmp.Or(b.call(e, kind), b.keys.note(e, kind, keyWasInValue))
	}
	return b.complete(e, kind, typ)
}

func (b *builder) call(e *entry, kind linearizability.Kind) error {
	process := e.process.text
	if earlier, busy := b.open[process]; busy {
		return fmt.Errorf("process %.40q makes a second call while its call on line %d is open", process, b.History[earlier.index].Line)
	}
	if len(b.History) == maxOperations {
		return fmt.Errorf("the history is longer than the limit of %d operations", maxOperations)
	}
	in, err := e.input(kind)
	if err != nil {
		return err
	}
	b.open[process] = openCall{index: len(b.History), kind: kind}
	b.nilReads = append(b.nilReads, false)
	b.History = append(b.History, linearizability.Operation{
		Client: process, Input: in, Output: linearizability.Output{Outcome: linearizability.Unknown},
		Call: b.clock, Line: e.line,
	})
	return nil
}

func (b *builder) complete(e *entry, kind linearizability.Kind, typ string) error {
	call, ok := b.open[e.process.text]
	if !ok {
		return fmt.Errorf("process %.40q has no open call for this completion", e.process.text)
	}
	delete(b.open, e.process.text)
	o := &b.History[call.index]
	switch {
	case kind != call.kind:
		return fmt.Errorf("the completion is of %s, but its call on line %d is of %s", kind, o.Line, call.kind)
	case e.key.shape > null && e.key.text != o.Input.Key:
		return fmt.Errorf("the completion is for key %.40q, but its call on line %d is for key %.40q", e.key.text, o.Line, o.Input.Key)
	}

	o.Return = b.clock
	switch typ {
	case "ok":
		if e.value.shape == null && (kind == linearizability.Read || kind == linearizability.Get) {
			b.nilReads[call.index] = true
		}
		return e.answer(o, kind)
	case "fail":
		o.Output.Outcome = linearizability.Failed
	}
	return nil
}

func (b *builder) finish(opts Options) (*File, error) {
	b.Model = cmp.Or(opts.Model, chooseModel(b.History))
	if err := b.Model.adopt(b.History, opts.Model != ""); err != nil {
		return nil, err
	}
	if opts.NilIsUnobserved {
		kept := b.History[:0]
		for i, o := range b.History {
			if o.Input.Kind != linearizability.Read || i >= len(b.nilReads) || !b.nilReads[i] { // a record has none
				kept = append(kept, o)
			}
		}
		b.NilReads, b.History = len(b.History)-len(kept), kept
	}
	file := b.File
	return &file, nil
}
