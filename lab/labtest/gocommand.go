package labtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// isAlone reports whether go test was given this package and no other. Only then is
// it a mistake that the package has nothing to run. Where the system does not
// show the go command's arguments, the answer is no.
var isAlone = sync.OnceValue(func() bool {
	args := goCommandsArguments()
	packages := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return !strings.HasPrefix(arg, ".") && !strings.HasSuffix(arg, "/...") && !isImportPath(arg) && arg != "all" && arg != "work"
	})
	return slices.Contains(args, "test") && (len(packages) == 0 || len(packages) == 1 && strings.Contains(packages[0], ".") && !strings.HasSuffix(packages[0], "..."))
})

func isImportPath(arg string) bool {
	host, _, hasPath := strings.Cut(arg, "/")
	return hasPath && strings.Contains(host, ".") && !strings.HasPrefix(arg, "-")
}

func goCommandsArguments() []string {
	switch runtime.GOOS {
	case "linux":
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
		return strings.Split(string(line), "\x00")[1:]
	case "windows":
		return nil
	}
	line, _ := exec.Command("ps", "-o", "args=", "-p", strconv.Itoa(os.Getppid())).Output() //nolint:noctx // it returns at once
	return strings.Fields(string(line))
}

func goWritesToFile() bool {
	info, err := os.Stat(goCommandsOutput())
	return err == nil && info.Mode().IsRegular() && !testing.Verbose()
}

// show writes past the go command if it must. Given a package by name and no -v,
// that drops all the output of tests that pass.
func show(text string, passed bool) {
	if fmt.Print(text); !passed || text == "" || testing.Verbose() {
		return
	}
	ours, err := os.Stdout.Stat()
	if err != nil || ours.Mode()&os.ModeNamedPipe == 0 || !strings.Contains(os.Args[0], "go-build") {
		return // no go command is holding it back
	}
	out, err := os.OpenFile(goCommandsOutput(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return // there is nowhere to say so
	}
	defer out.Close()
	theirs, err := out.Stat()
	if err != nil || os.SameFile(ours, theirs) {
		return
	}
	if theirs.Mode().IsRegular() { // go will write its "ok" where it left off
		fmt.Fprintf(out, "%200s\n", "")
	}
	_, _ = io.WriteString(out, text)
}

// goCommandsOutput names where go test itself writes, or else the terminal.
func goCommandsOutput() string {
	if runtime.GOOS == "linux" {
		return fmt.Sprintf("/proc/%d/fd/1", os.Getppid())
	}
	return terminal()
}

func terminal() string {
	if runtime.GOOS == "windows" {
		return "CONOUT$"
	}
	return "/dev/tty"
}

// tellTerminal is for a line that is of no use once the go command shows the output.
func tellTerminal(line string) {
	if out, err := os.OpenFile(terminal(), os.O_WRONLY, 0); err == nil {
		defer out.Close()
		fmt.Fprintln(out, line)
	}
}
