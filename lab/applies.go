package lab

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// maxGap bounds how many no-ops a server may skip in one go.
const maxGap = 10_000

// commonLog is the one log that all servers' applies must fit.
type commonLog struct {
	slots map[int]*slot
	last  int
	// settled lists committed indexes in rising order, each with a term at or
	// after its commit. Every leader of that term or later holds the entry.
	settled []settledIndex
}

// slot is the first sight of an index.
type slot struct {
	command string // "" for a no-op
	skipped bool   // taken for a no-op because by passed over it
	by      string
	clue    record.Clue
}

type settledIndex struct{ index, term int }

// progress is what the lab knows of one life's applies.
type progress struct {
	applied     int
	appliedClue record.Clue
	undated     bool // it has applied since the last look at its term
}

// LastApplied returns the highest index that any server has applied.
func (c *Cluster) LastApplied() int { return c.log.last }

func commandText(command string) string {
	if command == "" {
		return "no command"
	}
	return command
}

// didApply checks one apply against this server's earlier ones and everyone else's.
func (l *life) didApply(index int, command string) {
	name, c := l.server.Name, l.server.cluster
	clue := c.Emit(record.Event{Kind: record.Apply, Node: name, Index: index, Text: command})
	clue.Text = fmt.Sprintf("%s applies %s at index %d", name, commandText(command), index)

	if index <= l.applied || index > l.applied+maxGap {
		// Some courses' skeletons keep a dummy entry at 0, and hand it over.
		if index == 0 && command == "" {
			return
		}
		l.outOfOrder(index, clue)
	} else {
		for skipped := l.applied + 1; skipped < index; skipped++ {
			c.fill(skipped, &slot{skipped: true, by: name, clue: clue}, l.appliedClue)
		}
		l.applied, l.appliedClue, l.undated = index, clue, true
	}
	c.fill(index, &slot{command: command, by: name, clue: clue}, record.Clue{})
}

func (l *life) outOfOrder(index int, clue record.Clue) {
	name, config := l.server.Name, l.server.cluster.config
	check := ApplyOrder.Broken([]string{name}, "%s applies index %d after index %d", name, index, l.applied)
	tolerated := config.Contract.Reapply
	if config.SnapshotEvery > 0 {
		tolerated = config.Contract.ReapplyWithSnapshots
	}
	if tolerated && index >= 1 && index <= l.applied {
		l.server.cluster.Warn(check)
	} else {
		l.server.cluster.violated(check, l.appliedClue, clue)
	}
}

// fill holds one server's view of an index to the first view of it. A skipped
// index counts as a no-op, so a gap shows once anyone applies a command there.
func (c *Cluster) fill(index int, seen *slot, before record.Clue) {
	first := c.log.slots[index]
	if first == nil {
		c.log.slots[index], c.log.last = seen, max(c.log.last, index)
		return
	}
	if first.command == seen.command {
		return
	}
	nodes := slices.Compact([]string{first.by, seen.by})
	evidence := []record.Clue{first.clue, seen.clue, before}
	if skipper, other := first, seen; first.skipped || seen.skipped {
		if seen.skipped {
			skipper, other = seen, first
		}
		c.violated(ApplyOrder.Broken(nodes, "%s skips index %d, where %s applies %s", skipper.by, index, other.by, other.command),
			append(evidence, c.landmarks.latest(3, other.clue.Seq, skipper.by)...)...)
		return
	}
	since := first.clue.Seq
	for _, p := range c.proposalsAt(index) {
		if p.text == first.command || p.text == seen.command {
			evidence = append(evidence, p.clue)
			since = min(since, p.clue.Seq)
		}
	}
	evidence = append(evidence, c.landmarks.latest(maxLandmarks, since)...)
	c.violated(StateMachineSafety.Broken(nodes, "at index %d %s applied %s, and %s applies %s",
		index, first.by, commandText(first.command), seen.by, commandText(seen.command)), evidence...)
}

// didInstall checks that a snapshot moves the service forwards.
func (l *life) didInstall(index int) {
	name, c := l.server.Name, l.server.cluster
	clue := c.mark(record.Event{Kind: record.Installed, Node: name, Index: index}, fmt.Sprintf("%s installs a snapshot at index %d", name, index))
	if index < l.applied {
		c.violated(Rule{ApplyOrder.Name, SnapshotIntegrity.Section}.Broken([]string{name},
			"%s had applied index %d, and a snapshot takes its service back to %d", name, l.applied, index), l.appliedClue, clue)
	}
	l.applied, l.appliedClue = index, clue
}

// dateApplies learns a term that is not before the commit of what l has applied.
func (l *life) dateApplies(term int) {
	log := &l.server.cluster.log
	if l.undated && (len(log.settled) == 0 || l.applied > log.settled[len(log.settled)-1].index) {
		log.settled = append(log.settled, settledIndex{l.applied, term})
	}
	l.undated = false
}

// checkCompleteness catches a leader that lacks a committed entry: it offers
// that entry's index to a new command. Known is the length of settled when
// Start was called.
func (c *Cluster) checkCompleteness(p *Proposal, known int) {
	for _, settled := range slices.Backward(c.log.settled[:known]) {
		if settled.index < p.Index {
			return
		}
		lost := c.log.slots[p.Index]
		if settled.term <= p.Term && lost != nil {
			c.violated(LeaderCompleteness.Broken(slices.Compact([]string{p.Server.Name, lost.by}),
				"%s leads term %d without %s, which was committed at index %d: it gives that index to %s",
				p.Server.Name, p.Term, commandText(lost.command), p.Index, p.text),
				append(c.landmarks.latest(maxLandmarks, lost.clue.Seq), lost.clue, p.clue)...)
			return
		}
	}
}
