package layout

import (
	"bytes"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"
)

// MIT's tester lives in ordinary files inside the student's own packages.
// Those files are left out, whatever was done to them, and ours stand in. But
// a student may have leant on one, by using a constant or adding a helper. So
// the declarations that their own code reaches are salvaged, and no others.

var (
	testerFiles = []string{"config.go", "persister.go", "test.go", "proxy.go", "server.go"}
	testerNames = []string{"make_config", "rfsrv", "Rfproxy", "rsmSrv", "RSMproxy", "makeTest", "MakeTest"}
	entryPoints = []string{"Make", "Raft", "MakeRSM", "RSM", "StartKVServer", "KVServer", "MakeClerk"}
)

// isTester goes by content, as a student may rename the tester's files, or have a config.go of their own.
func (s *source) isTester() bool {
	declared := declarationsOf(s)
	if declared.hasAny(entryPoints...) {
		return false
	}
	if slices.Contains(testerFiles, path.Base(s.name)) {
		delete(declared, "init")
		return len(declared) == 0 || declared.hasAny(testerNames...) || declared.hasAny("Persister") || s.imports("testing")
	}
	for name := range declared {
		if receiver, _, _ := strings.Cut(name, "."); slices.Contains(entryPoints, receiver) {
			return false
		}
	}
	return declared.hasAny(testerNames...)
}

// salvage returns the spare files cut down to what the own files need. Where
// two files declare one name, the earlier wins.
func (r *reader) salvage(own, spare []*source) []*source {
	alone := newChecker(r.positions, findsNothing)
	alone.check("", slices.Concat(own, spare))
	uses := alone.Uses
	var spares, queue []ast.Decl
	taken := declarationsOf(own...)
	for _, file := range spare {
		for _, decl := range file.syntax.Decls {
			if slices.ContainsFunc(names(decl), func(name string) bool { return taken[name] != nil }) {
				continue
			}
			for _, name := range names(decl) {
				taken[name] = decl
			}
			spares = append(spares, decl)
			if mayServeOtherPackages(decl) {
				queue = append(queue, decl)
			}
		}
	}
	for _, file := range own {
		queue = append(queue, file.syntax.Decls...)
	}

	needed := map[ast.Decl]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if needed[queue[0]] {
			continue
		}
		needed[queue[0]] = true
		for node := range ast.Preorder(queue[0]) {
			if name, ok := node.(*ast.Ident); ok && uses[name] != nil {
				at := uses[name].Pos()
				if i := slices.IndexFunc(spares, func(d ast.Decl) bool { return d.Pos() <= at && at < d.End() }); i >= 0 {
					queue = append(queue, spares[i])
				}
			}
		}
	}

	var salvaged []*source
	for _, file := range spare {
		if slices.ContainsFunc(file.syntax.Decls, func(d ast.Decl) bool { return needed[d] }) {
			rest := r.parse(file.name, file.keeping(needed))
			rest.ours, rest.salvaged = file.ours, true
			salvaged = append(salvaged, rest)
		}
	}
	return salvaged
}

// mayServeOtherPackages picks what the KV service might use of Raft's folder.
func mayServeOtherPackages(decl ast.Decl) bool {
	general, ok := decl.(*ast.GenDecl)
	isConstant := ok && general.Tok == token.CONST
	return slices.ContainsFunc(names(decl), func(name string) bool {
		return name == "MakePersister" || strings.HasPrefix(name, "Persister.") || isConstant && ast.IsExported(name)
	})
}

// keeping blanks the declarations that are not needed, and the imports that
// then serve nothing. Every line keeps its number.
func (s *source) keeping(needed map[ast.Decl]bool) []byte {
	text := bytes.Clone(s.text)
	blank := func(node ast.Node) {
		for i := s.file.Offset(node.Pos()); i < s.file.Offset(node.End()); i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	qualifiers := map[string]bool{}
	for _, decl := range s.syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			continue
		}
		if !needed[decl] {
			blank(decl)
			continue
		}
		for node := range ast.Preorder(decl) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				qualifiers[typeName(selector.X)] = true
			}
		}
	}
	for _, decl := range s.syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			for _, spec := range general.Specs {
				switch {
				case qualifiers[s.qualifier(spec.(*ast.ImportSpec))]:
				case general.Lparen.IsValid():
					blank(spec)
				default:
					blank(general)
				}
			}
		}
	}
	return text
}
