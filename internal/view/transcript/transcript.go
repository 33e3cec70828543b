// Package transcript tells a run event by event, as plain text. It suits a
// student's run, which has no script to tell it by.
package transcript

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// Options say what to tell.
type Options struct {
	// Show is one of [Levels], or "" for all but heartbeats.
	Show string
	// Nodes keeps to these servers and clients, if there are any.
	Nodes []string
	// From and To bound the virtual time. A To of 0 is the end.
	From, To time.Duration
	// Fields also tells each change to the other fields of the student's structs.
	Fields bool
}

// Levels are the values of [Options.Show]. The first four are by [timeline.Level].
var Levels = []string{"all", "folded", "outline", "evidence", "prints"}

type teller struct {
	*timeline.Timeline
	Options
	out     *bufio.Writer // which keeps the first error for Flush
	filters []timeline.Filter
	told    map[int]int // the moment at which each lane's state was last told
}

// Write tells the events that the options choose, and then the verdict.
func Write(w io.Writer, run *timeline.Timeline, options Options) error {
	filters, err := options.filters(run)
	if err != nil {
		return err
	}
	t := teller{run, options, bufio.NewWriter(w), filters, map[int]int{}}
	t.line("%s (seed %d)\n", t.Name, t.Seed)
	events := 0
	for i, m := range t.Moments {
		if m.At < t.From || t.To > 0 && m.At > t.To {
			continue
		}
		shown := slices.ContainsFunc(filters, func(f timeline.Filter) bool { return t.Shows(f, i) })
		if shown {
			t.event(i)
			events++
		}
		if !filters[0].Prints && (shown || filters[0].Level <= timeline.Detail) {
			t.states(i)
		}
	}
	if events == 0 {
		t.line("No event is of that kind, node and time. The run ends at %s.", record.Clock(t.Moments[len(t.Moments)-1].At))
	}
	t.verdict()
	return t.out.Flush()
}

func (o Options) filters(run *timeline.Timeline) (filters []timeline.Filter, err error) {
	level := slices.Index(Levels, strings.ToLower(cmp.Or(o.Show, "folded")))
	switch {
	case level < 0:
		return nil, fmt.Errorf("cannot show %q; there are %s", o.Show, strings.Join(Levels, ", "))
	case o.To > 0 && o.To < o.From:
		return nil, fmt.Errorf("the span ends at %v, before it begins at %v", o.To, o.From)
	}
	filter := timeline.Filter{Level: timeline.Level(level), Lane: timeline.None, Prints: Levels[level] == "prints"}
	if len(o.Nodes) == 0 {
		return []timeline.Filter{filter}, nil
	}
	var names []string
	for _, lane := range run.Lanes {
		names = append(names, lane.Name)
	}
	for _, node := range o.Nodes {
		if filter.Lane = slices.Index(names, node); filter.Lane < 0 {
			filter.Lane = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(node)) })
		}
		if filter.Lane < 0 {
			return nil, fmt.Errorf("the run has no server or client %q; it has %s", node, strings.Join(names, " "))
		}
		filters = append(filters, filter)
	}
	return filters, nil
}

func (t teller) line(format string, args ...any) { fmt.Fprintf(t.out, format+"\n", args...) }

func (t teller) event(moment int) {
	m := t.Moments[moment]
	if m.Kind == record.Sent && m.Message != timeline.None && t.Messages[m.Message].Fields != "" {
		m.Text += ": " + t.Messages[m.Message].Fields
	}
	t.line("%8s  %s", record.Clock(m.At), m.Text)
}

// states tells what has changed in each chosen server since it was last told.
func (t teller) states(moment int) {
	for i := range t.Lanes {
		lane := &t.Lanes[i]
		if !lane.Server || !slices.ContainsFunc(t.filters, func(f timeline.Filter) bool { return f.Lane == timeline.None || f.Lane == i }) {
			continue
		}
		since, told := t.told[i]
		if !told {
			since = timeline.None
		}
		t.told[i] = moment
		var news []string
		if t.Inferred || !t.Opaque { // or else the facts only repeat the events
			news = added(lane.Facts.At(since), lane.Facts.At(moment))
		}
		if log := t.log(lane.Log.At(moment)); log != t.log(lane.Log.At(since)) && lane.Standing.At(moment).Role != timeline.Down {
			news = append(news, log)
		}
		if t.Fields {
			news = append(news, added(lane.FieldsAt(since), lane.FieldsAt(moment))...)
		}
		if len(news) > 0 {
			t.line("%8s  │ %s  %s", record.Clock(t.Moments[moment].At), lane.Name, strings.Join(news, "  "))
		}
	}
}

func added(before, now []string) []string {
	return slices.DeleteFunc(slices.Clone(now), func(fact string) bool { return slices.Contains(before, fact) })
}

const maxSlots = 8

func (t teller) log(log timeline.Log) string {
	if t.Opaque {
		return ""
	}
	var slots []string
	if log.Snapshot > 0 {
		slots = append(slots, fmt.Sprintf("[snapshot to %d]", log.Snapshot))
	}
	for i, entry := range log.Entries[max(0, len(log.Entries)-maxSlots):] {
		if i == 0 && entry.Index > log.Snapshot+1 {
			slots = append(slots, "…")
		}
		slots = append(slots, fmt.Sprintf("%d@%d", entry.Index, entry.Term))
	}
	text := "log " + cmp.Or(strings.Join(slots, " "), "empty")
	if !t.Inferred { // which has it among the facts
		text += fmt.Sprint(", commit ", log.Commit)
	}
	return text
}

func (t teller) verdict() {
	f := t.Failure
	if f == nil {
		if t.Verdict != "" {
			t.line("\n%s\n  replay: %s", t.Verdict, t.Replay)
		}
		return
	}
	t.line("\n%s %s", f.Verdict, f.Summary)
	var lines []string
	if f.Finding != nil {
		lines = slices.Clone(f.Finding.Lines)
	}
	if f.More != "" {
		lines = append(lines, strings.Split(f.More, "\n")...)
	}
	for _, clue := range f.Clues {
		lines = append(lines, fmt.Sprintf("%8s  %s", record.Clock(t.Moments[clue.Moment].At), clue.Text))
	}
	t.line("  %s", strings.Join(append(lines, "replay: "+t.Replay), "\n  "))
}
