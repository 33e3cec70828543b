// Package mutate makes small mistakes in Go code, one at a time. As the place
// of each is known, they measure the lab's diagnosis on bugs that nobody chose.
package mutate

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Kind is a kind of mistake.
type Kind string

// The kinds. The first four drop a statement.
const (
	DropAssignment Kind = "drop-assignment"
	DropCall       Kind = "drop-call"      // or a go statement, or a send
	DropLock       Kind = "drop-lock"      // a Lock or an Unlock
	DropJump       Kind = "drop-jump"      // a return, break or continue
	DropCondition  Kind = "drop-condition" // a guard lets everything by
	DropOperand    Kind = "drop-operand"   // of && or ||
	DropOne        Kind = "drop-one"       // a +1 or a -1
	MoveBoundary   Kind = "move-boundary"  // < for <=, and so on
)

// Mutant is one mistake in one file.
type Mutant struct {
	Kind Kind
	File string
	Line int
	// Function is named as a finding names it: "(*Raft).RequestVote". A function
	// literal counts as the function around it.
	Function string
	// Old gives way to New.
	Old, New string

	offset int
}

// String gives the edit on one line.
func (m Mutant) String() string {
	old := strings.Join(strings.Fields(m.Old), " ")
	if m.New == "" {
		return "without " + old
	}
	return strings.Join(strings.Fields(m.New), " ") + " for " + old
}

// Apply returns the source from which the mutant was listed, with the mistake
// in it. The lines that follow keep their numbers.
func (m Mutant) Apply(source []byte) []byte {
	after := source[m.offset+len(m.Old):]
	// A line break inside an expression could end its statement.
	end := bytes.IndexByte(after, '\n') + 1
	lost := strings.Repeat("\n", strings.Count(m.Old, "\n")-strings.Count(m.New, "\n"))
	return slices.Concat(source[:m.offset], []byte(m.New), after[:end], []byte(lost), after[end:])
}

// List returns the mutants of a file, in the order of its text. It leaves out
// debugging code, and most mutants that would not compile.
func List(name string, source []byte) ([]Mutant, error) {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	l := lister{source: source, file: files.File(syntax.Pos()), reads: readsOf(files, syntax)}
	for _, decl := range syntax.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil && !isForDebugging(function) {
			l.function = nameOf(function)
			l.walk(function.Type, function.Body)
		}
	}
	return l.mutants, nil
}

func nameOf(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return function.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return fmt.Sprintf("%s.%s", receiver, function.Name.Name)
}
