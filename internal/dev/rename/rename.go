// Package rename gives everything in a solution a meaningless name, to show
// that no finding depends on what a student called things.
//
// The renamed code does what the original does, on the same lines.
package rename

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab"
)

// Solution returns a starter in which the student's code is renamed, and the
// original name of each of its files. It must be called inside this project's module.
func Solution(files starter.Files, code lab.Code) (renamed starter.Files, originals map[string]string, err error) {
	s, err := load(files, code)
	if err != nil {
		return nil, nil, err
	}
	edits := s.edits()
	renamed, originals = maps.Clone(files), map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(edits)) {
		blank := path.Join(path.Dir(name), fmt.Sprintf("f%03d.go", len(edits)-i)) // their order changes too
		delete(renamed, name)
		renamed[blank], originals[blank] = suite.ApplyEdits(files[name], edits[name]), name
	}
	return renamed, originals, nil
}

// edits returns, for each file, those that give its identifiers their new names.
func (s *solution) edits() map[string][]suite.Edit {
	objects, needed := map[*ast.Ident]types.Object{}, map[string]bool{}
	for _, identifiers := range []map[*ast.Ident]types.Object{s.info.Defs, s.info.Uses} {
		for id, object := range identifiers {
			if object = s.namesake(id, object); object != nil {
				objects[id] = object
				needed[s.family(object)] = needed[s.family(object)] || s.isNeeded(object)
			}
		}
	}
	edits, names := map[string][]suite.Edit{}, map[string]string{}
	for _, id := range slices.SortedFunc(maps.Keys(objects), func(a, b *ast.Ident) int { return int(a.Pos() - b.Pos()) }) {
		family, at := s.family(objects[id]), s.positions.Position(id.Pos())
		if needed[family] {
			continue
		}
		if names[family] == "" {
			names[family] = s.newName(objects[id])
		}
		edits[at.Filename] = append(edits[at.Filename], suite.Edit{From: at.Offset, To: at.Offset + len(id.Name), Text: names[family]})
	}
	return edits
}

// namesake returns the object of the solution that an identifier takes its name from, or nil.
func (s *solution) namesake(id *ast.Ident, object types.Object) types.Object {
	if object == nil { // the x of "switch x := y.(type)" is an object in each clause
		for _, implicit := range s.info.Implicits {
			if implicit.Pos() == id.Pos() {
				object = implicit
			}
		}
	}
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		t := field.Type()
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem()
		}
		object = nil
		if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
			object = named.Obj()
		}
	}
	if object == nil || object.Pkg() == nil || s.packages[object.Pkg().Path()] == nil {
		return nil
	}
	return object
}

// family is the same for objects that must share a name: the methods that an
// interface may stand for, and the fields of structs that convert to each other.
func (s *solution) family(object types.Object) string {
	if isMethod(object) && s.ownMethods[object.Name()] {
		return object.Name()
	}
	if structure, isField := s.structs[object.Pos()]; isField {
		return structure + object.Name()
	}
	return fmt.Sprint(object.Pos())
}

// isNeeded reports whether Go, a library or the lab knows the object by its name.
func (s *solution) isNeeded(object types.Object) bool {
	name := object.Name()
	switch object.(type) {
	case *types.PkgName:
		return true
	case *types.Func, *types.TypeName:
		if object.Exported() && s.joined[object.Pkg().Path()] && s.api[name] {
			return true
		}
	}
	return name == "_" || name == "init" || isMethod(object) && object.Exported() && s.libraryMethods[name]
}

func isMethod(object types.Object) bool {
	function, ok := object.(*types.Func)
	return ok && function.Signature().Recv() != nil
}

// newName returns a letter and some digits. Gob writes the names of types and
// fields, and a size can decide when a snapshot is taken, so those keep their length.
func (s *solution) newName(object types.Object) string {
	length, letters := 5, "abcdefghijklmnopqrstuvwxyz"
	_, isType := object.(*types.TypeName)
	if _, isField := s.structs[object.Pos()]; isType || isField && object.Exported() {
		length = len(object.Name())
	}
	if object.Exported() {
		letters = strings.ToUpper(letters)
	}
	for n := 0; ; n++ {
		name := fmt.Sprintf("%c%.*d", letters[n%len(letters)], length-1, n/len(letters))
		if !s.taken[name] {
			s.taken[name] = true
			return name
		}
	}
}
