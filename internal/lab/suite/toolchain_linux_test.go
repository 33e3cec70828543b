package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/overlay"
)

// installGo puts on the PATH a go command of this release, which the overlay does not
// fit. Asked for another release, it runs download, and then answers with the real Go.
func installGo(t *testing.T, release, download string) (settings string) {
	t.Helper()
	found, err := toolchain()
	require.NoError(t, err)
	bin := t.TempDir()
	settings = filepath.Join(bin, "env")
	script := fmt.Sprintf(`#!/bin/sh
version=%s root=%s
case $GOTOOLCHAIN in go1*) %s; version=$GOTOOLCHAIN-X:nodwarf5 root=%s;; esac
echo '{"GOROOT": "'$root'", "GOVERSION": "'$version'", "GOENV": "%s"}'`, release, bin, download, found.goroot, settings)
	require.NoError(t, os.WriteFile(filepath.Join(bin, "go"), []byte(script), 0o700))
	t.Setenv("PATH", bin)
	t.Setenv("GOTOOLCHAIN", "")
	return settings
}

func TestAGoThatTheOverlayDoesNotFitSwitchesToOneThatItDoes(t *testing.T) {
	for _, release := range []string{"go1.22.3", testedReleases[0], "go1.99.0"} {
		installGo(t, release, "true")
		switched, err := FindToolchain(t.Context(), t.TempDir())
		require.NoError(t, err, release)
		assert.NotEqual(t, release, switched.Version)
		assert.True(t, isSupported(switched.Version), switched.Version)
	}
}

func TestAGoThatCannotSwitchIsRefusedWithTheNextStep(t *testing.T) {
	requireRefusal := func(cause string) {
		t.Helper()
		_, err := FindToolchain(t.Context(), t.TempDir())
		require.ErrorIs(t, err, overlay.ErrMisfit)
		assert.Regexp(t, `(?s)cannot test code with go1.99.0.*set GOTOOLCHAIN=go1\.2.*`+cause, err.Error())
	}
	installGo(t, "go1.99.0", "echo no network >&2; exit 1")
	requireRefusal("no network")

	settings := installGo(t, "go1.99.0", "true")
	require.NoError(t, os.WriteFile(settings, []byte("GOTOOLCHAIN=path\n"), 0o600))
	requireRefusal("GOTOOLCHAIN=path forbids it")
	t.Setenv("GOTOOLCHAIN", "local")
	requireRefusal("GOTOOLCHAIN=local forbids it")
}

func TestAnOverlayThatDoesNotCompileIsNotTheStudentsFault(t *testing.T) {
	dir := t.TempDir()
	broken, err := FindToolchain(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "os_sim.go.txt"), []byte("package os\nvar _ = renamed"), 0o600))
	module := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module m\ngo 1.26"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(module, "m.go"), []byte(`package main; import "os"; func main() { os.Exit(0) }`), 0o600))

	_, err = broken.Build(t.Context(), Build{Dir: module, Package: ".", Output: filepath.Join(dir, "worker")})
	require.ErrorIs(t, err, overlay.ErrMisfit)
	assert.NotErrorAs(t, err, new(*BuildError))
}
