package starter

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

const ignoreFile = ".gitignore"

// extras make a starter a repository. A student may change, rename or delete them.
var extras = []string{"README.md", "GLOSSARY.md", ignoreFile, ".github/workflows/test.yml"}

// planExtra writes an extra only where the student has made no choice about it.
func (o *older) planExtra(p *Plan, name string, content []byte) {
	switch wasWritten := o.manifests[0][name] != ""; {
	case o.isUntouched(name, name), !wasWritten && !o.hasNamesake(name):
		o.planFile(p, name, name, content)
	case name == ignoreFile:
		theirs, _ := fs.ReadFile(o.tree, name) // it may have been deleted
		isRecords := func(pattern string) bool { return strings.Trim(pattern, "/*") == "records" }
		p.CommitsRecords = !slices.ContainsFunc(strings.Fields(string(theirs)), isRecords)
	}
}

// hasNamesake reports whether a file is there under any letter case or extension, as Readme.txt for README.md.
func (o *older) hasNamesake(name string) bool {
	stem := func(file string) string { return file[:1] + strings.TrimSuffix(file[1:], path.Ext(file[1:])) }
	entries, _ := fs.ReadDir(o.tree, path.Dir(name)) // the folder may be absent
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(stem(entry.Name()), stem(path.Base(name))) })
}
