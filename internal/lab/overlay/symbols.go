package overlay

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"strings"
)

// symbols tells which field or function each name in the student's files stands for, so
// that two things with one name are not mixed up. Other packages are left unresolved.
type symbols struct {
	positions *token.FileSet
	files     map[string]*ast.File
	byFolder  map[string][]*ast.File
	checked   map[string]*types.Package
	info      types.Info
	owners    map[token.Pos]string // the type that declares the field at each position
}

func newSymbols(tree fs.FS, names []string) *symbols {
	s := &symbols{
		positions: token.NewFileSet(), files: map[string]*ast.File{}, byFolder: map[string][]*ast.File{}, checked: map[string]*types.Package{},
		info: types.Info{Uses: map[*ast.Ident]types.Object{}}, owners: map[token.Pos]string{},
	}
	for _, name := range names {
		// What cannot be read is left for the compiler to report.
		if source, err := fs.ReadFile(tree, name); err == nil {
			if file, err := parser.ParseFile(s.positions, name, source, parser.SkipObjectResolution); err == nil {
				s.files[name], s.byFolder[path.Dir(name)] = file, append(s.byFolder[path.Dir(name)], file)
			}
		}
	}
	for folder := range s.byFolder {
		s.check(folder)
	}
	return s
}

func (s *symbols) check(folder string) *types.Package {
	if checked, begun := s.checked[folder]; begun {
		return checked
	}
	s.checked[folder] = nil
	config := types.Config{Importer: s, Error: func(error) {}} // errors are sure, with most imports missing
	checked, _ := config.Check(folder, s.positions, s.byFolder[folder], &s.info)
	for _, file := range s.byFolder[folder] {
		for node := range ast.Preorder(file) {
			if declared, isType := node.(*ast.TypeSpec); isType {
				s.noteFields(declared)
			}
		}
	}
	s.checked[folder] = checked
	return checked
}

func (s *symbols) noteFields(declared *ast.TypeSpec) {
	if literal, isStruct := declared.Type.(*ast.StructType); isStruct {
		for _, field := range literal.Fields.List {
			for _, name := range field.Names {
				s.owners[name.Pos()] = declared.Name.Name
			}
		}
	}
}

// Import gives the student's package whose folder ends the path.
func (s *symbols) Import(importPath string) (*types.Package, error) {
	for _, folder, more := strings.Cut(importPath, "/"); more; _, folder, more = strings.Cut(folder, "/") {
		if s.byFolder[folder] != nil && s.check(folder) != nil {
			return s.checked[folder], nil
		}
	}
	return nil, fs.ErrNotExist
}

// of gives "Raft.log" for a field or a method, and "min" for a function. An interface's method is "interface.Get",
// and where the type is not known it gives ".log".
func (s *symbols) of(name *ast.Ident) string {
	switch object := s.info.Uses[name].(type) {
	case *types.Var:
		return s.owners[object.Pos()] + "." + name.Name
	case *types.Func:
		receiver := object.Signature().Recv()
		if receiver == nil {
			return name.Name
		}
		owner := receiver.Type()
		if pointer, isPointer := owner.(*types.Pointer); isPointer {
			owner = pointer.Elem()
		}
		if named, isNamed := types.Unalias(owner).(*types.Named); isNamed && !types.IsInterface(named) {
			return named.Obj().Name() + "." + name.Name
		}
		return "interface." + name.Name
	}
	return "." + name.Name
}
