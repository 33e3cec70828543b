package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// attempts is what the test binary can be asked to try, before its main runs.
var attempts = map[string]func(target string) error{
	"write": func(file string) error { return os.WriteFile(file, []byte("x"), 0o600) },
	"read":  func(file string) error { _, err := os.ReadFile(file); return err },
	"chmod": func(file string) error { return os.Chmod(file, 0o777) },
	"grow":  func(file string) error { return os.Truncate(file, maxFileSize+1) },
	"dial": func(address string) error {
		_, err := new(net.Dialer).DialContext(context.Background(), "tcp", address)
		return err
	},
	"listen": func(address string) error {
		_, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
		return err
	},
	"spawn": func(program string) error {
		return exec.CommandContext(context.Background(), program, "-test.run=^$").Run()
	},
	"map": func(string) error {
		_, err := syscall.Mmap(-1, 0, int(roomy.Memory), syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_NORESERVE)
		return err
	},
	"signal": func(pid string) error {
		number, err := strconv.Atoi(pid)
		if err != nil {
			return err
		}
		return syscall.Kill(number, 0)
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && attempts[os.Args[1]] != nil {
		fmt.Print(attempts[os.Args[1]](os.Args[2]))
		return
	}
	os.Exit(m.Run())
}

const succeeded = "<nil>"

var roomy = Limits{CPU: time.Minute, Memory: 4 << 30}

func commandTo(t *testing.T, contained bool, folder, attempt, target string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, attempt, target)
	cmd.Dir = folder
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
	if contained {
		require.NoError(t, Contain(cmd, roomy))
	}
	return cmd
}

func try(t *testing.T, contained bool, folder, attempt, target string) string {
	t.Helper()
	output, err := commandTo(t, contained, folder, attempt, target).Output()
	require.NoError(t, err)
	return string(output)
}

func TestOnlyTheOwnFolderIsOpen(t *testing.T) {
	if gaps := Gaps(); gaps != nil {
		t.Skip(gaps)
	}
	// Open to every user, so that it is the sandbox that refuses.
	outside, err := os.MkdirTemp("", "outside")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(outside)) })
	require.NoError(t, os.Chmod(outside, 0o777))
	secret := filepath.Join(outside, "secret")
	require.NoError(t, os.WriteFile(secret, []byte("x"), 0o644))
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	self, err := os.Executable()
	require.NoError(t, err)

	own := t.TempDir()
	assert.Equal(t, succeeded, try(t, true, own, "write", "debug.log"))
	assert.Equal(t, succeeded, try(t, true, own, "read", "debug.log"))

	for attempt, target := range map[string]string{
		"write": filepath.Join(outside, "new"), "read": secret, "chmod": secret, "grow": "debug.log", "map": "",
		"dial": server.Addr().String(), "listen": "127.0.0.1:0", "spawn": self, "signal": strconv.Itoa(os.Getpid()),
	} {
		t.Run(attempt, func(t *testing.T) {
			assert.Regexp(t, "permission denied|operation not permitted|file too large|cannot allocate", try(t, true, own, attempt, target))
			assert.Equal(t, succeeded, try(t, false, own, attempt, target), "the same, not contained")
		})
	}
}

func TestAProgramWithNoFolderIsRefused(t *testing.T) {
	require.ErrorContains(t, Contain(exec.CommandContext(t.Context(), "true"), roomy), "folder of its own")
}
