package layout

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// Checks run in the same process as the student's code, so code written to
// attack them could forge a verdict. It would need one of these, none of which
// a Raft has a use for. They cost no points; a person should look.
var (
	flaggedImports  = []string{"unsafe", "syscall", "os/exec", "plugin", "golang.org/x/sys/unix"}
	flaggedComments = []string{"//go:linkname", "//go:norace", "//go:cgo_"}
)

// editedSaves finds a Save in the tester's Persister that decides anything. The
// course's never do, and code that relies on the edit will fail in baffling ways.
func editedSaves(tester []*source) []string {
	var flags []string
	for _, file := range tester {
		for _, name := range []string{"Persister.Save", "Persister.SaveStateAndSnapshot"} {
			save := declarationsOf(file)[name]
			if save == nil {
				continue
			}
			for node := range ast.Preorder(save) {
				if _, branches := node.(*ast.IfStmt); branches {
					flags = append(flags, fmt.Sprintf("%s changes %s; the course's is used, in which a nil snapshot erases the saved one", file.at(node.Pos()), name))
					break
				}
			}
		}
	}
	return flags
}

func (s *source) flags() []string {
	var flags []string
	for _, spec := range s.syntax.Imports {
		if slices.Contains(flaggedImports, importPath(spec)) {
			flags = append(flags, fmt.Sprintf("%s imports %s", s.at(spec.Pos()), importPath(spec)))
		}
	}
	for _, group := range s.syntax.Comments {
		for _, comment := range group.List {
			if slices.ContainsFunc(flaggedComments, func(prefix string) bool { return strings.HasPrefix(comment.Text, prefix) }) {
				flags = append(flags, fmt.Sprintf("%s uses %s", s.at(comment.Pos()), strings.Fields(comment.Text)[0][len("//"):]))
			}
			isConstraint := strings.HasPrefix(comment.Text, "//go:build")
			if isConstraint && strings.Contains(comment.Text, "race") {
				flags = append(flags, s.at(comment.Pos())+" is built differently under -race")
			}
		}
	}
	return flags
}
