package stepper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// vote is empty unless the servers show their votes.
func (p painter) vote(lane *timeline.Lane) string {
	if p.Opaque || p.Inferred { // which has it among the facts
		return ""
	}
	now := lane.Standing.At(p.at).VotedFor
	if now == "" {
		return pad("", 9)
	}
	return pad(marked("vote "+now, now != lane.Standing.At(p.since).VotedFor), 8) + " "
}

// outlooks gives a line to what the leader knows of each peer, and one to the election timers.
func (p painter) outlooks() (lines []string) {
	var progress, timers []string
	for _, lane := range p.lanes(true) {
		if now := lane.Progress.At(p.at); now != nil {
			before := lane.Progress.At(p.since)
			progress = append(progress, marked(fmt.Sprintf("%s %d/%d", lane.Name, now.Next, now.Match), before == nil || *now != *before))
		}
		if left := p.TimerAt(lane, p.at); left > 0 {
			timers = append(timers, fmt.Sprint(lane.Name, " ", left.Round(time.Millisecond)))
		}
	}
	if progress != nil {
		lines = flow(faint.Render("next/match: "), progress, p.width)
	}
	if timers != nil {
		lines = append(lines, flow(faint.Render("election in: "), timers, p.width)...)
	}
	return lines
}

func (p painter) members(lane *timeline.Lane) []string {
	if members := lane.Log.At(p.at).Members; members != "" {
		return []string{marked(members, members != lane.Log.At(p.since).Members)}
	}
	return nil
}

// network tells the cuts as they stand, and the faults that wait for a message.
func (p painter) network() (lines []string) {
	if text := p.Network.At(p.at).Text; text != "" {
		lines = p.entry(bad.Render("network: "), text)
	}
	if faults := p.Faults.At(p.at); len(faults) > 0 {
		lines = append(lines, p.entry(bad.Render("in force: "), strings.Join(faults, "; "))...)
	}
	return lines
}

// entries gives the command in each slot, with the servers that hold it unless all do.
func (p painter) entries() panel {
	if p.Opaque {
		return panel{}
	}
	var slots []record.Entry
	holders, servers := map[record.Entry][]string{}, p.lanes(true)
	for _, lane := range servers {
		for _, entry := range lane.Log.At(p.at).Entries {
			if holders[entry] == nil {
				slots = append(slots, entry)
			}
			holders[entry] = append(holders[entry], lane.Name)
		}
	}
	slices.SortStableFunc(slots, func(a, b record.Entry) int { return cmp.Or(a.Index-b.Index, a.Term-b.Term) })
	var items []string
	for _, entry := range slots {
		known := slices.ContainsFunc(servers, func(lane *timeline.Lane) bool { return slices.Contains(lane.Log.At(p.since).Entries, entry) })
		text := marked(p.slot(entry), !known) + " " + cmp.Or(entry.Command, "no-op")
		if len(holders[entry]) < len(servers) {
			text += faint.Render(" on " + strings.Join(holders[entry], " "))
		}
		items = append(items, text)
	}
	if items == nil {
		return panel{}
	}
	// Filled from the end, so that the last line is a full one.
	slices.Reverse(items)
	var lines []string
	for _, item := range items {
		if len(lines) > 0 && ansi.StringWidth(item+"   "+lines[0]) <= p.width {
			lines[0] = item + "   " + lines[0]
		} else {
			lines = slices.Insert(lines, 0, p.entry("", item)...)
		}
	}
	return panel{title: "Commands", lines: lines, least: 1, logged: len(lines), optional: true}
}
