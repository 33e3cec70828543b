package check

import "github.com/raftlab/raftlab/lab/record"

func init() {
	define(record.LogMatching, func() checker { return logMatching{} }, record.RaftState)
}

// logMatching checks that two logs with an entry of the same index and term are the
// same up to that entry. By induction it is enough that the commands are the
// same, and the terms of the entries before.
// It holds the first sight of each entry.
type logMatching map[position]sighting

type position struct{ index, term int }

type sighting struct {
	by       string
	command  string
	previous int // the term of the entry before, or 0 if that was not shown
}

func (seen logMatching) observe(g *Group, e *record.Event) {
	previous := 0
	for _, entry := range e.Raft.Log {
		g.evaluate(record.LogMatching)
		at := position{entry.Index, entry.Term}
		switch first, known := seen[at]; {
		case known && first.command != entry.Command:
			g.report(record.LogMatching.Broken(distinct(first.by, e.Node), "%d@%d is %s in the log of %s, and %s in that of %s",
				at.index, at.term, commandText(first.command), first.by, commandText(entry.Command), e.Node).AtIndex(at.index), g.landmarks.Latest(MaxLandmarks, 0)...)
			return
		case first.previous != 0 && previous != 0 && first.previous != previous:
			g.report(record.LogMatching.Broken(distinct(first.by, e.Node), "%d@%d follows an entry of term %d in the log of %s, and one of term %d in that of %s",
				at.index, at.term, first.previous, first.by, previous, e.Node).AtIndex(at.index), g.landmarks.Latest(MaxLandmarks, 0)...)
			return
		case !known || first.previous == 0 && previous != 0:
			seen[at] = sighting{e.Node, entry.Command, previous}
		}
		previous = entry.Term
	}
}
