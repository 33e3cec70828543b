package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
)

var folder = flag.String("folder", "", "search this folder, of which make dist is about to make an archive")

const checkout = "../../.."

// solutions are the folders with code that a student could hand in, or learn the answer from.
var solutions = []string{
	"raft", "kvraft", "kvsrv", "shardkv", "internal/lesson/flawed", "internal/dev/gallery", "internal/grading/grade/testdata", "internal/lab/suite/testdata",
}

// tellingLength is that of a line which two files are unlikely to share by chance.
const tellingLength = 50

func filesUnder(t *testing.T, folders ...string) (files []string) {
	t.Helper()
	for _, folder := range folders {
		require.NoError(t, filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files = append(files, file)
			}
			return err
		}))
	}
	return files
}

func tellingLines(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); len(line) >= tellingLength {
			lines = append(lines, line)
		}
	}
	return lines
}

// secretLines gives the file of each line that a solution has and a starter has not.
func secretLines(t *testing.T) map[string]string {
	t.Helper()
	secrets := map[string]string{}
	for _, folder := range solutions {
		for _, file := range filesUnder(t, filepath.Join(checkout, folder)) {
			if filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
				continue
			}
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, line := range tellingLines(text) {
				if !strings.HasPrefix(line, `"github.com/`) {
					secrets[line] = file
				}
			}
		}
	}
	given, err := starter.New()
	require.NoError(t, err)
	for name, text := range given {
		if path.Ext(name) == ".go" {
			for _, line := range tellingLines(text) {
				delete(secrets, line)
			}
		}
	}
	return secrets
}

// leaks returns the secret lines that files hold. A few signatures and idioms
// are in any two files on one subject, so it takes several to count.
func leaks(t *testing.T, files []string) (found []string) {
	t.Helper()
	const several = 5
	secrets := secretLines(t)
	shared := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, line := range tellingLines(text) {
			if source, isSecret := secrets[line]; isSecret {
				shared[source] = append(shared[source], file+": "+line)
			}
		}
	}
	for _, lines := range shared {
		if len(lines) >= several {
			found = append(found, lines...)
		}
	}
	return found
}

// listed asks the go command about each of our packages that raftlab links.
func listed(t *testing.T, tags, format string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-e", "-deps", "-tags="+tags, "-f={{if and .Module .Module.Main}}"+format+"{{end}}", "./cmd/raftlab")
	cmd.Dir = checkout
	output, err := cmd.Output()
	require.NoError(t, err)
	return slices.DeleteFunc(strings.Split(string(output), "\n"), func(line string) bool { return line == "" })
}

func TestWhatDistEmbedsHoldsNoSolution(t *testing.T) {
	const embedded = "{{range .EmbedFiles}}{{$.Dir}}/{{.}}\n{{end}}"
	documents := filesUnder(t, checkout+"/docs", checkout+"/README.md")
	assert.Empty(t, leaks(t, slices.Concat(documents, listed(t, "dist", embedded))))
	assert.NotEmpty(t, leaks(t, listed(t, "", embedded)), "a raftlab from a clone does hold the reference")

	// The gallery's edits quote the reference, in strings that a binary would keep.
	assert.NotContains(t, strings.Join(listed(t, "dist", "{{.ImportPath}}"), " "), "/internal/dev/")
}

func TestAFolderHoldsNoSolution(t *testing.T) {
	if *folder == "" {
		t.Skip("make dist gives -folder")
	}
	assert.Empty(t, leaks(t, filesUnder(t, *folder)))
}
