package bundle

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

var setup = Setup{Go: "go1.26.8", Seed: 4711, Git: "https://example.edu/raftlab.git#v1.2.3", Deadline: 8 * time.Minute, Rubric: []byte("# ${{ secrets.X }}\r\n[weights]\r\n\r\n  kv = 5 # all of it\r\n")}

func requireShell(t *testing.T, script string) {
	t.Helper()
	_, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	require.NoError(t, err)
}

func binaryFor(t *testing.T, machine elf.Machine) []byte {
	t.Helper()
	header := elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1}, Machine: uint16(machine), Version: 1}
	data, err := binary.Append(nil, binary.LittleEndian, header)
	require.NoError(t, err)
	return data
}

func TestGradescope(t *testing.T) {
	var data bytes.Buffer
	require.ErrorContains(t, setup.Gradescope(&data, binaryFor(t, elf.EM_AARCH64)), "Linux on amd64")
	require.NoError(t, setup.Gradescope(&data, binaryFor(t, elf.EM_X86_64)))

	archive, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	require.NoError(t, err)
	read := func(name string) string {
		content, err := fs.ReadFile(archive, name)
		require.NoError(t, err)
		return string(content)
	}
	requireShell(t, read("setup.sh"))
	requireShell(t, read("run_autograder"))
	assert.Contains(t, read("setup.sh"), "/go1.26.8.linux-amd64.tar.gz")
	assert.Equal(t, string(setup.Rubric), read("rubric.toml"))
	assert.Equal(t, string(binaryFor(t, elf.EM_X86_64)), read("raftlab"))
}

func TestTheWorkflowCarriesTheRubricAndPinsTheVersions(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(t, yaml.Unmarshal(setup.Actions(), &workflow))
	var scripts string
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			scripts += step.Run + "\n"
		}
	}
	assert.Contains(t, scripts, "<<'END OF RUBRIC'\n[weights]\nkv = 5\nEND OF RUBRIC\n")
	assert.Contains(t, scripts, "'https://example.edu/raftlab.git' 'v1.2.3'")
	assert.Contains(t, scripts, "--seed 4711")
	assert.Contains(t, string(setup.Actions()), `go-version: "1.26.8"`)
}

func TestEachWayToInstallLeavesTheBinary(t *testing.T) {
	repository := t.TempDir()
	shell := func(script string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
		cmd.Dir, cmd.Env = repository, append(os.Environ(), "RUNNER_TEMP="+t.TempDir())
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	if _, err := shell("command -v git curl"); err != nil {
		t.Skip("it needs bash, git and curl")
	}
	output, err := shell(`mkdir -p cmd/raftlab; echo 'module m' > go.mod; printf '#!/bin/sh\nprintf installed' > binary
		echo 'package main; func main() { print("installed") }' > cmd/raftlab/main.go
		git init -q; git add .; git -c user.name=t -c user.email=t@example.edu commit -qm first; git tag v1`)
	require.NoError(t, err, output)
	for _, s := range []Setup{{Git: repository + "#v1"}, {Binary: "binary"}, {Binary: "file://" + filepath.Join(repository, "binary")}} {
		require.NoError(t, s.CheckSource())
		output, err := shell(strings.Join(s.install(), "\n") + "\n" + `"$RUNNER_TEMP/raftlab"`)
		require.NoError(t, err, output)
		assert.True(t, strings.HasSuffix(output, "installed"), output)
	}
	assert.ErrorContains(t, Setup{Git: "x'; ${{ secrets.A }}"}.CheckSource(), "not a plain URL")
}

// "make lint" has actionlint.
func TestActionlintPassesTheWorkflow(t *testing.T) {
	linter := os.Getenv("RAFTLAB_ACTIONLINT")
	if linter == "" {
		t.Skip("RAFTLAB_ACTIONLINT does not name the linter")
	}
	cmd := exec.CommandContext(t.Context(), linter, "-")
	cmd.Stdin = bytes.NewReader(setup.Actions())
	output, err := cmd.CombinedOutput()
	assert.NoError(t, err, string(output))
}
