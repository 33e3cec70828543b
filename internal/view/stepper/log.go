package stepper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// log gives as much of the end of a server's log as fits after a label:
// "… 10@1 11@1 │ 12@2*". The entries after the bar are not yet committed.
func (p painter) log(lane *timeline.Lane, label string) string {
	log, before := lane.Log.At(p.at), lane.Log.At(p.since)
	var slots []string
	committed := 0
	for _, entry := range log.Entries {
		slots = append(slots, marked(p.slot(entry), !slices.Contains(before.Entries, entry)))
		if entry.Index <= log.Commit {
			committed++
		}
	}

	var start, end string
	if log.Snapshot > 0 {
		start = marked(fmt.Sprintf("[snapshot %d]", log.Snapshot), log.Snapshot != before.Snapshot) + " "
	}
	if !p.Opaque {
		slots = slices.Insert(slots, committed, heading.Render("│"))
	}
	if !p.Opaque && !p.Inferred { // which has it among the facts
		end = " " + marked(fmt.Sprint("commit ", log.Commit), log.Commit != before.Commit)
	}

	more := ""
	if len(log.Entries) > 0 && log.Entries[0].Index > log.Snapshot+1 {
		more = "… "
	}
	for ; ; slots, more = slots[1:], "… " {
		if text := start + more + strings.Join(slots, " ") + end; len(slots) <= 1 || ansi.StringWidth(label+text) <= p.width {
			return text
		}
	}
}

func (p painter) slot(entry record.Entry) string {
	if p.Opaque {
		return fmt.Sprintf("%d:%s", entry.Index, clip(entry.Command, 24))
	}
	return fmt.Sprintf("%d@%d", entry.Index, entry.Term)
}
