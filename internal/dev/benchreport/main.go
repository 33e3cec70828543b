// Command benchreport runs the benchmarks behind docs/performance.md, and prints
// each figure beside its target and its baseline. "make bench" runs it.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// courseSeconds is how long the course's Raft and KV suites take on a correct solution.
const courseSeconds = 776

// metrics is one benchmark's figures, by unit.
type metrics map[string]float64

type benchmark struct {
	folder, name string
	flags        []string
	rows         func(metrics) []row
}

type row struct {
	what, measured, target, baseline string
	met                              bool
}

func atLeast(what string, got, target float64, unit, baseline string) row {
	return row{what, figure(got) + unit, "at least " + figure(target) + unit, baseline, got >= target}
}

func under(what string, got, target float64, unit, baseline string) row {
	return row{what, figure(got) + unit, "under " + figure(target) + unit, baseline, got < target}
}

func figure(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

var (
	once   = []string{"-benchtime=1x"}
	oneCPU = []string{"-cpu=1", "-benchtime=3s"}
)

// Ten times the work is in proportion if it takes under 12 times as long.
var benchmarks = []benchmark{
	{"./internal/grading/grade", "DefaultGrade", []string{"-benchtime=3x"}, func(m metrics) []row {
		seconds := m["ns/op"] / 1e9
		return []row{
			under("a default grade, after an edit", seconds, 20, " s", "the course's suites: 776 s"),
			atLeast("  faster than those", courseSeconds/seconds, 40, "×", ""),
		}
	}},
	{"./internal/lesson/reference", "Idle", oneCPU, func(m metrics) []row {
		return []row{atLeast("virtual s per CPU s, idle", m["virtual-s/s"], 1000, "", "in real time: 1")}
	}},
	{"./internal/lesson/reference", "Storm", oneCPU, func(m metrics) []row {
		return []row{atLeast("  under faults and load", m["virtual-s/s"], 300, "", "in real time: 1")}
	}},
	{"./labrpc", "RoundTrip", oneCPU, func(m metrics) []row {
		baseline := fmt.Sprintf("new gob streams: %s µs, against %s", figure(m["baseline-ns/op"]/1e3), figure(m["ns/op"]/1e3))
		return []row{atLeast("a labrpc round trip, faster", m["times-faster"], 4, "×", baseline)}
	}},
	{"./cmd/raftlab", "Lesson", nil, func(m metrics) []row {
		return []row{under("a lesson, start to verdict", m["s/lesson"], 0.2, " s", "")}
	}},
	{"./internal/dev/gallery", "WorkerMemory", once, func(m metrics) []row {
		return []row{under("a worker's peak memory", m["peak-MB"], 400, " MB", "")}
	}},
	{"./internal/grading/grade", "Class", once, func(m metrics) []row {
		return []row{
			under("a class of 100, time", m["time-100/10"], 12, "×", "a class of 10"),
			under("  memory", m["memory-100/10"], 1.5, "×", "a class of 10"),
		}
	}},
	{"./internal/lesson/reference", "LongStorm", []string{"-cpu=1", "-benchtime=12x"}, func(m metrics) []row {
		return []row{under("a run 10 times as long, time", m["long/usual"], 12, "×", "the usual run")}
	}},
}

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "what\tmeasured\ttarget\t\tbaseline")
	for _, b := range benchmarks {
		fmt.Fprintln(os.Stderr, "running Benchmark"+b.name)
		m, err := b.run()
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		for _, r := range b.rows(m) {
			verdict := "MISSED"
			if r.met {
				verdict = "met"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.what, r.measured, r.target, verdict, r.baseline)
		}
	}
	table.Flush()
}

func (b benchmark) run() (metrics, error) {
	name := "Benchmark" + b.name
	args := append([]string{"test", b.folder, "-run=^$", "-timeout=0", "-bench=^" + name + "$"}, b.flags...)
	output, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	// A result is the name, the iterations, and then pairs of a figure and its unit.
	for line := range strings.Lines(string(output)) {
		if fields := strings.Fields(line); len(fields) >= 4 && len(fields)%2 == 0 && strings.HasPrefix(line, name) {
			m := metrics{}
			for pair := range slices.Chunk(fields[2:], 2) {
				if m[pair[1]], err = strconv.ParseFloat(pair[0], 64); err != nil {
					return nil, fmt.Errorf("%s: %w", name, err)
				}
			}
			return m, nil
		}
	}
	return nil, fmt.Errorf("%s gave no result; some benchmarks need Linux:\n%s", name, output)
}
