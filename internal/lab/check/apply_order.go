package check

import "github.com/raftlab/raftlab/lab/record"

func init() {
	define(record.ApplyOrder, func() checker { return applyOrder{} }, record.Apply, record.Installed)
}

// applyOrder checks that a server applies in log order, once each, and skips only no-ops.
type applyOrder struct{}

func (a applyOrder) observe(g *Group, e *record.Event) {
	g.evaluate(record.ApplyOrder)
	switch s := g.servers[e.Node]; {
	case e.Kind == record.Installed && e.Index < s.applied:
		g.report(record.ApplyOrder.Broken([]string{e.Node},
			"%s had applied index %d, and a snapshot takes its service back to %d", e.Node, s.applied, e.Index).AtIndex(e.Index), s.lastApply.clue(), e.Clue())
	case e.Kind == record.Installed, isDummy(e):
	case !s.follows(e.Index):
		breach := record.ApplyOrder.Broken([]string{e.Node}, "%s applies index %d after index %d", e.Node, e.Index, s.applied).AtIndex(e.Index)
		if g.options.Reapply && e.Index >= 1 && e.Index <= s.applied {
			breach.Status = record.Warn
		}
		g.report(breach, s.lastApply.clue(), e.Clue())
	default:
		a.judgeGaps(g, s, e)
	}
}

// judgeGaps finds a skipped index once anyone applies a command there. It names the server that skipped it first.
func (applyOrder) judgeGaps(g *Group, s *server, e *record.Event) {
	for index, seen := range s.views(e) {
		first, known := g.slots[index]
		if !known || first.command() == seen.command() || !first.skipped && !seen.skipped {
			continue
		}
		skipper, other, evidence := first, seen, []record.Clue{first.clue(), seen.clue()}
		if seen.skipped {
			skipper, other, evidence = seen, first, append(evidence, s.lastApply.clue())
		}
		g.report(record.ApplyOrder.Broken(distinct(skipper.node, other.node), "%s skips index %d, where %s applies %s", skipper.node, index, other.node, other.text).AtIndex(index),
			append(evidence, g.landmarks.Latest(3, other.Seq, skipper.node)...)...)
		return
	}
}
