package layout

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

// maxSource bounds the code that is read for one submission.
const maxSource = 32 << 20

// source is one Go file. If it has a syntax error, syntax holds as much as
// could be parsed, and the compiler will say the rest.
type source struct {
	name   string // in the submission, or just a base name for a file of ours
	built  string // in the program, if the text is as the program has it
	text   []byte
	syntax *ast.File
	file   *token.File
	// ours marks a template, and salvaged what is left of a tester's file.
	ours, salvaged bool

	selected map[string][]string // see selections
}

// reader parses a submission's folders, each at most once.
type reader struct {
	tree      fs.FS
	positions *token.FileSet
	folders   map[string][]*source
	bytesRead int
}

func newReader(tree fs.FS) *reader {
	return &reader{tree: tree, positions: token.NewFileSet(), folders: map[string][]*source{}}
}

// sources returns the files in folder that the go command would build here.
func (r *reader) sources(folder string) ([]*source, error) {
	if found, ok := r.folders[folder]; ok {
		return found, nil
	}
	entries, err := fs.ReadDir(r.tree, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []*source
	for _, entry := range entries {
		if entry.IsDir() || !submission.IsSource(entry.Name()) {
			continue
		}
		name := path.Join(folder, entry.Name())
		text, err := r.read(name, submission.ReadText)
		if err != nil {
			return nil, err
		}
		if isBuilt(entry.Name(), text) {
			found = append(found, r.parse(name, text))
		}
	}
	r.folders[folder] = found
	return found, nil
}

func (r *reader) read(name string, how func(fs.FS, string) ([]byte, error)) ([]byte, error) {
	data, err := how(r.tree, name)
	if r.bytesRead += len(data); r.bytesRead > maxSource {
		return nil, fmt.Errorf("%s takes the code past the limit of %d MB", name, maxSource>>20)
	}
	return data, err
}

func (r *reader) parse(name string, text []byte) *source {
	base := token.Pos(r.positions.Base())
	syntax, _ := parser.ParseFile(r.positions, name, text, parser.AllErrors|parser.ParseComments|parser.SkipObjectResolution)
	return &source{name: name, text: text, syntax: syntax, file: r.positions.File(base)}
}

// isBuilt reports whether a file's name and build tags admit it, with -race or without.
func isBuilt(name string, text []byte) bool {
	for _, tags := range [][]string{nil, {"race"}} {
		context := build.Default
		context.BuildTags, context.CgoEnabled = tags, true
		context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
		if matches, err := context.MatchFile(".", name); matches || err != nil {
			return true
		}
	}
	return false
}

// clause is the name in the file's package clause, or "" if that is broken.
func (s *source) clause() string { return s.syntax.Name.Name }

// at names a place as the compiler would.
func (s *source) at(pos token.Pos) string {
	return fmt.Sprintf("%s:%d", s.name, s.file.PositionFor(pos, false).Line)
}

func (s *source) textOf(node ast.Node) []byte {
	return s.text[s.file.Offset(node.Pos()):s.file.Offset(node.End())]
}

// imports reports whether the file imports a package whose path ends in base.
func (s *source) imports(base string) bool {
	return slices.ContainsFunc(s.syntax.Imports, func(spec *ast.ImportSpec) bool { return path.Base(importPath(spec)) == base })
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value)
	return unquoted
}

// names lists what a declaration declares. A method is "Type.Method".
func names(decl ast.Decl) []string {
	var declared []string
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil || len(decl.Recv.List) == 0 {
			return []string{decl.Name.Name}
		}
		return []string{typeName(decl.Recv.List[0].Type) + "." + decl.Name.Name}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				declared = append(declared, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					declared = append(declared, name.Name)
				}
			}
		}
	}
	return declared
}

// typeName is Raft for each of Raft, *Raft and *raft.Raft.
func typeName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return typeName(expr.X)
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

// declarations indexes the top-level names of some files.
type declarations map[string]ast.Decl

func declarationsOf(files ...*source) declarations {
	all := declarations{}
	for _, file := range files {
		for _, decl := range file.syntax.Decls {
			for _, name := range names(decl) {
				all[name] = decl
			}
		}
	}
	return all
}

func (d declarations) hasAny(wanted ...string) bool {
	for _, name := range wanted {
		if d[name] != nil {
			return true
		}
	}
	return false
}

func (d declarations) hasAll(wanted ...string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return d[name] == nil })
}

// hasFunc reports whether name is a function with so many parameters and results.
func (d declarations) hasFunc(name string, parameters, results int) bool {
	f, ok := d[name].(*ast.FuncDecl)
	return ok && f.Type.Params.NumFields() == parameters && f.Type.Results.NumFields() == results
}

// fields maps each field of the named struct to the [typeName] of its type.
func (d declarations) fields(structure string) map[string]string {
	fields := map[string]string{}
	decl, ok := d[structure].(*ast.GenDecl)
	if !ok {
		return fields
	}
	for _, spec := range decl.Specs {
		spec, ok := spec.(*ast.TypeSpec)
		if !ok || spec.Name.Name != structure {
			continue
		}
		if body, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range body.Fields.List {
				for _, name := range field.Names {
					fields[name.Name] = typeName(field.Type)
				}
			}
		}
	}
	return fields
}
