// Package overlay makes ordinary goroutine-and-mutex code repeatable.
//
// A synctest bubble gives code virtual time, but its schedule, its maps and
// its random numbers still differ from run to run. A few edits to the Go
// runtime fix those too. They are passed to "go build -overlay" for the worker
// binary alone, and the installed Go is never changed.
//
// The edits are in edits.go, and what they call is in runtime.go.txt. Those that only save time are in speed.go.
// Those to the student's own files are in student.go, and those for anyone's test binary in tests.go.
package overlay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrMisfit means that the runtime is not one that the edits were written for.
var ErrMisfit = errors.New("the overlay does not fit this Go release")

// patch is the edits to one file, which has moved between Go releases if it
// has several paths.
type patch struct {
	paths []string
	edits []edit
}

type edit struct{ old, new string }

func in(path string, edits ...edit) patch { return patch{[]string{path}, edits} }

func inEither(path, older string, edits ...edit) patch { return patch{[]string{path, older}, edits} }

func swap(old, replacement string) edit { return edit{old, replacement} }
func before(anchor, code string) edit   { return edit{anchor, code + "\n" + anchor} }
func after(anchor, code string) edit    { return edit{anchor, anchor + "\n" + code} }

// Write puts the overlay for the Go at goroot into dir, and returns the file
// to pass to -overlay.
func Write(goroot, dir string) (string, error) { return write(goroot, dir, nil, nil) }

func write(goroot, dir string, moreAdditions map[string]string, morePatches []patch) (string, error) {
	source := filepath.Join(goroot, "src")
	files := maps.Clone(additions)
	maps.Copy(files, speedAdditions)
	maps.Copy(files, moreAdditions)
	for _, p := range slices.Concat(patches, speedPatches, morePatches) {
		path, text, err := p.apply(os.DirFS(source), files)
		if err != nil {
			return "", err
		}
		files[path] = text
	}

	replace := map[string]string{}
	for path, text := range files {
		stored := filepath.Join(dir, strings.ReplaceAll(path, "/", "_")+".txt")
		if err := os.WriteFile(stored, []byte(text), 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(source, path)] = stored
	}
	return writeIndex(dir, replace)
}

func writeIndex(dir string, replace map[string]string) (string, error) {
	index, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, index, 0o600)
}

// apply edits the file in source, or what an earlier patch has made of it.
func (p patch) apply(source fs.FS, patched map[string]string) (path, text string, err error) {
	for _, path := range p.paths {
		original, err := fs.ReadFile(source, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", "", err
		}
		text := cmp.Or(patched[path], string(original))
		for _, e := range p.edits {
			if count := strings.Count(text, e.old); count != 1 {
				return "", "", fmt.Errorf("%w: %s holds %q %d times, not once", ErrMisfit, path, e.old, count)
			}
			text = strings.Replace(text, e.old, e.new, 1)
		}
		return path, text, nil
	}
	return "", "", fmt.Errorf("%w: it has no %s", ErrMisfit, p.paths[0])
}

// Touches reports whether the overlay changes the package with this import path.
func Touches(importPath string) bool {
	inside := func(file string) bool { return path.Dir(file) == importPath }
	return slices.ContainsFunc(slices.Collect(maps.Keys(additions)), inside) ||
		slices.ContainsFunc(slices.Concat(patches, speedPatches), func(p patch) bool { return slices.ContainsFunc(p.paths, inside) })
}
