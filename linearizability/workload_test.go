package linearizability

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// request draws the nth request of a run. It may look at the key's state.
type request func(r *rand.Rand, n int, current cell) Input

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// The requests of each model, over so few values that they repeat and contain
// one another.
var crowded = map[string]request{
	"strings": func(r *rand.Rand, _ int, _ cell) Input {
		return withValue(pick(r, Get, Get, Put, Append, Append), pick(r, "a", "b", "ab", "aa", "ba", ""))
	},
	"unique strings": unique,
	"unique swaps":   uniqueSwaps,
	"deposits": func(r *rand.Rand, _ int, _ cell) Input {
		return pick(r, Input{Kind: Get}, Input{Kind: Add, Amount: r.Int64N(3)}, Input{Kind: Add, Amount: 1},
			Input{Kind: Put, Value: pick(r, "", "0", "2", "02", "x")})
	},
	"balances": func(r *rand.Rand, _ int, _ cell) Input {
		amount := pick[int64](r, 0, 1, 1, 2, 10, -1, math.MaxInt64, math.MinInt64)
		return pick(r, Input{Kind: Get}, Input{Kind: Add, Amount: amount}, Input{Kind: Withdraw, Amount: amount},
			withValue(pick(r, Put, Append), pick(r, "1", "0", "11", "x", "")))
	},
	"versioned": func(r *rand.Rand, _ int, current cell) Input {
		put := Input{Kind: PutVersioned, Value: pick(r, "a", "b", "ab", ""), Version: current.version + pick[uint64](r, 0, 0, 1)}
		return pick(r, put, put, Input{Kind: GetVersioned})
	},
	"register": func(r *rand.Rand, _ int, _ cell) Input {
		values := []string{"1", "2", "12", "3"}
		return pick(r, Input{Kind: Read}, Input{Kind: Write, Value: pick(r, values...)},
			Input{Kind: CAS, Expect: pick(r, values...), Value: pick(r, values...)})
	},
}

// unique is a course's workload: each write has a value of its own.
func unique(r *rand.Rand, n int, _ cell) Input {
	return withValue(pick(r, Get, Get, Get, Append, Append, Append, Append, Put), fmt.Sprintf("x%dy", n))
}

func withValue(kind Kind, value string) Input {
	if kind == Get {
		return Input{Kind: Get}
	}
	return Input{Kind: kind, Value: value}
}

// workload is clients at work on a correct server.
type workload struct {
	request                   request
	operations, clients, keys int
	unknown, failed           float64 // shares of the operations
	initial                   string
}

func (w workload) run(r *rand.Rand) History {
	type call struct {
		index int
		ran   bool
	}
	h, server := make(History, 0, w.operations), newStore(w.initial)
	calls, open := make([]*call, w.clients), 0
	var late []Input // timed out, and still on its way
	for clock := int64(1); len(h) < w.operations || open > 0; clock++ {
		if len(late) > 0 && r.IntN(8) == 0 {
			server.do(late[0])
			late = late[1:]
		}
		client := r.IntN(w.clients)
		switch c, dice := calls[client], r.Float64(); {
		case c == nil && len(h) < w.operations:
			key := strconv.Itoa(r.IntN(w.keys))
			in := w.request(r, len(h), server.cells[key])
			in.Key = key
			calls[client] = &call{index: len(h)}
			open++
			h = append(h, Operation{Client: strconv.Itoa(client), Input: in, Call: clock})
		case c == nil:
		case c.ran:
			h[c.index].Return, calls[client] = clock, nil
			open--
		case dice < w.failed:
			c.ran, h[c.index].Output = true, Output{Outcome: Failed}
		case dice < w.failed+w.unknown:
			c.ran, h[c.index].Output = true, Output{Outcome: Unknown}
			if r.IntN(2) == 0 {
				late = append(late, h[c.index].Input)
			}
		default:
			c.ran, h[c.index].Output = true, server.do(h[c.index].Input)
		}
	}
	return h
}

// damage changes one operation, which often makes the history wrong.
func damage(r *rand.Rand, h History) {
	o, other := &h[r.IntN(len(h))], h[r.IntN(len(h))]
	switch kind := o.Input.Kind; {
	case o.Output.Outcome != OK:
		o.Output.Outcome = pick(r, Failed, Unknown)
	case kind == GetVersioned:
		o.Output = Output{Outcome: OK, Value: other.Input.Value, Version: other.Input.Version + 1}
	case kind == PutVersioned:
		o.Output.Refusal = pick(r, "", NoKey, WrongVersion)
	case kind.counts() && r.IntN(3) == 0:
		o.Output = Output{Outcome: OK, Refusal: pick(r, InsufficientFunds, NotANumber, Overflow)}
	case kind.returnsValue():
		o.Output = Output{Outcome: OK, Value: pick(r, other.Output.Value, other.Input.Value, o.Output.Value+other.Input.Value)}
	case kind == CAS && r.IntN(2) == 0:
		o.Input.Expect = other.Input.Value
	default:
		o.Output.Outcome = Failed
	}
}

// sequence builds a history in which each operation ends before the next begins.
func sequence(steps ...Operation) History {
	h := slices.Clone(steps)
	for i := range h {
		h[i].Client, h[i].Input.Key = "c", "k"
		h[i].Call, h[i].Return = int64(2*i+1), int64(2*i+2)
	}
	return h
}

func wrote(kind Kind, value string) Operation {
	return Operation{Input: Input{Kind: kind, Value: value}, Output: Output{Outcome: OK}}
}

func saw(kind Kind, value string) Operation {
	return Operation{Input: Input{Kind: kind}, Output: Output{Outcome: OK, Value: value}}
}

func added(amount int64, balance string) Operation {
	return Operation{Input: Input{Kind: Add, Amount: amount}, Output: Output{Outcome: OK, Value: balance}}
}

func (o Operation) but(outcome Outcome) Operation {
	o.Output = Output{Outcome: outcome}
	return o
}

// unknownAppends is n concurrent appends that time out, and then some reads.
func unknownAppends(n int, value func(int) string, reads ...string) History {
	var steps []Operation
	for i := range n {
		steps = append(steps, wrote(Append, value(i)).but(Unknown))
	}
	for _, read := range reads {
		steps = append(steps, saw(Get, read))
	}
	return sequence(steps...)
}

func tagged(i int) string { return fmt.Sprintf("<%d>", i) }
