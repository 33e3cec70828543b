package gotest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
)

// ending is all that a process has left behind.
type ending struct {
	status         int
	cpu, simulated time.Duration
	stderr         limitedBuffer
	// said is the lines of package testing, and complaints those among them that fail a test.
	said, complaints []string
	// fatal is what a Fatalf of the tester's own has printed.
	fatal string
	// last is the latest lines of all, with their times. Every line goes to prints, if that is set.
	last    []string
	prints  io.Writer
	pending string
	// tapped is what the network did and what was printed, if the run is being recorded.
	recording bool
	tapped    []tapped
}

const keptLines = 15

// read takes the frames that overlay/testing.go.txt writes. Any other line went past os.Stdout.
func (e *ending) read(stdout io.Reader) {
	for lines := bufio.NewReader(stdout); ; {
		line, err := lines.ReadString('\n')
		if parts := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(parts) == 3 && len(parts[0]) > 1 && parts[0][0] == 1 {
			now, _ := strconv.ParseInt(parts[1], 10, 64)
			text, _ := strconv.Unquote(parts[2])
			e.simulated = time.Duration(now)
			e.hear(parts[0][1:2], parts[0][2:], text)
		} else if line != "\n" {
			e.hear("p", "", line)
		}
		if err != nil {
			e.hear("p", "", "\n")
			return
		}
	}
}

func (e *ending) hear(writer, family, text string) {
	switch writer {
	case "n":
		t := tapped{family: family, at: e.simulated}
		if json.Unmarshal([]byte(text), &t) == nil {
			e.tapped = append(e.tapped, t)
		}
		return
	case "f":
		e.complaints = append(e.complaints, strings.TrimSpace(text))
	case "w":
		e.fatal += text
	case "t":
		e.said = append(e.said, strings.TrimSpace(text))
	}
	lines := strings.Split(e.pending+text, "\n")
	e.pending = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		if line == "" {
			continue
		}
		if e.recording {
			e.tapped = append(e.tapped, tapped{Did: "print", family: family, at: e.simulated, text: line})
		}
		line = fmt.Sprintf("%9s  %s", record.Clock(e.simulated), line)
		e.last = append(e.last[max(0, len(e.last)-keptLines+1):], line)
		if e.prints != nil {
			fmt.Fprintln(e.prints, fileio.PrintableText(line))
		}
	}
}

// limitedBuffer keeps the start of what is written to it.
type limitedBuffer struct{ kept bytes.Buffer }

func (b *limitedBuffer) Write(text []byte) (int, error) {
	const limit = 32 << 20
	b.kept.Write(text[:min(len(text), limit-b.kept.Len())])
	return len(text), nil
}
