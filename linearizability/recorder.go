package linearizability

import (
	"slices"
	"sync"
)

// Recorder builds a History as clients work. It is safe for concurrent use,
// and its zero value is ready.
type Recorder struct {
	mu      sync.Mutex
	clock   int64
	history History
}

// Call notes that a client is about to send a request. Pass the result to the
// function it returns, once, after the last retry. Until then the operation's
// outcome is Unknown.
func (r *Recorder) Call(client string, in Input) (done func(Output)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clock++
	index := len(r.history)
	r.history = append(r.history, Operation{Client: client, Input: in, Output: Output{Outcome: Unknown}, Call: r.clock})

	return func(out Output) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.clock++
		r.history[index].Output, r.history[index].Return = out, r.clock
	}
}

// History returns a copy of what has been recorded so far.
func (r *Recorder) History() History {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.history)
}
