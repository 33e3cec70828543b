package linearizability

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/anishathalye/porcupine"
)

// The oracle shares no code with the checker. It has its own specification,
// and tries every order.

type cell struct {
	value   string
	version uint64
}

// store is a correct server.
type store struct {
	initial string
	cells   map[string]cell
}

func newStore(initial string) store { return store{initial, map[string]cell{}} }

func (s store) clone() store { return store{s.initial, maps.Clone(s.cells)} }

func (s store) do(in Input) Output {
	c, ok := s.cells[in.Key]
	if !ok && s.initial != "" {
		c = cell{s.initial, 1}
	}
	out := Output{Outcome: OK}
	switch in.Kind {
	case Get, Read:
		out.Value = c.value
	case Put, Write:
		c.value = in.Value
	case Append:
		c.value += in.Value
	case CAS:
		if c.value != in.Expect {
			return Output{Outcome: Failed}
		}
		c.value = in.Value
	case Add, Withdraw:
		if out = arithmetic(c.value, in); out.Refusal == "" {
			c.value = out.Value
		}
	case GetVersioned:
		if out.Value, out.Version = c.value, c.version; c.version == 0 {
			out.Refusal = NoKey
		}
	case PutVersioned:
		if in.Version == c.version {
			c = cell{in.Value, c.version + 1}
		} else if out.Refusal = WrongVersion; c.version == 0 {
			out.Refusal = NoKey
		}
	}
	s.cells[in.Key] = c
	return out
}

func arithmetic(value string, in Input) Output {
	sum, amount := new(big.Int), big.NewInt(in.Amount)
	if value != "" {
		if _, ok := sum.SetString(value, 10); !ok || !sum.IsInt64() {
			return Output{Outcome: OK, Refusal: NotANumber}
		}
	}
	if in.Kind == Withdraw {
		if sum.Cmp(amount) < 0 {
			return Output{Outcome: OK, Refusal: InsufficientFunds}
		}
		amount.Neg(amount)
	}
	if !sum.Add(sum, amount).IsInt64() {
		return Output{Outcome: OK, Refusal: Overflow}
	}
	return Output{Outcome: OK, Value: sum.String()}
}

// anyOrderWorks holds the operations at the given indexes to their answers. Any
// other that did not fail may run within its time and give its answer, or not run.
func anyOrderWorks(h History, binding []int, s store) bool {
	var left []int
	for i, o := range h {
		if o.Output.Outcome != Failed {
			left = append(left, i)
		}
	}
	binds := func(i int) bool { return h[i].Output.Outcome == OK && slices.Contains(binding, i) }

	var try func(left []int, s store) bool
	try = func(left []int, s store) bool {
		if !slices.ContainsFunc(left, binds) {
			return true
		}
		for _, i := range left {
			tooLate := func(j int) bool { return precedes(h[j], h[i]) }
			if slices.ContainsFunc(left, func(j int) bool { return tooLate(j) && binds(j) }) {
				continue
			}
			after := s.clone()
			if out := after.do(h[i].Input); h[i].Output.Outcome == OK && out != h[i].Output {
				continue
			}
			if try(slices.DeleteFunc(slices.Clone(left), func(j int) bool { return j == i || tooLate(j) }), after) {
				return true
			}
		}
		return false
	}
	return try(left, s)
}

func precedes(a, b Operation) bool { return a.Output.Outcome == OK && a.Return < b.Call }

func everyIndex(h History) []int {
	all := make([]int, len(h))
	for i := range all {
		all[i] = i
	}
	return all
}

// isLinearization replays an order against the clock and the specification.
func isLinearization(h History, order []int, s store) bool {
	ran, now := make([]bool, len(h)), int64(0)
	for _, i := range order {
		o := h[i]
		out := s.do(o.Input)
		if ran[i] || o.Output.Outcome == Failed || o.Output.Outcome == OK && (out != o.Output || o.Return < now) {
			return false
		}
		ran[i], now = true, max(now, o.Call)
	}
	for i, o := range h {
		if o.Output.Outcome == OK && !ran[i] {
			return false
		}
	}
	return true
}

// knownAt is the history as it stood when one operation returned. What had not
// been called is marked as failed, so that the indexes stay.
func knownAt(h History, last int) History {
	known := slices.Clone(h)
	for i, o := range h {
		switch end := h[last].Return; {
		case o.Call > end:
			known[i].Output = Output{Outcome: Failed}
		case o.Output.Outcome == OK && (o.Return > end || o.Return == end && i > last):
			known[i].Output = Output{Outcome: Unknown}
		}
	}
	return known
}

func firstWrongAnswer(h History, initial string) int {
	returns := everyIndex(h)
	slices.SortStableFunc(returns, func(a, b int) int { return cmp.Compare(h[a].Return, h[b].Return) })
	for _, i := range returns {
		if h[i].Output.Outcome == OK && !anyOrderWorks(knownAt(h, i), everyIndex(h), newStore(initial)) {
			return i
		}
	}
	return -1
}

// porcupineAccepts asks Porcupine about one key, with none of the checker's rules.
func porcupineAccepts(h History, initial string) bool {
	var operations []porcupine.Operation
	for _, o := range h {
		if o.Output.Outcome == Unknown {
			o.Return = math.MaxInt64
		}
		if o.Output.Outcome != Failed {
			operations = append(operations, porcupine.Operation{Input: o, Call: o.Call, Return: o.Return})
		}
	}
	return porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return initial },
		Step: func(value, input, _ any) (bool, any) {
			o, s := input.(Operation), newStore(value.(string))
			out := s.do(o.Input)
			return o.Output.Outcome == Unknown || out == o.Output, s.do(Input{Kind: Get, Key: o.Input.Key}).Value
		},
	}, operations)
}
