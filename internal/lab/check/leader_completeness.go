package check

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

func init() {
	define(record.LeaderCompleteness, func() checker { return &leaderCompleteness{declared: map[int]commitment{}} },
		record.Apply, record.Role, record.Start, record.RaftState)
}

// leaderCompleteness checks that what is committed is in the log of every later
// leader. From outside, a leader shows a lack by giving a committed index to a
// new command. One that declares its log shows it there.
type leaderCompleteness struct {
	// applied is in rising order of index, and of when it was seen.
	applied []appliedBy
	// declared is the entries that a server has declared committed, by index.
	declared map[int]commitment
}

// appliedBy says that all up to index was committed in term or before.
type appliedBy struct{ index, term, seq int }

type commitment struct {
	record.Entry
	by   string
	term int // that server's, so it was committed in this term or before
}

func (c *leaderCompleteness) observe(g *Group, e *record.Event) {
	switch s := g.servers[e.Node]; {
	case e.Kind == record.Apply && e.Term != 0 && s.follows(e.Index):
		c.date(e.Index, e)
	case e.Kind == record.Role && s.lastApply.kind == record.Apply:
		c.date(s.applied, e)
	case e.Kind == record.Start && e.Since != 0:
		c.judgeStart(g, e)
	case e.Kind == record.RaftState:
		c.judgeLog(g, e)
	}
}

func (c *leaderCompleteness) date(index int, e *record.Event) {
	if len(c.applied) == 0 || index > c.applied[len(c.applied)-1].index {
		c.applied = append(c.applied, appliedBy{index, e.Term, e.Seq})
	}
}

// judgeStart counts only what was known to be committed when Start was called.
func (c *leaderCompleteness) judgeStart(g *Group, e *record.Event) {
	for _, known := range slices.Backward(c.applied) {
		if known.seq > e.Since {
			continue
		}
		if g.evaluate(record.LeaderCompleteness); known.index < e.Index {
			return
		}
		if lost, seen := g.slots[e.Index]; seen && known.term <= e.Term {
			g.report(record.LeaderCompleteness.Broken(distinct(e.Node, lost.node),
				"%s was committed at index %d, and %s, which leads term %d, gives that index to %s\n"+
					"either its log lacks that entry, or its Start returns a wrong index",
				commandText(lost.command()), e.Index, e.Node, e.Term, e.Text).AtIndex(e.Index),
				append(g.landmarks.Latest(MaxLandmarks, lost.Seq), lost.clue(), e.Clue())...)
			return
		}
	}
}

func (c *leaderCompleteness) judgeLog(g *Group, e *record.Event) {
	log := declaredLog{e.Raft}
	for _, entry := range log.Log {
		if _, known := c.declared[entry.Index]; !known && entry.Index <= log.Commit {
			c.declared[entry.Index] = commitment{entry, e.Node, log.Term}
		}
	}
	if !log.leads() {
		return
	}
	for index := log.firstShown(); index <= log.last()+1; index++ {
		committed, known := c.declared[index]
		if !known || committed.term >= log.Term {
			continue
		}
		if g.evaluate(record.LeaderCompleteness); log.at(index) != committed.Entry {
			g.report(record.LeaderCompleteness.Broken(distinct(e.Node, committed.by), "%s leads term %d without %s, which %s had committed by term %d",
				e.Node, log.Term, entryText(committed.Entry), committed.by, committed.term).AtIndex(index), g.landmarks.Latest(MaxLandmarks, 0)...)
			return
		}
	}
}
