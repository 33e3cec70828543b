package main

import (
	"archive/zip"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With this variable set, the test binary is raftlab.
const asRaftlab = "RAFTLAB_TEST_AS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asRaftlab) != "" {
		main()
	}
	m.Run()
}

func writeScript(t *testing.T, file, script string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func writeRaftlab(t *testing.T, file string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	writeScript(t, file, fmt.Sprintf(`%s=1 GORACE=atexit_sleep_ms=0 exec '%s' "$@"`, asRaftlab, self))
}

func succeed(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return strings.TrimSpace(string(output))
}

const electionsOnly = "version = 2\n[weights]\nelections = 10"

func TestTheGradescopeBundleRunsInTheSitesLayout(t *testing.T) {
	header, err := binary.Append(nil, binary.LittleEndian,
		elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1}, Machine: uint16(elf.EM_X86_64), Version: 1})
	require.NoError(t, err)
	raftlab := inClassroom(t, map[string]string{
		"binary": string(header), "rubric.toml": electionsOnly, "results/stdout": "", "submission/raft.go": strings.Replace(unwritten, `"fmt";`, `"fmt"; _ "unsafe";`, 1),
	})
	site, err := os.Getwd()
	require.NoError(t, err)
	upload := func(deadline string) {
		status, _, stderr := raftlab("bundle", "gradescope", deadline+".zip", "--rubric", "rubric.toml", "--binary", "binary", "--deadline", deadline, "--seed", "4711")
		require.Zero(t, status, stderr)
		archive, err := zip.OpenReader(deadline + ".zip")
		require.NoError(t, err)
		defer archive.Close()
		require.NoError(t, os.RemoveAll("source"))
		require.NoError(t, os.CopyFS("source", archive))
		writeRaftlab(t, "source/raftlab")
	}
	// Nothing is installed or fetched: the Go that the script gets is this one, with its caches.
	goEnv := strings.Split(succeed(t, nil, "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE"), "\n")
	writeScript(t, "stubs/apt-get", "")
	writeScript(t, "stubs/curl", fmt.Sprintf("cd stubs && ln -s '%s' go && tar -cz go", goEnv[0]))
	env := []string{"AUTOGRADER=" + site, "PATH=" + site + "/stubs:" + os.Getenv("PATH"), "GOCACHE=" + goEnv[1], "GOMODCACHE=" + goEnv[2]}
	grade := func() (printed string, results struct {
		Output string
		Tests  []struct{ Name, Output, Visibility string }
	},
	) {
		printed = succeed(t, env, "source/run_autograder")
		require.NoError(t, json.Unmarshal([]byte(contentOf(t, "results/results.json")), &results))
		return printed, results
	}

	upload("8m")
	succeed(t, env, "bash", "source/setup.sh")
	printed, results := grade()
	assert.Contains(t, printed, "FLAG raft.go:2 imports unsafe")
	assert.Contains(t, results.Output, "fail, 0/10")
	assert.Contains(t, results.Tests[0].Output, "replay: raftlab replay . --test elections/first-leader --seed 4711")
	source, err := os.Stat("source")
	require.NoError(t, err)
	assert.Zero(t, source.Mode()&0o077, "the user that a submission runs as cannot enter")
	assert.NotContains(t, fmt.Sprint(results), "unsafe")

	upload("1ns")
	_, results = grade()
	assert.Contains(t, results.Output, "this total is provisional")
	assert.Equal(t, "elections/first-leader (not run)", results.Tests[0].Name)
}

func TestTheClassroom50AutograderWritesAResult(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	raftlab := inClassroom(t, map[string]string{"rubric.toml": electionsOnly, "checkout/result.json": "forged"})
	writeRaftlab(t, "raftlab")
	status, _, stderr := raftlab("bundle", "classroom50", "autograder.py", "--rubric", "rubric.toml", "--binary", "raftlab")
	require.Zero(t, status, stderr)
	t.Chdir("checkout")
	succeed(t, []string{"CLASSROOM=distributed"}, "python3", "../autograder.py")
	assert.Regexp(t, `(?s)"classroom": "distributed".*"max-score": 10.*found no Raft`, contentOf(t, "result.json"))

	self, err := os.Executable() // which holds the reference's source
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.Remove("../raftlab"), os.Symlink(self, "../raftlab")))
	output, err := exec.CommandContext(t.Context(), "python3", "../autograder.py").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "the wrong build of raftlab")
}

func TestAHangUpOrAClosedPipeLeavesNoFolder(t *testing.T) {
	raftlab := inClassroom(t, map[string]string{"class/ann/notes.txt": "", "class/bob/notes.txt": "", "slow/raft.go": unwritten})
	writeRaftlab(t, "raftlab")
	t.Setenv("GOCACHE", succeed(t, nil, "go", "env", "GOCACHE"))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())

	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()
	piped := exec.CommandContext(t.Context(), "./raftlab", "grade", "class")
	piped.Stdout = writer
	require.ErrorContains(t, piped.Run(), "exit status 2")

	hungUp := exec.CommandContext(t.Context(), "./raftlab", "grade", "class/ann", "slow", "--seeds", "1000")
	progress, err := hungUp.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, hungUp.Start())
	_, err = progress.Read(make([]byte, 1)) // the first is graded
	require.NoError(t, err)
	require.NoError(t, hungUp.Process.Signal(syscall.SIGHUP))
	require.ErrorContains(t, hungUp.Wait(), "exit status 2")

	raftlab("--version") // which sees that no folder is left, and sweeps none
}
