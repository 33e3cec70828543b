package layout

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

// assembly gathers the packages that a worker reaches, and only those.
type assembly struct {
	*Project
	program *Program
	added   map[string]bool // by import path
}

// Assemble makes the program that tests the layers up to and including top.
func (p *Project) Assemble(top Layer) (*Program, error) {
	a := &assembly{Project: p, program: newProgram(), added: map[string]bool{}}
	var wanted []target
	for _, layer := range p.upTo(top) {
		for _, r := range p.rolesOf(layer) {
			wanted = append(wanted, r.target())
		}
	}
	if p.Family == Modern { // the templates import these
		wanted = append(wanted, raftAPIRole.target(), rpcRole.target(), testerGiven.target())
	}
	for _, t := range wanted {
		if err := a.add(t); err != nil {
			return nil, err
		}
	}
	a.addWorker(top)
	return a.program, a.addGoMods()
}

func (a *assembly) add(t target) error {
	if a.added[t.path] {
		return nil
	}
	a.added[t.path] = true
	switch {
	case t.role != nil:
		return a.addRole(t.role)
	case t.standIn != "":
		return a.addFiles(t.path, a.root, []*source{a.template(t.standIn, "")})
	case t.folder != "":
		return a.addFolder(t.path, t.folder)
	case t.dependency != nil:
		return a.addDependency(t.path, *t.dependency)
	}
	return nil
}

func (a *assembly) addRole(r *role) error {
	into, found := r.target().path, a.packages[r]
	switch {
	case found == nil && (r == rpcRole || r == raftAPIRole):
		// The course gave these out, and a student may well hand in neither.
		return a.addFiles(into, a.root, []*source{a.template(r.clauses[0], "")})
	case found == nil && (r == kvRole || r == rsmRole):
		return fmt.Errorf("the submission has no package %s; --part raft grades Raft alone", r.clauses[0])
	case found == nil:
		return fmt.Errorf("the submission has no package %s", r.clauses[0])
	case found.unreadable != nil:
		return found.unreadable
	}
	a.program.Flags = append(a.program.Flags, editedSaves(found.tester)...)
	own := found.own
	if bridge := a.template(path.Join(string(a.Family), r.clauses[0]+"-bridge"), a.clause(r)); bridge != nil {
		own = append(slices.Clip(own), bridge)
	}
	spare := found.tester
	if ours := a.template(path.Join(string(a.Family), r.clauses[0]+"-spare"), a.clause(r)); ours != nil {
		spare = slices.Concat([]*source{ours}, spare)
	}
	if len(spare) > 0 {
		own = slices.Concat(own, a.salvage(own, spare))
	}
	return a.addFiles(into, found.folder, own)
}

// addFolder adds another package of the student's. One from an earlier lab has a tester too.
func (a *assembly) addFolder(into, folder string) error {
	found := a.readPackage(folder, func(clause string) bool { return clause != "main" })
	files := found.own
	if len(found.tester) > 0 {
		files = slices.Concat(files, a.salvage(files, found.tester))
	}
	if found.unreadable != nil {
		return found.unreadable
	}
	return a.addFiles(into, folder, files)
}

func (a *assembly) addDependency(imported string, dep dependency) error {
	if !slices.ContainsFunc(a.program.dependencies, func(d dependency) bool { return d.Path == dep.Path }) {
		a.program.dependencies = append(a.program.dependencies, dep)
	}
	if dep.folder == "" {
		a.program.Downloads = append(a.program.Downloads, imported)
		return nil
	}
	rest, _ := within(dep.Path, imported)
	folder := path.Join(dep.folder, rest)
	files, err := a.sources(folder)
	if err != nil {
		return err
	}
	return a.addFiles(path.Join(carriedFolder, imported), folder, files)
}

// addFiles writes one package, whose files came from folder, and adds all that it imports.
func (a *assembly) addFiles(into, folder string, files []*source) error {
	if len(files) == 0 {
		return fmt.Errorf("the submission has no Go files of its own in %s", folder)
	}
	embeds := false
	for _, file := range files {
		text, err := a.rewriteImports(file, folder)
		if err != nil {
			return err
		}
		name := path.Join(into, path.Base(file.name))
		a.program.files[name] = text
		a.program.origins[name] = file.name
		if file.ours || file.salvaged {
			a.program.Code.Framework = append(a.program.Code.Framework, strings.TrimPrefix(name, studentModule+"/"))
		}
		a.program.Flags = append(a.program.Flags, file.flags()...)
		embeds = embeds || file.imports("embed")
	}
	if files[0].ours {
		return nil
	}
	return a.addExtras(into, folder, embeds)
}

func (a *assembly) rewriteImports(file *source, folder string) ([]byte, error) {
	if file.ours {
		return file.text, nil
	}
	// Other syntax errors are left to the compiler, but here one could hide an import.
	if _, err := parser.ParseFile(token.NewFileSet(), file.name, file.text, parser.ImportsOnly); err != nil {
		return nil, fmt.Errorf("it does not build: %w", err)
	}
	var text []byte
	copied := 0
	for _, spec := range file.syntax.Imports {
		found, err := a.resolve(importPath(spec), folder)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.at(spec.Pos()), err)
		}
		if _, ok := within(LabModule+"/lab", found.path); ok {
			a.program.Flags = append(a.program.Flags, file.at(spec.Pos())+" imports the lab itself")
		}
		if err := a.add(found); err != nil {
			return nil, err
		}
		text = append(text, file.text[copied:file.file.Offset(spec.Path.Pos())]...)
		if known := a.qualifier(file, spec, found.from); spec.Name == nil && found.name != "" && found.name != known && len(file.selections(known)) > 0 {
			text = append(text, known+" "...)
		}
		text = strconv.AppendQuote(text, found.path)
		copied = file.file.Offset(spec.Path.End())
	}
	return append(text, file.text[copied:]...), nil
}

// An #include could quote any file of the TA's in an error message.
var (
	include          = regexp.MustCompile(`include\b`)
	toolchainInclude = regexp.MustCompile(`#include "(textflag|funcdata|go_asm)\.h"`)
)

// addExtras copies a package's assembly and, if it embeds files, the data in
// and below its folder. Nothing that the go command would hand to a C compiler
// or to the linker is ever copied.
func (a *assembly) addExtras(into, folder string, embeds bool) error {
	return fs.WalkDir(a.tree, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != folder && (!embeds || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		}
		isAssembly := path.Ext(name) == ".s" && path.Dir(name) == folder
		if entry.IsDir() || !isAssembly && (!embeds || isCode(name)) {
			return nil
		}
		data, err := a.read(name, submission.ReadFile)
		if err != nil || isAssembly && !isBuilt(entry.Name(), data) {
			return err
		}
		if isAssembly {
			if include.Match(toolchainInclude.ReplaceAll(data, nil)) {
				return fmt.Errorf("%s: assembly may include only the toolchain's own headers", name)
			}
			a.program.Flags = append(a.program.Flags, name+" is assembly")
		}
		rest, _ := within(folder, name)
		a.program.files[path.Join(into, rest)] = data
		return nil
	})
}

func isCode(name string) bool {
	const goKnows = ".go .mod .work .s .sx .c .cc .cpp .cxx .h .hh .hpp .hxx .m .f .for .f90 .swig .swigcxx .syso .pgo"
	return slices.Contains(strings.Fields(goKnows), strings.ToLower(path.Ext(name)))
}
