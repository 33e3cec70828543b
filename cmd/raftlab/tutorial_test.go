//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reader follows the tutorial, as a student does.
type reader struct {
	t *testing.T
	// bin holds raftlab, and folder is where the reader is.
	bin, folder string
	// printed is the output of the latest commands, and failure is how they ended.
	printed string
	failure error
}

// TestTheTutorialIsTrue runs each "sh" block, and looks in its output for each line of
// the next "text" block. It saves each "go" block, and makes the edit of each "diff" block.
func TestTheTutorialIsTrue(t *testing.T) {
	t.Parallel()
	r := reader{t: t, bin: t.TempDir(), folder: t.TempDir()}
	built, err := exec.CommandContext(t.Context(), "go", "build", "-o", r.bin, ".").CombinedOutput()
	require.NoError(t, err, "%s", built)

	_, blocks := readPage(t, "docs/tutorial.md")
	for _, b := range blocks {
		map[string]func(string){"sh": r.run, "text": r.compare, "go": r.save, "diff": r.edit}[b.language](b.text)
	}
	require.NoError(t, r.failure, r.printed)
	assert.FileExists(t, filepath.Join(r.folder, "run.html"))
}

func (r *reader) run(commands string) {
	require.NoError(r.t, r.failure, "the tutorial does not show this failure:\n%s", r.printed)
	cmd := exec.CommandContext(r.t.Context(), "sh", "-ec", commands)
	cmd.Dir, cmd.Env = r.folder, append(os.Environ(), "PATH="+r.bin+":"+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	r.printed, r.failure = string(output), err
	if _, entered, found := strings.Cut(commands, "\ncd "); found {
		r.folder = filepath.Join(r.folder, strings.TrimSpace(entered))
	}
}

// compare passes over what "…" leaves out.
func (r *reader) compare(shown string) {
	for line := range strings.Lines(shown) {
		for part := range strings.SplitSeq(line, "…") {
			assert.Contains(r.t, r.printed, strings.TrimSpace(part))
		}
	}
	if strings.Contains(shown, "FAIL") {
		r.failure = nil
	}
}

// save takes the file's name from a comment on the first line.
func (r *reader) save(code string) {
	comment, rest, _ := strings.Cut(code, "\n")
	require.NoError(r.t, os.WriteFile(filepath.Join(r.folder, strings.TrimPrefix(comment, "// ")), []byte(rest), 0o600))
}

// edit takes a line "--- FILE", and then changes with a blank line between two.
func (r *reader) edit(diff string) {
	header, changes, _ := strings.Cut(diff, "\n")
	file := filepath.Join(r.folder, strings.TrimPrefix(header, "--- "))
	content, err := os.ReadFile(file)
	require.NoError(r.t, err)
	code := string(content)
	for change := range strings.SplitSeq(changes, "\n\n") {
		var before, after string
		for line := range strings.SplitSeq(strings.TrimRight(change, "\n"), "\n") {
			if line[0] != '+' {
				before += line[1:] + "\n"
			}
			if line[0] != '-' {
				after += line[1:] + "\n"
			}
		}
		require.Equal(r.t, 1, strings.Count(code, before), "%s must have this once:\n%s", file, before)
		code = strings.Replace(code, before, after, 1)
	}
	require.NoError(r.t, os.WriteFile(file, []byte(code), 0o600))
}
