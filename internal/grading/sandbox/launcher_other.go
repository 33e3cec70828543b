//go:build !linux

package sandbox

import (
	"os/exec"
	"runtime"
)

// Contain leaves cmd as it is: only Linux can contain it.
func Contain(*exec.Cmd, Limits) error { return nil }

// StopAsGroup leaves cmd as it is. Ctrl-C reaches its children through the terminal.
func StopAsGroup(*exec.Cmd) {}

// Gaps says what a contained program can still do on this machine.
func Gaps() []string {
	return []string{"on " + runtime.GOOS + ", student code can reach your files and the network"}
}
