package layout

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
)

// Work is one package that the student wrote.
type Work struct {
	// Layer is the one that needs it. IsMain tells that layer's own package from a helper.
	Layer  Layer
	IsMain bool
	// Files has the text of each Go file, by its path in the submission. The tester's are left out.
	Files map[string][]byte
	// Hash is the same for two packages that differ only in comments, spacing, imports and the names of files.
	Hash string
}

// OwnWork returns the packages of the labs that are attempted, and those of the
// student's that they import. It needs no code to build.
func (p *Project) OwnWork() (all []Work) {
	seen, packages := map[string]bool{}, []*goPackage{}
	add := func(layer Layer, isMain bool, found *goPackage) {
		if found != nil && len(found.own) > 0 && !seen[found.own[0].name] {
			seen[found.own[0].name] = true
			all, packages = append(all, newWork(layer, isMain, found.own)), append(packages, found)
		}
	}
	for _, layer := range p.Layers() {
		for _, r := range p.rolesOf(layer) {
			if p.Attempts(layer) && p.isOwn(r) {
				add(layer, true, p.packages[r])
			}
		}
	}
	for i := 0; i < len(packages); i++ { //nolint:intrange // the list grows meanwhile
		for _, imported := range p.importedBy(packages[i]) {
			add(all[i].Layer, false, imported)
		}
	}
	return all
}

// isOwn is false of what a course hands out complete, and of the skeletons that [Project.Attempts] does not judge.
func (p *Project) isOwn(r *role) bool {
	switch r {
	case rpcRole, raftAPIRole, shardConfigRole:
		return false
	case kvRole, singleRole:
		return p.hasWork(r, "KVServer", "RaftKV")
	}
	return true
}

// importedBy returns the student's own packages that one imports.
func (p *Project) importedBy(found *goPackage) (imported []*goPackage) {
	for _, file := range found.own {
		for _, spec := range file.syntax.Imports {
			switch t, err := p.resolve(importPath(spec), found.folder); {
			case err != nil || t.isLibrary():
			case t.role != nil && p.isOwn(t.role):
				imported = append(imported, p.packages[t.role])
			case t.role == nil && t.folder != "":
				imported = append(imported, p.readPackage(t.folder, func(clause string) bool { return clause != "main" }))
			}
		}
	}
	return imported
}

func newWork(layer Layer, isMain bool, files []*source) Work {
	work, sums := Work{Layer: layer, IsMain: isMain, Files: map[string][]byte{}}, map[string]bool{}
	for _, file := range files {
		work.Files[file.name] = file.text
		for _, decl := range file.syntax.Decls {
			if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
				from, to := file.file.Offset(decl.Pos()), file.file.Offset(decl.End())
				sums[tokensOf(file.text[from:max(from, to)])] = true
			}
		}
	}
	// Each declaration counts by itself, so it does not matter which file it is in.
	work.Hash = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, slices.Sorted(maps.Keys(sums)))))
	return work
}

func tokensOf(code []byte) string {
	var words scanner.Scanner
	words.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	hash := sha256.New()
	for {
		switch _, kind, text := words.Scan(); kind {
		case token.EOF:
			return string(hash.Sum(nil))
		case token.SEMICOLON, token.COMMA: // these come and go with line breaks
		default:
			fmt.Fprintf(hash, "%v %q ", kind, text)
		}
	}
}
