// Command benchreport runs the benchmarks behind docs/design/performance.md, and prints
// each figure beside its target and its baseline. "make bench" runs it.
//
// It exits with status 1 if a target is missed. A figure that is absent is a miss.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"golang.org/x/perf/benchfmt"
)

type benchmark struct {
	folder, name string
	flags        []string
	rows         func(metrics) []row
}

// metrics is one benchmark's figures, by the unit that it gave them.
type metrics map[string]float64

// in returns NaN for a figure that is absent, since that meets no target, and
// neither does anything worked out from it. No figure here can really be 0.
func (m metrics) in(unit string) float64 { return cmp.Or(m[unit], math.NaN()) }

type row struct {
	what, measured, target, baseline string
	met                              bool
}

func atLeast(what string, got, target float64, unit, baseline string) row {
	return row{what, figure(got, unit), "at least " + figure(target, unit), baseline, got >= target}
}

func under(what string, got, target float64, unit, baseline string) row {
	return row{what, figure(got, unit), "under " + figure(target, unit), baseline, got < target}
}

func figure(x float64, unit string) string {
	switch {
	case math.IsNaN(x):
		return "absent"
	case x >= 100:
		return strconv.FormatFloat(x, 'f', 0, 64) + unit
	default:
		return strconv.FormatFloat(x, 'g', 3, 64) + unit
	}
}

func main() {
	only := flag.String("only", "", "run only the benchmarks whose names match this `pattern`, such as Start")
	flag.Parse()
	chosen, err := choose(benchmarks, *only)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(report(os.Stdout, os.Stderr, chosen, goTest))
}

// choose returns the benchmarks whose names match, in any letter case.
func choose(all []benchmark, pattern string) (chosen []benchmark, err error) {
	expression, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, b := range all {
		if names = append(names, b.name); expression.MatchString(b.name) {
			chosen = append(chosen, b)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("%q matches no benchmark. There are %s", pattern, strings.Join(names, ", "))
	}
	return chosen, nil
}

// report returns the exit status. A benchmark that fails does not stop the rest.
func report(out, progress io.Writer, benchmarks []benchmark, run func(benchmark) ([]byte, error)) (status int) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "what\tmeasured\ttarget\t\tbaseline")
	for _, b := range benchmarks {
		fmt.Fprintln(progress, "running Benchmark"+b.name)
		var m metrics
		output, err := run(b)
		if err == nil {
			m, err = read(output, b.name)
		}
		if err != nil {
			fmt.Fprintf(progress, "Benchmark%s: %v\n%s", b.name, err, output)
		}
		for _, r := range b.rows(m) {
			verdict := "met"
			if !r.met {
				verdict, status = "MISSED", 1
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", r.what, r.measured, r.target, verdict, r.baseline)
		}
	}
	return status
}

func goTest(b benchmark) ([]byte, error) {
	args := append([]string{"test", b.folder, "-run=^$", "-timeout=0", "-bench=^Benchmark" + b.name + "$"}, b.flags...)
	return exec.Command("go", args...).CombinedOutput()
}

// read finds the named benchmark's result in the output of go test.
func read(output []byte, name string) (metrics, error) {
	reader := benchfmt.NewReader(bytes.NewReader(output), "go test")
	for reader.Scan() {
		if result, ok := reader.Result().(*benchfmt.Result); ok && string(result.Name.Base()) == name {
			m := metrics{}
			for _, v := range result.Values {
				m[cmp.Or(v.OrigUnit, v.Unit)] = cmp.Or(v.OrigValue, v.Value)
			}
			return m, nil
		}
	}
	return nil, cmp.Or(reader.Err(), errNoResult)
}

var errNoResult = errors.New("it gave no result; some benchmarks need Linux")
