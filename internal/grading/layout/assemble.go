package layout

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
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
	// written has each package's files as the program has them, by its import path.
	written map[string][]*source
	// libraries is those of them that are not the student's work.
	libraries map[string]bool
}

// errUnvendored is an assembly that has to start again.
var errUnvendored = errors.New("a vendored module has been set aside")

// Assemble makes the program that tests the layers up to and including top.
func (p *Project) Assemble(top Layer) (*Program, error) {
	a := &assembly{Project: p, program: newProgram(), added: map[string]bool{}, written: map[string][]*source{}, libraries: map[string]bool{}}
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
		if err := a.add(t); errors.Is(err, errUnvendored) {
			return p.Assemble(top)
		} else if err != nil {
			return nil, err
		}
	}
	if err := a.check(); err != nil {
		return nil, err
	}
	a.addWorker(top)
	return a.program, a.addGoMods()
}

// check resolves the names in all that has been gathered, for the steps that need them.
func (a *assembly) check() error {
	c := newChecker(a.positions, func(imported, _ string) (string, []*source) { return imported, a.written[imported] })
	for _, imported := range slices.Sorted(maps.Keys(a.written)) {
		c.check(imported, a.written[imported])
	}
	if err := c.refuseHooks(); err != nil || !a.Processes {
		return err
	}
	for file, edits := range c.separateVariables(func(imported string) bool { return !a.libraries[imported] }) {
		name, isStudents := within(studentModule, file.built)
		if !isStudents {
			name = path.Join("..", file.built)
		}
		a.program.Edits[name] = edits
	}
	return nil
}

func (a *assembly) add(t target) error {
	if a.added[t.path] {
		return nil
	}
	a.added[t.path], a.libraries[t.path] = true, t.isLibrary()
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
		if dep.unvendored != "" {
			a.program.Unvendored = append(a.program.Unvendored, dep.unvendored)
		}
		return nil
	}
	rest, _ := within(dep.Path, imported)
	folder := path.Join(dep.folder, rest)
	// Anyone can put anything in vendor, but many published modules have assembly.
	if at, _ := a.assemblyIn(folder, isInstruction); at != "" && dep.published != nil {
		a.mod.unvendor(dep.Path, unvendoredBy(at, dep.Path))
		return errUnvendored
	}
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
	if at, err := a.assemblyIn(folder, isInstruction); !files[0].ours && (err != nil || at != "") {
		return cmp.Or(err, fmt.Errorf("%s: assembly is refused: the grader builds only Go", at))
	}
	imported, embeds := strings.TrimPrefix(into, carriedFolder+"/"), false
	for _, file := range files {
		text, err := a.rewriteImports(file, folder)
		if err != nil {
			return err
		}
		name := path.Join(into, path.Base(file.name))
		a.program.files[name] = text
		a.program.origins[name] = file.name
		written := a.parse(file.name, text)
		written.built, written.ours = name, file.ours
		a.written[imported] = append(a.written[imported], written)
		if file.ours || file.salvaged {
			a.program.Code.Framework = append(a.program.Code.Framework, strings.TrimPrefix(name, studentModule+"/"))
		}
		a.program.Flags = append(a.program.Flags, file.flags()...)
		embeds = embeds || file.imports("embed")
	}
	slices.SortFunc(a.written[imported], func(a, b *source) int { return cmp.Compare(a.built, b.built) }) // as the compiler gets them
	if !embeds {
		return nil
	}
	return a.addEmbedded(into, folder)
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

// addEmbedded copies the data in and below a package's folder. Nothing that the go
// command would hand to an assembler, a C compiler or the linker is ever copied.
func (a *assembly) addEmbedded(into, folder string) error {
	return fs.WalkDir(a.tree, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != folder && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || isCode(name):
			return nil
		}
		rest, _ := within(folder, name)
		a.program.files[path.Join(into, rest)], err = a.read(name, submission.ReadFile)
		return err
	})
}

func isCode(name string) bool {
	const goKnows = ".go .mod .work .s .sx .c .cc .cpp .cxx .h .hh .hpp .hxx .m .f .for .f90 .swig .swigcxx .syso .pgo"
	return slices.Contains(strings.Fields(goKnows), strings.ToLower(path.Ext(name)))
}
