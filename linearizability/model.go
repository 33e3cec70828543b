package linearizability

import "strconv"

// state is what one key holds.
type state struct {
	value   string
	version uint64 // 0 while a versioned key is absent
	form    form
}

// form lets one state stand for many.
type form uint8

const (
	exact    form = iota
	unread        // some value that nobody saw, neither whole nor as a prefix
	anything      // any value at all: the operations that led here were cut away
)

// mismatch is the answer to a CAS that finds another value. Clients report
// such a CAS as Failed, so it is never in a history.
const mismatch Refusal = "MISMATCH"

// apply is the specification: what one correct server does with one request.
func apply(s state, in Input) (state, Output) {
	switch in.Kind {
	case Put, Write:
		return state{value: in.Value}, Output{Outcome: OK}
	case Append:
		return state{value: s.value + in.Value}, Output{Outcome: OK}
	case Add, Withdraw:
		return applyToBalance(s, in)
	case GetVersioned, PutVersioned:
		return applyToVersioned(s, in)
	case CAS:
		if s.value != in.Expect {
			return s, Output{Outcome: OK, Refusal: mismatch, Value: s.value}
		}
		return state{value: in.Value}, Output{Outcome: OK}
	default: // Get, Read
		return s, Output{Outcome: OK, Value: s.value}
	}
}

func applyToBalance(s state, in Input) (state, Output) {
	before, ok := balance(s.value)
	if !ok {
		return s, refuse(NotANumber)
	}
	after, shouldRise := before+in.Amount, in.Amount > 0
	if in.Kind == Withdraw {
		if before < in.Amount {
			return s, refuse(InsufficientFunds)
		}
		after, shouldRise = before-in.Amount, in.Amount < 0
	}
	if (after > before) != shouldRise {
		return s, refuse(Overflow)
	}
	value := strconv.FormatInt(after, 10)
	return state{value: value}, Output{Outcome: OK, Value: value}
}

func applyToVersioned(s state, in Input) (state, Output) {
	switch {
	case in.Kind == PutVersioned && in.Version == s.version:
		return state{value: in.Value, version: s.version + 1}, Output{Outcome: OK}
	case s.version == 0:
		return s, refuse(NoKey)
	case in.Kind == PutVersioned:
		return s, refuse(WrongVersion)
	default:
		return s, Output{Outcome: OK, Value: s.value, Version: s.version}
	}
}

func refuse(why Refusal) Output { return Output{Outcome: OK, Refusal: why} }

func balance(value string) (amount int64, ok bool) {
	if value == "" {
		return 0, true
	}
	amount, err := strconv.ParseInt(value, 10, 64)
	return amount, err == nil
}

// got reports whether the client got the answer that the specification gives.
// Fields that mean nothing for the kind of operation are not compared.
func (o *Operation) got(want Output) bool {
	switch kind := o.Input.Kind; {
	case o.Output.Refusal != want.Refusal:
		return false
	case want.Refusal != "" || !kind.returnsValue():
		return true
	default:
		return o.Output.Value == want.Value && (kind != GetVersioned || o.Output.Version == want.Version)
	}
}

// leaves is what an answered operation tells of the state just after it, to
// someone who knows nothing of the state before.
func (o *Operation) leaves() state {
	switch kind := o.Input.Kind; {
	case o.Output.Refusal == NoKey:
		return state{}
	case o.Output.Refusal != "" || kind == Append:
		return state{form: anything}
	case kind == GetVersioned:
		return state{value: o.Output.Value, version: o.Output.Version}
	case kind == PutVersioned:
		return state{value: o.Input.Value, version: o.Input.Version + 1}
	case kind.returnsValue():
		return state{value: o.Output.Value}
	default:
		return state{value: o.Input.Value}
	}
}

func (k Kind) reads() bool        { return k == Get || k == Read || k == GetVersioned }
func (k Kind) overwrites() bool   { return k == Put || k == Write }
func (k Kind) counts() bool       { return k == Add || k == Withdraw }
func (k Kind) versioned() bool    { return k == GetVersioned || k == PutVersioned }
func (k Kind) returnsValue() bool { return k.reads() || k.counts() }

func (k Kind) valid() bool {
	return k.returnsValue() || k.overwrites() || k == Append || k == CAS || k == PutVersioned
}
