package gotest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// PrepareDebugging keeps the one run's binary in a folder, and returns the command that starts it in Delve.
func (s *Session) PrepareDebugging(folder string) (command string, err error) {
	jobs := s.jobs()
	if len(jobs) != 1 {
		return "", errors.New("--debug needs one test and one seed, such as --run '^TestBasicAgree3B$' --seed 7")
	}
	binary, startup := filepath.Join(folder, "debug.exe"), filepath.Join(folder, "debug.dlv")
	var paths strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(s.own)) {
		fmt.Fprintf(&paths, "config substitute-path %q %q\n", importPath, s.own[importPath])
	}
	built, err := os.ReadFile(jobs[0].binary)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	if err := errors.Join(os.WriteFile(binary, built, 0o700), os.WriteFile(startup, []byte(paths.String()), 0o600)); err != nil { //nolint:gosec // it is a program
		return "", err
	}
	words := slices.Concat([]string{"env", "RAFTLAB_SIM_BY_HAND=1"}, s.variables(jobs[0].seed),
		[]string{"dlv", "exec", "--wd", jobs[0].dir, "--init", startup, binary, "--"}, s.arguments(jobs[0].test))
	for i, word := range words {
		words[i] = fileio.ShellWord(word)
	}
	return strings.Join(words, " "), nil
}
