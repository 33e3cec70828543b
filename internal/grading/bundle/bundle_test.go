package bundle

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

var setup = Setup{Go: "go1.26.8", Raftlab: "v1.2.3", Rubric: []byte("# ${{ secrets.X }}\r\n[weights]\r\n\r\n  kv = 5 # all of it\r\n")}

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

func TestWorkflowsCarryTheRubricAndPinTheVersions(t *testing.T) {
	for _, text := range [][]byte{setup.Classroom(), setup.Actions()} {
		var workflow struct {
			Jobs map[string]struct{ Steps []struct{ Name, Run string } }
		}
		require.NoError(t, yaml.Unmarshal(text, &workflow))
		var scripts string
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				scripts += step.Run + "\n"
			}
		}
		assert.Contains(t, scripts, "<<'END OF RUBRIC'\n[weights]\nkv = 5\nEND OF RUBRIC\n")
		assert.Contains(t, scripts, "cmd/raftlab@v1.2.3")
		assert.Contains(t, string(text), `go-version: "1.26.8"`)
	}
}
