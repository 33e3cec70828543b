package layout

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

const (
	// LabModule is our module's path.
	LabModule = "github.com/raftlab/raftlab"
	// labGo is our module's go line.
	labGo = "1.26.0"
	// studentModule replaces whatever the student's module was called. One
	// name for all lets a class share compiled code. It is about as short as
	// the course's, because gob spells it out in every log entry.
	studentModule = "student"
	// vendoredFolder holds the vendored packages that no go.mod lists.
	vendoredFolder = studentModule + "/vendored"
)

// target is what an import path stands for. At most one of its last four fields is set.
type target struct {
	path string // as the assembled program spells it
	// name is its package name, if the package is ours. The student's copy may have had another.
	name string
	// from is the folder that the import led to, if any.
	from string

	role       *role       // a package that the course names
	standIn    string      // one of the tester's, which a template replaces
	folder     string      // any other package in the submission
	dependency *dependency // someone else's module
}

// isLibrary is true of a package that is not the student's work, although the program holds it.
func (t target) isLibrary() bool {
	_, isVendored := within(vendoredFolder, t.path)
	return t.standIn != "" || isVendored || t.dependency != nil && t.dependency.published != nil
}

func (r *role) target() target { return target{path: path.Join(studentModule, r.id), role: r} }

// resolve finds what imported means to a file in the given folder.
func (p *Project) resolve(imported, from string) (target, error) {
	if imported == "C" {
		return target{}, errors.New("cgo is refused: the grader compiles no C")
	}
	if !build.IsLocalImport(imported) {
		// The path will name a folder, so it must not climb.
		if err := module.CheckImportPath(imported); err != nil {
			return target{}, err
		}
		if dep, ok := p.mod.provider(imported); ok {
			return target{path: imported, dependency: &dep}, dep.refusal
		}
	}
	folder, isLocal := p.folderOf(imported, from)
	if !isLocal {
		if first, _, _ := strings.Cut(imported, "/"); strings.Contains(first, ".") {
			return p.undeclared(imported), nil
		}
		return target{path: imported}, nil
	}
	if !filepath.IsLocal(folder) && !isCourses(folder) {
		return target{}, fmt.Errorf("%q is outside the submission", imported)
	}
	if found, ok := p.courseTarget(folder); ok {
		found.from = folder
		return found, nil
	}
	if files, err := p.sources(folder); len(files) == 0 {
		return target{}, cmp.Or(err, fmt.Errorf("the submission has no package %q", imported))
	}
	return target{path: path.Join(studentModule, p.idOf(folder)), folder: folder}, nil
}

// folderOf returns the folder that an import names, if that is the student's or the course's.
func (p *Project) folderOf(imported, from string) (string, bool) {
	if build.IsLocalImport(imported) {
		return path.Join(from, imported), true
	}
	if rest, ok := within(p.mod.path, imported); ok && p.mod.path != "" {
		return path.Join(p.mod.folder, rest), true
	}
	if rest, ok := within(LabModule, imported); ok {
		return path.Join(p.root, rest), true
	}
	if p.prefix == "." || build.IsLocalImport(p.prefix) {
		// In a GOPATH, the standard library comes first.
		folder := path.Join(p.root, imported)
		isBare := !strings.Contains(imported, "/")
		return folder, (isBare && isCourses(folder) || p.hasSources(folder)) && !p.isStandard(imported)
	}
	// The prefix may end in folders of the submission: "repo/src" for src.
	for prefix, root := p.prefix, p.root; ; prefix, root = path.Dir(prefix), path.Dir(root) {
		if rest, ok := within(prefix, imported); ok {
			return path.Join(root, rest), true
		}
		if root == "." || path.Dir(prefix) == "." || path.Base(prefix) != path.Base(root) {
			return "", false
		}
	}
}

func (p *Project) isStandard(imported string) bool {
	entries, _ := os.ReadDir(filepath.Join(p.host.GoRoot, "src", filepath.FromSlash(imported)))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return submission.IsSource(entry.Name()) })
}

func (p *Project) hasSources(folder string) bool {
	files, _ := p.sources(folder)
	return len(files) > 0
}

// undeclared is a module that no go.mod lists: vendored, or left to the go command to find.
func (p *Project) undeclared(imported string) target {
	folder := path.Join(p.mod.folder, "vendor", imported)
	if at, _ := p.assemblyIn(folder, isInstruction); at != "" {
		return target{path: imported, dependency: &dependency{unvendored: unvendoredBy(at, imported)}}
	}
	if p.hasSources(folder) {
		return target{path: path.Join(vendoredFolder, imported), folder: folder}
	}
	return target{path: imported, dependency: &dependency{}}
}

// starterPackages is ours in a starter, with all that is below them.
var starterPackages = []string{"raft/raftapi", "kvraft/kvapi", "shardkv/shardapi", "lab", "internal/lab", "linearizability"}

// isCourses reports whether a folder has a name that the course gives to one.
func isCourses(folder string) bool {
	base := path.Base(folder)
	return slices.ContainsFunc(givens, func(g *given) bool { return base == g.usual || base == g.name }) || roleNamed(folder) != nil
}

func roleNamed(folder string) *role {
	for _, r := range roles {
		if slices.ContainsFunc(r.folders, func(usual string) bool { return folder == usual || strings.HasSuffix(folder, "/"+usual) }) {
			return r
		}
	}
	return nil
}

func (p *Project) courseTarget(folder string) (target, bool) {
	if fromRoot, ok := within(p.root, folder); ok && p.Family == Starter {
		for _, ours := range starterPackages {
			if _, ok := within(ours, fromRoot); ok {
				return target{path: path.Join(LabModule, fromRoot)}, true
			}
		}
	}
	if g := p.givenAt(folder); g != nil && (g.target().standIn == "" || p.Family == Modern) {
		return g.target(), true
	}
	r := p.roleAt(folder)
	if r == nil {
		return target{}, false
	}
	found := r.target()
	if p.packages[r] == nil {
		found.name = r.clauses[0]
	}
	return found, true
}

// idOf gives a folder its place in the assembled module. What was below a
// student's package stays below it, or Go would hide its internal packages.
func (p *Project) idOf(folder string) string {
	for _, r := range []*role{rsmRole, kvRole, raftRole, lockRole, singleRole, controllerRole, groupRole, shardRole} {
		if found := p.packages[r]; found != nil && found.folder != p.root {
			if rest, ok := within(found.folder, folder); ok {
				return path.Join(r.id, rest)
			}
		}
	}
	if rest, ok := within(p.root, folder); ok {
		return rest
	}
	return path.Join("outer", folder)
}
