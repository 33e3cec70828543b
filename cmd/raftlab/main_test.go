package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func commandLine(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(ctx, args, strings.NewReader(""), &out, &errs)
	return status, out.String(), errs.String()
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	root := rootCommand()
	root.SetOut(io.Discard)
	addBuiltins(root)
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		status, help, _ := commandLine(t.Context(), append([]string{"help"}, strings.Fields(cmd.CommandPath())[1:]...)...)
		assert.Zero(t, status, cmd.CommandPath())
		assert.Contains(t, help, "Examples:", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

func TestAnUnknownCommandIsBadUsageAtEveryLevel(t *testing.T) {
	for _, line := range []string{"nope", "trace nope", "completion nope", "help nope", "help trace nope"} {
		status, stdout, stderr := commandLine(t.Context(), strings.Fields(line)...)
		assert.Equal(t, int(exitBadInput), status, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, `unknown command "nope"`, line)
	}
}

func TestTheShellCanCompleteALesson(t *testing.T) {
	status, script, _ := commandLine(t.Context(), "completion", "bash")
	require.Zero(t, status)
	require.Contains(t, script, cobra.ShellCompRequestCmd)

	_, names, _ := commandLine(t.Context(), cobra.ShellCompRequestCmd, "trace", "run", "bal")
	assert.Contains(t, names, "balance-110-115\t")
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe has no path")
	}
	silent, writer, err := os.Pipe()
	require.NoError(t, err)
	defer silent.Close()
	defer writer.Close()
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()

	for _, line := range []string{"trace run", "trace step", "check"} {
		status, _, stderr := commandLine(interrupted, append(strings.Fields(line), fmt.Sprint("/dev/fd/", silent.Fd()))...)
		assert.Equal(t, int(exitBadInput), status, line)
		assert.Contains(t, stderr, "interrupted", line)
	}
}

func TestNewSparesTheWorkingFolderUnderAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	const work = "module mine\n"
	require.NoError(t, os.WriteFile("go.mod", []byte(work), 0o600))

	for _, dir := range []string{".", "", "absent/.."} {
		status, _, stderr := commandLine(t.Context(), "new", dir)
		assert.Equal(t, int(exitBadInput), status, dir)
		assert.Contains(t, stderr, "is not empty", dir)
	}
	kept, err := os.ReadFile("go.mod")
	require.NoError(t, err)
	assert.Equal(t, work, string(kept))
}

func TestTheExitStatusOfTest(t *testing.T) {
	t.Chdir("../../internal/gotest/testdata/module")
	for args, want := range map[string]struct {
		status exitStatus
		output string
	}{
		"--run Skip":                  {0, "0 passed, 0 failed, 1 skipped"},
		"--run EndExit --format JSON": {exitFailed, `"message": "it exits after printing: apply error"`},
		"--run Nothing":               {exitBadInput, "no test matches"},
	} {
		status, stdout, stderr := commandLine(t.Context(), strings.Fields("test ./counter "+args)...)
		assert.Equal(t, int(want.status), status, args)
		assert.Contains(t, stdout+stderr, want.output, args)
	}
}
