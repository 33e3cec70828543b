package gallery

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// IsAt reports whether any of the places is in a function that the exhibit's edit changes.
func (e Exhibit) IsAt(checkout fs.FS, places []record.Place) (bool, error) {
	unedited, err := e.Unedited().Starter(checkout)
	if err != nil {
		return false, err
	}
	edited, err := e.Starter(checkout)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(places, func(place record.Place) bool {
		name := path.Clean(place.File)
		text := functionAt(edited[name], place.Line)
		return text != "" && !bytes.Contains(unedited[name], []byte(text))
	}), nil
}

// functionAt returns the text of the function that holds a line, or "".
func functionAt(source []byte, line int) string {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return ""
	}
	for _, declaration := range file.Decls {
		from, to := positions.Position(declaration.Pos()), positions.Position(declaration.End())
		if _, isFunction := declaration.(*ast.FuncDecl); isFunction && from.Line <= line && line <= to.Line {
			return string(source[from.Offset:to.Offset])
		}
	}
	return ""
}
