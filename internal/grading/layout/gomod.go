package layout

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

// goMod is what the build takes from a student's go.mod: the language version
// and the dependencies. It never reaches the go command itself, so neither do
// its toolchain, tool and godebug lines.
type goMod struct {
	folder       string
	path         string
	goVersion    string
	dependencies []dependency
}

// dependency is a module that the student's code may import.
type dependency struct {
	module.Version
	indirect    bool
	replacement module.Version // another published module, or the zero value
	folder      string         // if the submission carries it, vendored or by a replace
	goVersion   string         // of the copy that it carries
	refusal     error          // why it must not be built
	// published is what go.mod says of a module that is vendored.
	published *dependency
	// unvendored says why its vendored copy is not used.
	unvendored string
}

// What the go command assumes of a go.mod with no go line.
const unstatedGo = "1.16"

// readGoMod reads the go.mod at or above folder. It returns nil if there is none.
func readGoMod(tree fs.FS, folder string) (*goMod, error) {
	file, err := parseGoMod(tree, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist) && folder == ".":
		return nil, nil //nolint:nilnil // most early layouts have none
	case errors.Is(err, fs.ErrNotExist):
		return readGoMod(tree, path.Dir(folder))
	case err != nil:
		return nil, err
	}
	mod := &goMod{folder: folder, goVersion: goLine(file)}
	if file.Module != nil {
		mod.path = file.Module.Mod.Path
	}
	vendored := readVendorList(tree, folder)
	for _, required := range file.Require {
		dep := dependency{Version: required.Mod, indirect: required.Indirect}
		for _, replace := range file.Replace {
			if replace.Old.Path == dep.Path && (replace.Old.Version == "" || replace.Old == dep.Version) {
				dep.replaceBy(replace, tree, folder)
			}
		}
		if goVersion, ok := vendored[dep.Path]; ok {
			dep = dependency{Version: dep.Version, folder: path.Join(folder, "vendor", dep.Path), goVersion: goVersion, published: new(dep)}
		}
		mod.dependencies = append(mod.dependencies, dep)
	}
	return mod, nil
}

func parseGoMod(tree fs.FS, folder string) (*modfile.File, error) {
	name := path.Join(folder, "go.mod")
	text, err := submission.ReadText(tree, name)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(name, text, nil)
}

func goLine(file *modfile.File) string {
	if file.Go == nil {
		return unstatedGo
	}
	return file.Go.Version
}

func (d *dependency) replaceBy(replace *modfile.Replace, tree fs.FS, modFolder string) {
	if replace.New.Version != "" {
		d.replacement = replace.New
		return
	}
	folder := path.Join(modFolder, replace.New.Path)
	if !strings.HasPrefix(replace.New.Path, ".") || !filepath.IsLocal(folder) {
		d.refusal = fmt.Errorf("%s:%d replaces %s by %s, which is outside the submission",
			path.Join(modFolder, "go.mod"), replace.Syntax.Start.Line, d.Path, replace.New.Path)
		return
	}
	file, err := parseGoMod(tree, folder)
	if err != nil {
		d.refusal = err
		return
	}
	d.folder, d.goVersion = folder, goLine(file)
}

// readVendorList returns the go line of each module that is in the vendor folder.
func readVendorList(tree fs.FS, folder string) map[string]string {
	// Without the list, the modules are downloaded.
	text, _ := submission.ReadText(tree, path.Join(folder, "vendor", "modules.txt"))
	goVersions := map[string]string{}
	current := ""
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case len(words) > 2 && words[0] == "#":
			current = words[1]
			if _, seen := goVersions[current]; !seen {
				goVersions[current] = unstatedGo
			}
		case len(words) > 2 && words[0] == "##" && version.IsValid("go"+words[len(words)-1]):
			goVersions[current] = words[len(words)-1]
		}
	}
	return goVersions
}

// yieldTo drops the student's choice of any module that the lab is made of,
// or else they could bring their own checker.
func (m *goMod) yieldTo(labGoMod []byte) error {
	lab, err := modfile.Parse("the lab's go.mod", labGoMod, nil)
	if err != nil {
		return err
	}
	m.dependencies = slices.DeleteFunc(m.dependencies, func(d dependency) bool {
		_, isLabs := within(LabModule, d.Path)
		return isLabs || slices.ContainsFunc(lab.Require, func(r *modfile.Require) bool { return r.Mod.Path == d.Path })
	})
	return nil
}

// unvendor goes back to what go.mod says of a module.
func (m *goMod) unvendor(modulePath, why string) {
	for i, dep := range m.dependencies {
		if dep.Path == modulePath && dep.published != nil {
			m.dependencies[i] = *dep.published
			m.dependencies[i].unvendored = why
		}
	}
}

func unvendoredBy(assembly, imported string) string {
	return fmt.Sprintf("%s: assembly is refused, so %s is downloaded in place of the vendored copy", assembly, imported)
}

// provider returns the dependency with the longest path that holds an import.
func (m *goMod) provider(imported string) (dependency, bool) {
	var best dependency
	for _, dep := range m.dependencies {
		if _, ok := within(dep.Path, imported); ok && len(dep.Path) > len(best.Path) {
			best = dep
		}
	}
	return best, best.Path != ""
}

// within returns what follows parent in a slash-separated path.
func within(parent, name string) (rest string, ok bool) {
	switch parent {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, parent+"/")
}
