package labtest

import (
	"bufio"
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/raftlab/raftlab/lab/record"
)

// coverage makes go test -cover true. The student's code runs in workers, where
// Go's own counters are not, so the probes' counts are added to Go's profile.
type coverage struct {
	mu     sync.Mutex
	counts []uint64 // by statement
}

func (c *coverage) add(counts []uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts = append(c.counts, make([]uint64, max(0, len(counts)-len(c.counts)))...)
	for i, count := range counts {
		c.counts[i] += uint64(count)
	}
}

// during runs the tests, and returns their status.
func (c *coverage) during(runTests func() int) (status int, err error) {
	if testing.CoverMode() == "" {
		return runTests(), nil
	}
	profile := flag.Lookup("test.coverprofile").Value
	if profile.String() == "" {
		file, err := os.CreateTemp("", "raftlab-cover-")
		if err != nil {
			return 0, err
		}
		defer os.Remove(file.Name())
		if err := cmp.Or(file.Close(), profile.Set(file.Name())); err != nil {
			return 0, err
		}
	}
	var goesOwn string
	if status, goesOwn, err = withholdingCoverageLine(runTests); err != nil || len(c.counts) == 0 {
		fmt.Print(goesOwn)
		return status, err
	}
	built, err := worker()
	if err != nil {
		return status, err
	}
	percent, err := c.amend(profile.String(), built.Code.Root, built.Statements())
	_, rest, _ := strings.Cut(goesOwn, "%")
	fmt.Printf("coverage: %.1f%%%s", percent, cmp.Or(rest, " of statements\n"))
	return status, err
}

// withholdingCoverageLine passes on all that the tests print but Go's own figure.
func withholdingCoverageLine(runTests func() int) (status int, withheld string, err error) {
	out := os.Stdout
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, "", err
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		lines := bufio.NewReader(reader)
		for {
			line, err := lines.ReadString('\n')
			if strings.HasPrefix(line, "coverage: ") {
				withheld = line
			} else {
				fmt.Fprint(out, line)
			}
			if err != nil {
				return
			}
		}
	})
	os.Stdout = writer
	status = runTests()
	os.Stdout, err = out, writer.Close()
	copying.Wait()
	return status, withheld, err
}

// block is a line of a profile: statements that run one after the other.
type block struct {
	file                                     string
	line, column, endLine, endColumn, length int
	count                                    uint64
}

const blockFormat = "%d.%d,%d.%d %d %d"

// amend adds to each block of a profile the count of its first statement.
func (c *coverage) amend(profile, module string, statements []record.Place) (percent float64, err error) {
	text, err := os.ReadFile(profile)
	if err != nil {
		return 0, err
	}
	byFile := map[string][]int{}
	for site, place := range statements {
		byFile[module+"/"+place.File] = append(byFile[module+"/"+place.File], site)
	}
	var amended bytes.Buffer
	covered, total := 0, 0
	for line := range strings.Lines(string(text)) {
		var b block
		var numbers string
		b.file, numbers, _ = strings.Cut(line, ":")
		if _, err := fmt.Sscanf(numbers, blockFormat, &b.line, &b.column, &b.endLine, &b.endColumn, &b.length, &b.count); err != nil {
			amended.WriteString(line) // the mode
			continue
		}
		if b.count += c.countOf(b, byFile[b.file], statements); testing.CoverMode() == "set" {
			b.count = min(b.count, 1)
		}
		if total += b.length; b.count > 0 {
			covered += b.length
		}
		fmt.Fprintf(&amended, "%s:"+blockFormat+"\n", b.file, b.line, b.column, b.endLine, b.endColumn, b.length, b.count)
	}
	return 100 * float64(covered) / float64(max(total, 1)), os.WriteFile(profile, amended.Bytes(), 0o666)
}

func (c *coverage) countOf(b block, sites []int, statements []record.Place) uint64 {
	first := 0
	for _, site := range sites {
		at := statements[site]
		isInside := cmp.Or(at.Line-b.line, at.Column-b.column) >= 0 && cmp.Or(at.Line-b.endLine, at.Column-b.endColumn) < 0
		if isInside && (first == 0 || cmp.Or(at.Line-statements[first].Line, at.Column-statements[first].Column) < 0) {
			first = site
		}
	}
	if first >= len(c.counts) {
		return 0
	}
	return c.counts[first]
}
