package mutate_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/mutate"
)

const sample = `package raft

const Debug = false

type Raft struct{ term, vote int }

func (rf *Raft) Lock() {}

func (rf *Raft) Vote(term int) bool {
	rf.Lock()
	if term < rf.term ||
		rf.vote != 0 {
		println("refused", term+1)
		return false
	}
	if Debug {
		rf.vote++
	}
	next := term + 1
	go func() {
		rf.term = next
		rf.vote = 1
	}()
	return true
}

func DPrintf(n int) { n++ }
`

func TestEachMutantCompilesAndKeepsTheLineNumbers(t *testing.T) {
	mutants, err := mutate.List("raft.go", []byte(sample))
	require.NoError(t, err)
	var listed []string
	for _, m := range mutants {
		listed = append(listed, fmt.Sprintf("%d %s: %v", m.Line, m.Kind, m))
		assert.Equal(t, "(*Raft).Vote", m.Function)

		mutated := m.Apply([]byte(sample))
		assert.Equal(t, "\treturn true", string(bytes.Split(mutated, []byte("\n"))[23]), m)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, m.File, mutated, 0)
		require.NoError(t, err, m)
		_, err = new(types.Config).Check("raft", files, []*ast.File{file}, nil)
		require.NoError(t, err, m)
	}
	assert.Equal(t, []string{
		"10 drop-lock: without rf.Lock()",
		"11 drop-condition: false for term < rf.term || rf.vote != 0",
		"11 drop-operand: rf.vote != 0 for term < rf.term || rf.vote != 0",
		"11 drop-operand: term < rf.term for term < rf.term || rf.vote != 0",
		"11 move-boundary: term <= rf.term for term < rf.term",
		"14 drop-jump: without return false",
		"19 drop-one: term for term + 1",
		"22 drop-assignment: without rf.vote = 1",
	}, listed)
}
