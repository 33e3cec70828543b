package starter

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
)

// older is a starter as a student has it.
type older struct {
	tree fs.FS
	// module is the path by which its packages import each other, and ours is that of a new starter.
	module, ours string
	manifests    []manifest
}

func readOlder(dir, ours string) (*older, error) {
	o := &older{tree: os.DirFS(dir), ours: ours}
	text, err := fs.ReadFile(o.tree, "go.mod")
	importsWorker := func(name string) bool {
		return o.imports(name, func(imported string) bool { return strings.HasSuffix(imported, "/lab/worker") })
	}
	if err != nil || !slices.ContainsFunc(o.goFiles("lab/adapter"), importsWorker) {
		return nil, fmt.Errorf("%q is not a starter: name the folder that raftlab new wrote, which holds go.mod and lab/adapter", dir)
	}
	goMod, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return nil, err
	}
	if goMod.Module == nil {
		return nil, errors.New("go.mod has no line that names the module")
	}
	o.module = goMod.Module.Mod.Path
	if slices.ContainsFunc(goMod.Replace, func(r *modfile.Replace) bool { return r.Old.Path == ours }) {
		o.module = ours // which the student has kept working under the new name
	}
	o.manifests, err = manifestsFor(o.tree)
	return o, err
}

// renamed returns a new starter's files as they have to be in this module.
func (o *older) renamed(files Files) (_ Files, err error) {
	files = maps.Clone(files)
	for name, content := range files {
		if o.module != o.ours && path.Ext(name) == ".go" && bytes.Contains(content, []byte(o.ours)) {
			if files[name], err = format.Source(bytes.ReplaceAll(content, []byte(o.ours), []byte(o.module))); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// matches reports whether a file is what m lists under the name original.
func (o *older) matches(m manifest, name, original string) bool {
	content, err := fs.ReadFile(o.tree, name)
	if err != nil || m[original] == "" {
		return false
	}
	if m[original] == fingerprint(content) {
		return true
	}
	// A renaming may also have changed a string that names the module. With a
	// name such as "raft", any of several strings could be that one.
	quoted := []byte(strconv.Quote(o.module))
	for at := range content {
		if bytes.HasPrefix(content[at:], quoted) &&
			m[original] == fingerprint(slices.Concat(content[:at], []byte(strconv.Quote(o.ours)), content[at+len(quoted):])) {
			return true
		}
	}
	return false
}

// isUntouched reports whether a file is as some release wrote it, under the name original.
func (o *older) isUntouched(name, original string) bool {
	return slices.ContainsFunc(o.manifests, func(m manifest) bool { return o.matches(m, name, original) })
}

// likeliestManifest returns the one that most of the files match.
func (o *older) likeliestManifest() (likeliest manifest) {
	most := -1
	for _, m := range o.manifests {
		matching := 0
		for name := range m {
			if o.matches(m, name, name) {
				matching++
			}
		}
		if matching > most {
			likeliest, most = m, matching
		}
	}
	return likeliest
}

// goFiles lists those of one folder that the go command looks at.
func (o *older) goFiles(folder string) []string {
	names, _ := fs.Glob(o.tree, folder+"/[^._]*.go") // the pattern is well formed
	return names
}

// syntax returns as much of a file as can be parsed: it may be half written.
func (o *older) syntax(name string) *ast.File {
	content, _ := fs.ReadFile(o.tree, name)
	return parse(content)
}

func parse(content []byte) *ast.File {
	file, _ := parser.ParseFile(token.NewFileSet(), "", string(content), parser.SkipObjectResolution)
	return file
}

func (o *older) imports(name string, wanted func(imported string) bool) bool {
	return slices.ContainsFunc(o.syntax(name).Imports, func(spec *ast.ImportSpec) bool { return wanted(strings.Trim(spec.Path.Value, "\"`")) })
}

// declarations returns those at the top level of a file, by name.
func declarations(file *ast.File) map[string]ast.Node {
	declared := map[string]ast.Node{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				declared[node.Name.Name] = node
			}
		case *ast.TypeSpec:
			declared[node.Name.Name] = node
		case *ast.ValueSpec:
			for _, name := range node.Names {
				declared[name.Name] = node
			}
		}
		return false
	})
	return declared
}
