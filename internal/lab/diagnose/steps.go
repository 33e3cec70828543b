package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// This file picks out the steps that had a part in something.

// before returns the steps that led up to s: its goroutine's in that instant,
// and before those its parent's.
func (s *step) before() []*step {
	var led []*step
	for _, other := range slices.Backward(s.process.stepsBetween(0, s.order)) {
		if s.At-other.At > lingering || len(led) == 50 {
			break
		}
		if other.Goroutine == s.Goroutine || other.Goroutine == s.Parent {
			led = append(led, other)
		}
	}
	slices.Reverse(led)
	return led
}

// after returns the steps that the goroutine of s took next, in that instant.
func (s *step) after() (steps []*step) {
	for _, next := range s.process.stepsBetween(s.order+1, s.process.steps[len(s.process.steps)-1].order) {
		if next.At != s.At {
			break
		}
		if next.Goroutine == s.Goroutine {
			steps = append(steps, next)
		}
	}
	return steps
}

// stepsBetween returns the steps of p from one moment to another.
func (p *process) stepsBetween(from, to int) []*step {
	compare := func(s *step, order int) int { return s.order - order }
	first, _ := slices.BinarySearchFunc(p.steps, from, compare)
	end, _ := slices.BinarySearchFunc(p.steps, to+1, compare)
	return p.steps[first:max(first, end)]
}

// leadingTo returns the steps up to s that acted on the same message, or else that led up to it.
func (s *step) leadingTo() []*step {
	if s.cause == nil {
		return s.before()
	}
	return keep(s.cause.steps, func(other *step) bool { return other.order <= s.order })
}

// around returns all that the goroutine of s did in that instant, and what led up to it.
func (s *step) around() []*step { return append(s.before(), s.after()...) }

func (m *message) wrote(wanted func(probe.Change) bool) bool {
	return slices.ContainsFunc(m.steps, func(s *step) bool { return slices.ContainsFunc(s.Changes, wanted) })
}

// enough is how many times something that repeats is looked at.
const enough = 20

// actingOn returns the steps that acted on the last of these messages.
func actingOn(messages []*message) (steps []*step) {
	for _, m := range lastOf(messages, enough) {
		steps = append(steps, m.steps...)
	}
	return steps
}

// making returns the steps that made the last of these messages.
func making(messages []*message) (steps []*step) {
	for _, m := range lastOf(messages, enough) {
		steps = append(steps, m.sender.before()...)
	}
	return steps
}

func requestsOf(replies []*message) (requests []*message) {
	for _, reply := range replies {
		requests = append(requests, reply.request)
	}
	return requests
}

func repliesTo(requests []*message) (replies []*message) {
	for _, request := range requests {
		if request.reply != nil {
			replies = append(replies, request.reply)
		}
	}
	return replies
}

// stepsSince returns what some processes have done from a time on.
func stepsSince(at time.Duration, group ...*process) (steps []*step) {
	for _, p := range group {
		from, _ := slices.BinarySearchFunc(p.steps, at, func(s *step, at time.Duration) int { return cmp.Compare(s.At, at) })
		steps = append(steps, p.steps[from:]...)
	}
	return steps
}

// unprompted keeps the steps that neither a message nor the lab has asked for: those of timers and loops.
func unprompted(steps []*step) []*step {
	return keep(steps, func(s *step) bool { return s.cause == nil && !s.isCalled })
}

// ofTheLab keeps the steps of the lab's own calls, such as Start, after a server has started.
func ofTheLab(steps []*step) []*step {
	return keep(steps, func(s *step) bool {
		return s.isCalled && s.cause == nil && (s.process.started == nil || s.order > s.process.started.order)
	})
}

func (p *process) lastStep() *step { return p.steps[len(p.steps)-1] }

// keep returns a copy with only the items for which wanted is true.
func keep[S ~[]T, T any](items S, wanted func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func lastOf[T any](items []T, count int) []T { return items[max(0, len(items)-count):] }

// latest returns the last item for which wanted is true, or nil.
func latest[T any](items []*T, wanted func(*T) bool) *T {
	for _, item := range slices.Backward(items) {
		if wanted(item) {
			return item
		}
	}
	return nil
}
