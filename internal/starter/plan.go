package starter

import (
	"bytes"
	"errors"
	"go/ast"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// labFolders are the lab's, with all that is below them.
var labFolders = []string{"handouts", "lab", "internal/lab", "labrpc", "linearizability", "raft/raftapi", "kvraft/kvapi", "shardkv/shardapi"}

// Plan is what an update does, by the names of the files.
type Plan struct {
	Added, Replaced, Removed []string
	// Labs are the folders that get a skeleton.
	Labs []string
	// Edited are those of the replaced and removed files that hold work of the student's.
	Edited []string
	// Strays are the student's own Go files in the lab's folders. They stay.
	Strays []string
	// OldImports are the student's files that import the module by the path that it had before it was renamed.
	OldImports []string
	// MissingTests has, by folder, the lines of the lab's tests that the student's test files lack.
	MissingTests map[string][]string
	// CommitsRecords says that the student's own .gitignore lets Git take the records of the tests.
	CommitsRecords bool

	contents Files // of what is added or replaced
}

// plan decides about each file of a new starter, and each that is in the lab's folders.
func (o *older) plan(files Files) (*Plan, error) {
	p := &Plan{MissingTests: map[string][]string{}, contents: Files{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, err := fs.Stat(o.tree, name)
		switch folder := path.Dir(name); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case isLabs(name):
			o.planFile(p, name, name, files[name])
		case isTest(name):
			o.planTests(p, name, files[name])
		case slices.Contains(extras, name):
			o.planExtra(p, name, files[name])
		case err == nil:
		case path.Ext(name) != ".go":
			o.planFile(p, name, name, files[name])
		case !slices.ContainsFunc(o.goFiles(folder), isCode): // beside code of the student's own, a skeleton would not build
			o.planFile(p, name, name, files[name])
			p.Labs = slices.Compact(append(p.Labs, folder))
		}
	}
	if err := o.planLeftovers(p, files); err != nil {
		return nil, err
	}
	o.findOldImports(p, files)
	return p, nil
}

// planFile has a file get this content. Raftlab knows the file by the name original.
func (o *older) planFile(p *Plan, name, original string, content []byte) {
	old, err := fs.ReadFile(o.tree, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.Added = append(p.Added, name)
	case bytes.Equal(withLF(old), withLF(content)):
		return
	case o.isUntouched(name, original):
		p.Replaced = append(p.Replaced, name)
	default:
		p.Replaced, p.Edited = append(p.Replaced, name), append(p.Edited, name)
	}
	p.contents[name] = content
}

// planTests is for a test file among the student's code, which they may have
// renamed, split or added to. It is written only where it takes nothing of theirs and clashes with nothing.
func (o *older) planTests(p *Plan, original string, content []byte) {
	folder, name := path.Dir(original), original
	others := o.goFiles(folder)
	if at := slices.IndexFunc(others, func(other string) bool { return o.isUntouched(other, original) }); at >= 0 {
		name, others = others[at], slices.Delete(slices.Clone(others), at, at+1)
	}
	file := parse(content)
	ours, fits := declarations(file), !slices.Contains(others, name)
	for _, other := range others {
		theirs := o.syntax(other)
		fits = fits && (theirs.Name.Name == "" || packageUnderTest(theirs) == packageUnderTest(file))
		for declared := range declarations(theirs) {
			fits = fits && (ours[declared] == nil || !isTest(other) && theirs.Name.Name != file.Name.Name)
		}
	}
	if fits {
		o.planFile(p, name, original, content)
		return
	}
	for _, other := range o.goFiles(folder) {
		theirs := declarations(o.syntax(other))
		maps.DeleteFunc(ours, func(declared string, _ ast.Node) bool { return theirs[declared] != nil })
	}
	if path.Base(original) == "lab_test.go" { // any other is only an example
		for _, test := range slices.Sorted(maps.Keys(ours)) {
			p.MissingTests[folder] = append(p.MissingTests[folder], string(content[ours[test].Pos()-file.FileStart:ours[test].End()-file.FileStart]))
		}
	}
}

func packageUnderTest(file *ast.File) string { return strings.TrimSuffix(file.Name.Name, "_test") }

// planLeftovers removes the code that an older lab had and this one has not,
// since that would clash with the files that took its place.
func (o *older) planLeftovers(p *Plan, files Files) error {
	written := o.likeliestManifest()
	roots := slices.Clone(labFolders)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if path.Base(name) == "HANDOUT.md" { // it may be in a folder of the student's
			roots = append(roots, name)
		}
	}
	for _, root := range roots {
		err := fs.WalkDir(o.tree, root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || entry.IsDir() || files[name] != nil:
			case o.isUntouched(name, name):
				p.Removed = append(p.Removed, name)
			case written[name] != "":
				p.Removed, p.Edited = append(p.Removed, name), append(p.Edited, name)
			case isCode(name):
				p.Strays = append(p.Strays, name)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (o *older) findOldImports(p *Plan, files Files) {
	isOld := func(imported string) bool {
		return strings.HasPrefix(imported, o.ours+"/") && !strings.HasPrefix(imported, o.module+"/")
	}
	var theirs []string
	for name := range files {
		if !isLabs(name) {
			theirs = append(theirs, o.goFiles(path.Dir(name))...)
		}
	}
	p.OldImports = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(theirs))), func(name string) bool {
		return p.contents[name] != nil || !o.imports(name, isOld)
	})
}

func isLabs(name string) bool {
	return path.Base(name) == "HANDOUT.md" || slices.ContainsFunc(labFolders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func isCode(name string) bool { return path.Ext(name) == ".go" && !isTest(name) }
