package layout

import (
	"go/ast"
	"path"
	"slices"
	"strings"
)

// given is a package of the course's tester, for which one of ours stands in.
// Students rename and move these, or leave them out. So one is known by what it
// declares or, if the declarations are not there, by what the student takes from it.
type given struct {
	name     string   // in its package clause, and in ours
	usual    string   // its folder in the course
	declares []string // all of these
	supplies []string // any of these
}

var (
	labrpcGiven = &given{"labrpc", "labrpc", []string{"ClientEnd", "MakeNetwork"}, []string{"ClientEnd"}}
	labgobGiven = &given{"labgob", "labgob", []string{"LabEncoder", "LabDecoder"}, []string{"NewEncoder", "NewDecoder", "Register"}}
	testerGiven = &given{"tester", "tester1", []string{"Persister", "Tgid"}, []string{"Persister", "Tgid", "Clnt", "IService"}}
	kvtestGiven = &given{"kvtest", "kvtest1", []string{"IKVClerk", "TestClerk"}, []string{"IKVClerk"}}

	givens = []*given{labrpcGiven, labgobGiven, testerGiven, kvtestGiven}
)

func (g *given) target() target {
	switch g {
	case labrpcGiven:
		return target{path: path.Join(LabModule, "labrpc"), name: g.name}
	case labgobGiven:
		return target{path: path.Join(LabModule, "labrpc/labgob"), name: g.name}
	}
	return target{path: path.Join(studentModule, g.usual), name: g.name, standIn: g.name}
}

// givenAt returns the tester's package that a folder holds, or would hold. It may return nil.
func (p *Project) givenAt(folder string) *given {
	files, _ := p.sources(folder)
	declared := declarationsOf(files...)
	// With ApplyMsg beside it, a Persister is not the tester's but that of a raft or a raftapi.
	if declared.hasAny("ApplyMsg") || p.taken[folder]["ApplyMsg"] {
		return nil
	}
	isMissed := func(name string) bool { return p.taken[folder][name] && !declared.hasAny(name) }
	for _, g := range givens {
		if path.Base(folder) == g.usual || declared.hasAll(g.declares...) {
			return g
		}
	}
	if p.roleAt(folder) != nil {
		return nil
	}
	for _, g := range givens {
		if slices.ContainsFunc(g.supplies, isMissed) {
			return g
		}
	}
	return nil
}

// roleAt returns the student's package that an import of a folder means. It may return nil.
func (p *Project) roleAt(folder string) *role {
	for _, r := range roles {
		if found := p.packages[r]; found != nil && found.folder == folder {
			return r
		}
	}
	if p.hasSources(folder) { // other code, whatever its name
		return nil
	}
	if r := roleNamed(folder); r != nil {
		return r
	}
	for _, r := range roles {
		if p.taken[folder][r.mark] {
			return r
		}
	}
	return nil
}

// noteTaken notes what the files of a package take from other folders of the submission.
func (p *Project) noteTaken(importer *goPackage) {
	if importer == nil {
		return
	}
	for _, file := range importer.own {
		for _, spec := range file.syntax.Imports {
			if _, isDependency := p.mod.provider(importPath(spec)); isDependency {
				continue
			}
			if folder, isLocal := p.folderOf(importPath(spec), importer.folder); isLocal {
				if p.taken[folder] == nil {
					p.taken[folder] = map[string]bool{}
				}
				for _, name := range file.selections(p.qualifier(file, spec, folder)) {
					p.taken[folder][name] = true
				}
			}
		}
	}
}

// qualifier returns the name by which a file knows a package that it imports from a folder.
func (p *Project) qualifier(file *source, spec *ast.ImportSpec, folder string) string {
	if files, _ := p.sources(folder); spec.Name == nil && len(files) > 0 && len(file.selections(files[0].clause())) > 0 {
		return files[0].clause()
	}
	return file.qualifier(spec)
}

// qualifier goes by the import alone. The course's folder tester1 holds the package tester.
func (s *source) qualifier(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	base := path.Base(importPath(spec))
	if len(s.selections(base)) > 0 {
		return base
	}
	return strings.TrimRight(base, "0123456789")
}

// selections lists each Name that the file has as qualifier.Name.
func (s *source) selections(qualifier string) []string {
	if s.selected == nil {
		s.selected = map[string][]string{}
		for node := range ast.Preorder(s.syntax) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if left, ok := selector.X.(*ast.Ident); ok {
					s.selected[left.Name] = append(s.selected[left.Name], selector.Sel.Name)
				}
			}
		}
	}
	return s.selected[qualifier]
}
