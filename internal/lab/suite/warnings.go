package suite

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"regexp"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// What labgob's two warnings say.
var (
	hiddenField = regexp.MustCompile(`^field (\S+) of ([^\s\[]+)`)
	decodedAt   = regexp.MustCompile(`\(at (.+):\d+\)$`)
)

// placeWarnings gives labgob's warnings their lines in the student's files. A
// running program cannot tell where a field is declared.
func (w *Worker) placeWarnings(warnings []record.Check) {
	for i, warning := range warnings {
		if match := hiddenField.FindStringSubmatch(warning.Detail); match != nil && w.hiddenFields != nil {
			if place := w.hiddenFields()[match[2]+"."+match[1]]; place != "" {
				warnings[i].Detail += " (at " + place + ")"
			}
		} else if match := decodedAt.FindStringSubmatch(warning.Detail); match != nil {
			if path, isStudents := w.Code.Path(match[1]); isStudents {
				warnings[i].Detail = strings.Replace(warning.Detail, match[1], path, 1)
			}
		}
	}
}

func hiddenFields(source fs.FS, code lab.Code) map[string]string {
	places, positions := map[string]string{}, token.NewFileSet()
	// The code has been built, so a file that cannot be read or parsed is no part of it.
	_ = fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, _ error) error {
		if _, isStudents := code.Path(code.Root + "/" + name); !isStudents || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		text, _ := fs.ReadFile(source, name)
		file, _ := parser.ParseFile(positions, name, string(text), parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if declared, ok := node.(*ast.TypeSpec); ok {
				for _, field := range fieldsOf(declared.Type) {
					places[file.Name.Name+"."+declared.Name.Name+"."+field.Name] = fmt.Sprintf("%s:%d", name, positions.Position(field.Pos()).Line)
				}
			}
		}
		return nil
	})
	return places
}

func fieldsOf(expr ast.Expr) (names []*ast.Ident) {
	if structure, ok := expr.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			if names = append(names, field.Names...); field.Names == nil { // it is named after its type
				names = append(names, &ast.Ident{NamePos: field.Pos(), Name: overlay.LastName(field.Type)})
			}
		}
	}
	return names
}
