package drive

import "time"

// interruption is the panic that unwinds a step when its time is up.
type interruption struct{}

// interrupt gives play so much virtual time.
func (r *Run) interrupt(after time.Duration, play func()) {
	r.interruptAt = new(r.Now() + after)
	defer func() {
		r.interruptAt = nil
		if cause := recover(); cause != nil && cause != (interruption{}) {
			panic(cause)
		}
	}()
	play()
}

// Await is the cluster's, unless the step's time is up first.
func (r *Run) Await(limit time.Duration, done func() bool) bool {
	if r.interruptAt == nil || r.Now()+limit < *r.interruptAt {
		return r.Cluster.Await(limit, done)
	}
	if !r.Cluster.Await(*r.interruptAt-r.Now(), done) {
		panic(interruption{})
	}
	return true
}

// Advance lets virtual time pass.
func (r *Run) Advance(d time.Duration) { r.Await(d, never) }

func never() bool { return false }
