package layout

import (
	"go/parser"
	"go/token"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/suite"
)

// These tests read the edits. Package grade runs them.

const (
	raftOf2026    = `package raft; import _ "6.5840/tester1"; type Raft struct{}; var _ any = nil; func init() {}` + "\n"
	withVariables = "var a, b = f(c,\n\t[]int{c})\nvar c = func() int { return len(d) }()\nvar d [2]int\nfunc init() { c++ }\nfunc f(int, []int) (int, int) { return c, d[0] }\n"
)

func TestOnlyPackageVariablesOf2026AreEdited(t *testing.T) {
	assert.Empty(t, assembled(t, "raft", files{"raft/raft.go": raftOf2026}).Edits)
	assert.Empty(t, assembled(t, "raft", files{"raft/raft.go": raftOf2026 + withVariables + "func (*Raft) Kill()"}).Edits)

	program := assembled(t, "raft", files{"raft/raft.go": raftOf2026 + withVariables})
	edited := string(suite.ApplyEdits(program.files["student/raft/raft.go"], program.Edits["raft/raft.go"]))
	_, err := parser.ParseFile(token.NewFileSet(), "", edited, 0)
	require.NoError(t, err)
	assert.Contains(t, strings.Split(edited, "\n")[6], "func f(", "every line keeps its number")
}

func TestAModuleOfTheStudentsOwnIsEditedAndAVendoredOneIsNot(t *testing.T) {
	for folder, content := range withPackage("x.go", "package p\nvar X int") {
		content["raft/raft.go"] = strings.Replace(content["raft/raft.go"], "raft/raftapi", "tester1", 1)
		edits := assembled(t, "raft", content).Edits
		assert.Equal(t, strings.HasPrefix(folder, "vendor"), len(edits) == 0, folder)
	}
}

// Code that does not parse is for the compiler to refuse. It must not stop the grader.
func TestBrokenCodeIsEditedWithoutAPanic(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		from := dice.IntN(len(withVariables))
		broken := withVariables[:from] + withVariables[min(from+1+dice.IntN(1<<dice.IntN(8)), len(withVariables)):]
		assert.NotPanics(t, func() {
			if program, err := read(t, "raft", files{"raft/raft.go": raftOf2026 + broken}).Assemble(Raft); err == nil {
				suite.ApplyEdits(program.files["student/raft/raft.go"], program.Edits["raft/raft.go"])
			}
		}, broken)
	}
}
