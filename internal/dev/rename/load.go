package rename

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab"
)

// libraries imports all that is not the student's. It keeps what it has read.
var libraries = importer.ForCompiler(token.NewFileSet(), "source", nil)

// solution is the student's code with its types, and the names that other code knows.
type solution struct {
	positions *token.FileSet
	info      types.Info
	sources   map[string][]*ast.File    // by import path
	packages  map[string]*types.Package // likewise
	structs   map[token.Pos]string      // the type that each field is in

	// joined is the packages that the lab imports, and api the names that it or an RPC may use in them.
	joined, api map[string]bool
	// The methods of the solution's interfaces, and of those that it imports.
	ownMethods, libraryMethods map[string]bool
	taken                      map[string]bool
}

func load(files starter.Files, code lab.Code) (*solution, error) {
	s := &solution{
		positions: token.NewFileSet(), sources: map[string][]*ast.File{}, packages: map[string]*types.Package{}, structs: map[token.Pos]string{},
		info: types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Implicits: map[ast.Node]types.Object{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
		joined: map[string]bool{}, api: map[string]bool{}, ownMethods: map[string]bool{}, taken: map[string]bool{},
		libraryMethods: map[string]bool{"Error": true, "Unwrap": true, "Is": true}, // no package declares these
	}
	var others []*ast.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(s.positions, name, files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		s.noteRPCs(file)
		if _, isStudents := code.Path(code.Root + "/" + name); isStudents {
			folder := path.Join(code.Root, path.Dir(name))
			s.sources[folder] = append(s.sources[folder], file)
		} else {
			others = append(others, file)
		}
	}
	for _, file := range others {
		s.noteUses(file)
	}
	for folder := range s.sources {
		if _, err := s.Import(folder); err != nil {
			return nil, err
		}
	}
	s.noteDeclarations()
	return s, nil
}

// Import checks a package of the solution once, and leaves the others to libraries.
func (s *solution) Import(folder string) (imported *types.Package, err error) {
	if s.sources[folder] != nil {
		if s.packages[folder] == nil {
			s.packages[folder], err = (&types.Config{Importer: s}).Check(folder, s.positions, s.sources[folder], &s.info)
		}
		return s.packages[folder], err
	}
	if imported, err = libraries.Import(folder); err != nil {
		return nil, err
	}
	for _, library := range append(imported.Imports(), imported) {
		for _, name := range library.Scope().Names() {
			noteMethods(s.libraryMethods, library.Scope().Lookup(name).Type())
		}
	}
	return imported, nil
}

func noteMethods(names map[string]bool, t types.Type) {
	if methods, ok := t.Underlying().(*types.Interface); ok {
		for method := range methods.Methods() {
			names[method.Name()] = true
		}
	}
}

func (s *solution) noteDeclarations() {
	for _, expression := range s.info.Types {
		switch t := expression.Type.(type) {
		case *types.Interface:
			noteMethods(s.ownMethods, t)
		case *types.Struct:
			for field := range t.Fields() {
				s.structs[field.Pos()] = t.String()
			}
		}
	}
	for id := range s.info.Uses {
		s.taken[id.Name] = true
	}
}

var rpcName = regexp.MustCompile(`^"(\w+)\.(\w+)"$`)

func (s *solution) noteRPCs(file *ast.File) {
	for node := range ast.Preorder(file) {
		if text, ok := node.(*ast.BasicLit); ok {
			for _, name := range rpcName.FindStringSubmatch(text.Value) {
				s.api[name] = true
			}
		}
	}
}

// noteUses notes what a file of the lab may ask of the solution, by name or through an interface.
func (s *solution) noteUses(file *ast.File) {
	joins := false
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			if folder := strings.Trim(node.Path.Value, `"`); s.sources[folder] != nil {
				s.joined[folder], joins = true, true
			}
		case *ast.SelectorExpr:
			s.api[node.Sel.Name] = s.api[node.Sel.Name] || joins
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					s.api[name.Name] = true
				}
			}
		}
	}
}
