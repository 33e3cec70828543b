package starter

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

const (
	manifestFile    = ".raftlab-files"
	manifestFormat  = "raftlab-files"
	manifestVersion = 1
)

// manifest has the fingerprint of each file that raftlab wrote into a starter.
// An update uses it to recognize the student's work.
type manifest map[string]string

func (f Files) manifest() manifest {
	m := manifest{}
	for name, content := range f {
		m[name] = fingerprint(content)
	}
	return m
}

// fingerprint leaves out line endings and imports, which git and a renaming of the module change.
func fingerprint(content []byte) string {
	content = withLF(content)
	if file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.ImportsOnly); err == nil && len(file.Decls) > 0 {
		first, last := file.Decls[0].Pos()-file.FileStart, file.Decls[len(file.Decls)-1].End()-file.FileStart
		content = slices.Concat(content[:first], content[last:])
	}
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:6])
}

// withLF allows for the line endings that git gives a checkout on Windows.
func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

func (m manifest) text() []byte {
	text := fmt.Appendf(nil, "%s %d\n", manifestFormat, manifestVersion)
	for _, name := range slices.Sorted(maps.Keys(m)) {
		text = fmt.Appendf(text, "%s %s\n", m[name], name)
	}
	return text
}

// parseManifest passes over a damaged line. Its file then counts as the student's.
func parseManifest(text []byte) (manifest, error) {
	m := manifest{}
	for line := range strings.Lines(string(text)) {
		switch first, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case first != manifestFormat:
			m[rest] = first
		case rest != fmt.Sprint(manifestVersion):
			return nil, fmt.Errorf("%s has version %.10q, and this raftlab reads version %d: use a newer raftlab", manifestFile, rest, manifestVersion)
		}
	}
	return m, nil
}

// manifestsFor returns the starter's own, and those of the releases that wrote none.
func manifestsFor(tree fs.FS) ([]manifest, error) {
	stored, _ := fs.ReadFile(tree, manifestFile) // it may be absent
	first, err := parseManifest(stored)
	if err != nil {
		return nil, err
	}
	all, released := []manifest{first}, Files{}
	if err := released.add(own, "released", ""); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(released)) {
		m, err := parseManifest(released[name])
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}
