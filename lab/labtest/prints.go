package labtest

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/raftlab/raftlab/lab/scenario"
)

// keptPrints is what runs that passed have printed, under -print.
type keptPrints struct {
	mu   sync.Mutex
	text strings.Builder
}

func (p *keptPrints) keep(s scenario.Scenario, seed uint64, printed string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if printed != "" {
		fmt.Fprintf(&p.text, "%sPASS %s (seed %d)\n", printed, s.Name, seed)
	}
}

func (p *keptPrints) show(passed bool) { show(p.text.String(), passed) }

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
