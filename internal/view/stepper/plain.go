package stepper

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

const plainWidth = 80

// Print writes every step as plain text, for a pipe or a file.
func Print(w io.Writer, r *record.Record) error {
	p := newPlace(timeline.New(r))
	if p.Scripted() {
		p.filter.Level = timeline.Outline
	}
	out := bufio.NewWriter(w) // which keeps the first error for Flush
	for step := range p.Steps {
		p.goToStep(step)
		fmt.Fprintf(out, "══ %s · %s\n", p.Name, p.position())
		for _, line := range stack(painter{place: &p, width: plainWidth}.panels(), 0) {
			fmt.Fprintln(out, strings.TrimRight(ansi.Strip(line), " "))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
