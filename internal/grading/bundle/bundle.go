// Package bundle writes what a course site needs in order to run the grader.
package bundle

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"embed"
	"errors"
	"io"
	"strings"
)

//go:embed files
var files embed.FS

// Setup is what a bundle pins, so that the site grades as the TA's machine does.
type Setup struct {
	Go      string // "go1.26.8"
	Raftlab string // a version that go install knows
	Rubric  []byte
}

// Gradescope writes an autograder's zip, which carries the binary that it runs.
func (s Setup) Gradescope(w io.Writer, binary []byte) error {
	if header, err := elf.NewFile(bytes.NewReader(binary)); err != nil || header.Machine != elf.EM_X86_64 {
		return errors.New("the bundle needs the raftlab binary for Linux on amd64: name it with --binary")
	}
	archive := zip.NewWriter(w)
	for _, file := range []struct {
		name    string
		content []byte
	}{
		{"setup.sh", s.fill("setup.sh")},
		{"run_autograder", s.fill("run_autograder")},
		{"rubric.toml", s.Rubric},
		{"raftlab", binary},
	} {
		header := &zip.FileHeader{Name: file.name, Method: zip.Deflate}
		header.SetMode(0o755)
		out, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := out.Write(file.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Classroom returns a workflow that grades one student's repository for GitHub Classroom.
func (s Setup) Classroom() []byte { return s.fill("classroom.yml") }

// Actions returns a workflow that grades a class in shards, and merges them.
func (s Setup) Actions() []byte { return s.fill("actions.yml") }

// rubricIndent is the depth of the scripts that hold the rubric.
const rubricIndent = "          "

func (s Setup) fill(name string) []byte {
	text, err := files.ReadFile("files/" + name)
	if err != nil {
		panic(err) // the names are ours
	}
	// Comments are left out: Actions would evaluate a ${{ }} in one.
	var settings []string
	for line := range strings.Lines(string(s.Rubric)) {
		if setting, _, _ := strings.Cut(line, "#"); strings.TrimSpace(setting) != "" {
			settings = append(settings, strings.TrimSpace(setting))
		}
	}
	return []byte(strings.NewReplacer(
		"@GO@", s.Go, "@GO_NUMBER@", strings.TrimPrefix(s.Go, "go"), "@RAFTLAB@", s.Raftlab,
		"@RUBRIC@", strings.Join(settings, "\n"+rubricIndent),
	).Replace(string(text)))
}
