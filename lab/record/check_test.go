package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/lab/record"
)

func TestOnlyPlacesAreRelocated(t *testing.T) {
	at := func(line int) record.Place { return record.Place{File: "raft.go", Line: line, Function: "Make"} }
	check := record.Panic.Broken(nil, "raft.go:1 in a message of the student's")
	check.Where, check.More = []record.Remark{{Text: "read", At: at(2)}}, []record.Remark{{Text: "no place"}, {At: at(3), From: at(4)}}

	assert.Equal(t, []string{
		"Panic: raft.go:1 in a message of the student's (read at src/raft.go:2 in Make)",
		"  no place",
		"  at src/raft.go:3 in Make, from src/raft.go:4",
	}, check.Relocated(func(file string) string { return "src/" + file }).Lines())
	assert.Equal(t, []record.Place{at(2), at(3)}, check.Places(), "the original is as it was")
}

func TestAStoryTakesThePlaceOfTheEvidence(t *testing.T) {
	failure := record.Liveness.Broken(nil, "c1 got no answer\nn1 has not answered")
	failure.Evidence = []record.Clue{{Text: "c1 calls"}}
	var cause record.Cause
	assert.Contains(t, cause.Explain(failure), "c1 calls")

	cause.Story = []record.Clue{{Text: "attempt 1 is lost"}}
	assert.Equal(t, "Liveness (§5.6): c1 got no answer\nThere is no diagnosis.\n  0.000s  attempt 1 is lost\nWhat the lab saw:\n  n1 has not answered", cause.Explain(failure))
}
