package suite

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/raftlab/raftlab/internal/lab/wire"
	"github.com/raftlab/raftlab/lab/record"
)

const (
	maxLogLine  = 2000
	maxLogLines = 100_000
	// lineSpan is how long a goroutine has to finish a line. Some never print a newline.
	lineSpan = 20 * time.Millisecond
)

// prints joins what each goroutine prints into whole lines.
type prints struct {
	// lines, if set, gets each as [Stamp] gives it.
	lines io.Writer

	unfinished  []*printedLine // oldest first
	logLines    int
	printed     int
	lastPrinted string
}

type printedLine struct {
	record.Event
	goroutine string
	text      strings.Builder
	// place is its index among the events, where it began, or -1 if it is not kept.
	place int
}

// Stamp gives a line that the student printed, after its time and its server.
func Stamp(e record.Event) string {
	return fmt.Sprintf("%8s %-3s %s\n", record.Clock(e.At), cmp.Or(e.Node, "-"), e.Text)
}

func (r *frameReader) readPrint(node, goroutine, text string) {
	if r.printed += len(text); r.printed > wire.MaxPrinted {
		return
	}
	text = r.unplace(text)
	for len(r.unfinished) > 0 && r.now-r.unfinished[0].At > lineSpan {
		r.finishLine(r.unfinished[0])
	}
	for piece := range strings.Lines(text) {
		piece, ends := strings.CutSuffix(piece, "\n")
		i := slices.IndexFunc(r.unfinished, func(line *printedLine) bool { return line.goroutine == goroutine })
		if i < 0 && strings.TrimRight(piece, "\r") == "" {
			continue
		} else if i < 0 {
			i = r.beginLine(node, goroutine)
		}
		if r.unfinished[i].text.WriteString(piece); ends {
			r.finishLine(r.unfinished[i])
		}
	}
}

// maxUnfinished bounds the search among them.
const maxUnfinished = 64

func (r *frameReader) beginLine(node, goroutine string) int {
	if len(r.unfinished) == maxUnfinished {
		r.finishLine(r.unfinished[0])
	}
	line := &printedLine{Event: record.Event{At: r.now, Kind: record.Log, Node: node}, goroutine: goroutine, place: -1}
	if r.logLines++; r.keep && r.logLines <= maxLogLines {
		line.place, r.events = len(r.events), append(r.events, line.Event)
	}
	r.unfinished = append(r.unfinished, line)
	return len(r.unfinished) - 1
}

func (r *frameReader) finishLine(line *printedLine) {
	r.unfinished = slices.DeleteFunc(r.unfinished, func(other *printedLine) bool { return other == line })
	line.Text = strings.TrimRight(line.text.String(), "\r")
	if r.lines != nil {
		_, _ = io.WriteString(r.lines, Printable(Stamp(line.Event))) // the run goes on even if nobody reads this
	}
	r.lastPrinted = strings.Clone(line.Text[:min(len(line.Text), maxLogLine)])
	if line.place >= 0 {
		r.events[line.place].Text = r.lastPrinted
	}
}

// finishLines is for when the worker has ended.
func (r *frameReader) finishLines() {
	for len(r.unfinished) > 0 {
		r.finishLine(r.unfinished[0])
	}
}

// Printable writes control characters as escapes, so that a student's text cannot drive a terminal.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}
