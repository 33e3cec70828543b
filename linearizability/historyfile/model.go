package historyfile

import (
	"strings"

	"github.com/raftlab/raftlab/linearizability"
)

// Model names a family of operations.
type Model string

// The models. In each, get and read are one operation, and so are put and write.
const (
	KV        Model = "kv"        // get, put, append, add, withdraw
	Versioned Model = "versioned" // get and put, with versions
	Register  Model = "register"  // read, write, cas
)

// ParseModel returns the model with the given name.
func ParseModel(name string) (Model, error) {
	return oneOf("model", strings.ToLower(name), []Model{KV, Versioned, Register})
}

// onlyModel returns the model that alone has this kind of operation, or "".
func onlyModel(kind linearizability.Kind) Model {
	switch kind {
	case linearizability.Append, linearizability.Add, linearizability.Withdraw:
		return KV
	case linearizability.GetVersioned, linearizability.PutVersioned:
		return Versioned
	case linearizability.CAS:
		return Register
	default:
		return ""
	}
}

func chooseModel(h linearizability.History) Model {
	model := KV
	for i := range h {
		kind := h[i].Input.Kind
		if only := onlyModel(kind); only != "" {
			return only
		}
		if kind == linearizability.Read || kind == linearizability.Write {
			model = Register
		}
	}
	return model
}

// adopt gives each operation its name in the model, or fails at the first one
// that has no place there.
func (m Model) adopt(h linearizability.History, byRequest bool) error {
	get, put := linearizability.Get, linearizability.Put
	switch m {
	case Register:
		get, put = linearizability.Read, linearizability.Write
	case Versioned:
		get, put = linearizability.GetVersioned, linearizability.PutVersioned
	case KV:
	}

	var reads, adds bool
	for i := range h {
		o := &h[i]
		kind, only := o.Input.Kind, onlyModel(o.Input.Kind)
		isRead := kind == linearizability.Get || kind == linearizability.Read
		reads, adds = reads || kind == linearizability.Read, adds || kind == linearizability.Add
		switch {
		case only != "" && only != m && byRequest:
			return errorAt(o.Line, "the %s model has no %s; the %s model has", m, kind, only)
		case only != "" && only != m:
			return errorAt(o.Line, "%s belongs to the %s model, but earlier operations belong to the %s model", kind, only, m)
		case reads && adds && !byRequest:
			return errorAt(o.Line, "add with read looks like a Jepsen counter, which has no model here; "+
				"if each add returns the new balance, choose the kv model")
		case only != "":
		case m == Versioned && (!isRead || o.Output.Outcome == linearizability.OK):
			return errorAt(o.Line, "this %s has no version, which the versioned model needs", kind)
		case isRead:
			o.Input.Kind = get
		default:
			o.Input.Kind = put
		}
	}
	return nil
}
