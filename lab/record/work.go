package record

import "time"

// Work is a stretch of the student's code that one server or client ran, in one instant.
// It goes with a record, and is not stored in one.
type Work struct {
	At   time.Duration
	Node string
	// Seq is that of the last event before it.
	Seq int
	// Statements has their numbers, in the order in which they ran. The turns of a loop may be left out.
	Statements []int
}
