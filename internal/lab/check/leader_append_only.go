package check

import "github.com/raftlab/raftlab/lab/record"

func init() {
	define(record.LeaderAppendOnly, func() checker { return leaderAppendOnly{} }, record.RaftState)
}

// leaderAppendOnly checks that a leader never overwrites or deletes entries of its log.
// It holds what each server declared last.
type leaderAppendOnly map[string]declaredLog

func (logs leaderAppendOnly) observe(g *Group, e *record.Event) {
	before, now := logs[e.Node], declaredLog{e.Raft}
	logs[e.Node] = now
	if before.Raft == nil || !before.leads() || !now.leads() || before.Term != now.Term {
		return
	}
	g.evaluate(record.LeaderAppendOnly)
	for _, entry := range before.Log {
		if entry.Index >= now.firstShown() && now.at(entry.Index) != entry {
			g.report(record.LeaderAppendOnly.Broken([]string{e.Node}, "%s loses %s from its log while it leads term %d", e.Node, entryText(entry), now.Term).AtIndex(entry.Index),
				g.landmarks.Latest(MaxLandmarks, 0, e.Node)...)
			return
		}
	}
}
