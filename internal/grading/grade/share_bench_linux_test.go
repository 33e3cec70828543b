package grade

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

// The owners of a sample, beside the lab's packages.
const (
	theSolution = "solution"
	theRuntime  = "runtime" // a stack with no frame of either: scheduling, collecting, the process's start
)

// BenchmarkLabShare profiles one run of each scenario of Raft and KV with perf, on a
// correct solution or on the folder that RAFTLAB_SOLUTION names. A sample belongs to its
// innermost frame outside Go's library and labgob, which wraps gob. The runtime works for both, so the share leaves it out.
func BenchmarkLabShare(b *testing.B) {
	perf, err := exec.LookPath("perf")
	if err != nil {
		b.Skip("this needs perf")
	}
	code := classic(b)
	if given := os.Getenv("RAFTLAB_SOLUTION"); given != "" {
		code = load(b, given)
	}
	built := ready(b, code)
	worker, profile := built.plain(), filepath.Join(b.TempDir(), "perf.data")
	worker.Prepare = func(cmd *exec.Cmd) error {
		cmd.Path, cmd.Args = perf, append([]string{perf, "record", "-qBN", "--no-bpf-event", "-e", "cpu-clock", "-F", "2000", "-g", "-o", profile}, cmd.Args...)
		return nil
	}
	fileAt := sourceFiles(b, worker.Path)

	samples := map[string]float64{}
	for b.Loop() {
		for _, s := range scenario.All() {
			if !built.has(s.Stage) || built.stackOf(s.Stage) != built {
				continue
			}
			_, err := worker.Run(b.Context(), suite.Job{Scenario: s.Name, Seed: 1})
			require.NoError(b, err)
			stacks, err := exec.Command(perf, "script", "-F", "ip", "-i", profile).Output()
			require.NoError(b, err)
			for stack := range strings.SplitSeq(strings.TrimSpace(string(stacks)), "\n\n") {
				samples[ownerOf(strings.Fields(stack), fileAt, worker.Code)]++
			}
		}
	}

	total := 0.0
	for _, count := range samples {
		total += count
	}
	b.ReportMetric(1-samples[theSolution]/(total-samples[theRuntime]), "lab-share")
	for _, owner := range slices.SortedFunc(maps.Keys(samples), func(x, y string) int { return cmp.Compare(samples[y], samples[x]) }) {
		if percent := 100 * samples[owner] / total; percent >= 1 {
			b.ReportMetric(percent, "%-"+owner)
		}
	}
}

// ownerOf takes the offsets of a stack, innermost first, in hexadecimal.
func ownerOf(stack []string, fileAt func(offset uint64) string, code lab.Code) string {
	for _, text := range stack {
		offset, _ := strconv.ParseUint(text, 16, 64) // 0 is in no file
		file := fileAt(offset)
		if _, isStudents := code.Path(file); isStudents {
			return theSolution
		}
		name, _, _ := strings.Cut(filepath.Base(filepath.Dir(file)), "@")
		if name != "labgob" && (strings.HasPrefix(file, "github.com/") || strings.HasPrefix(file, code.Root)) {
			return name
		}
	}
	return theRuntime
}

// sourceFiles reads the line table, which even a binary without symbols has.
func sourceFiles(b *testing.B, binary string) (fileAt func(offset uint64) string) {
	b.Helper()
	program, err := elf.Open(binary)
	require.NoError(b, err)
	defer program.Close()
	lines, err := program.Section(".gopclntab").Data()
	require.NoError(b, err)
	text := program.Section(".text")
	table, err := gosym.NewTable(nil, gosym.NewLineTable(lines, text.Addr))
	require.NoError(b, err)
	return func(offset uint64) string {
		file, _, _ := table.PCToLine(offset - text.Offset + text.Addr)
		return file
	}
}
