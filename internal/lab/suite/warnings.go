package suite

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// placeWarnings gives labgob's warning of a hidden field its line in the student's
// files. A running program cannot tell where a field is declared.
func (w *Worker) placeWarnings(warnings []record.Check) {
	for i, warning := range warnings {
		if warning.Rule != record.Labgob || warning.Seen.Key == "" || w.hiddenFields == nil {
			continue
		}
		if place, found := w.hiddenFields()[warning.Seen.Key]; found {
			warnings[i].Where = []record.Remark{{At: place}}
		}
	}
}

func hiddenFields(source fs.FS, code lab.Code) map[string]record.Place {
	places, positions := map[string]record.Place{}, token.NewFileSet()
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
					places[file.Name.Name+"."+declared.Name.Name+"."+field.Name] = record.Place{File: name, Line: positions.Position(field.Pos()).Line}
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
