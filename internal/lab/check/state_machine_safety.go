package check

import "github.com/raftlab/raftlab/lab/record"

func init() {
	define(record.StateMachineSafety, func() checker { return stateMachineSafety{started: map[int]kept{}, applied: map[int]kept{}} }, record.Apply, record.Start)
}

// stateMachineSafety checks that every server applies the same command at an index,
// and that this is the index which Start gave for it.
// It holds, by number, the commands that were started only once.
type stateMachineSafety struct{ started, applied map[int]kept }

func (c stateMachineSafety) observe(g *Group, e *record.Event) {
	if e.Kind == record.Apply {
		g.evaluate(record.StateMachineSafety)
		c.compareWithFirst(g, e)
	}
	if e.Op != 0 {
		c.holdStartToItsWord(g, e)
	}
}

func (stateMachineSafety) compareWithFirst(g *Group, e *record.Event) {
	first, known := g.slots[e.Index]
	if !known || first.skipped || first.text == e.Text {
		return
	}
	evidence, since := []record.Clue{first.clue(), e.Clue()}, first.Seq
	for _, start := range g.starts {
		if start.index == e.Index && (start.text == first.text || start.text == e.Text) {
			evidence, since = append(evidence, start.clue()), min(since, start.Seq)
		}
	}
	g.report(record.StateMachineSafety.Broken(distinct(first.node, e.Node), "at index %d %s applied %s, and %s applies %s",
		e.Index, first.node, commandText(first.text), e.Node, commandText(e.Text)).AtIndex(e.Index), append(evidence, g.landmarks.Latest(MaxLandmarks, since)...)...)
}

// holdStartToItsWord takes the two events in either order, as a command may be
// applied before its Start has returned.
func (c stateMachineSafety) holdStartToItsWord(g *Group, e *record.Event) {
	switch first, again := c.applied[e.Op]; {
	case e.Kind == record.Start:
		c.started[e.Op] = keep(e)
	case !again:
		c.applied[e.Op] = keep(e)
	case first.index != e.Index:
		g.report(record.StateMachineSafety.Broken([]string{e.Node}, "%s was started once, and is applied at both index %d and index %d",
			e.Text, first.index, e.Index).AtIndex(e.Index), c.started[e.Op].clue(), first.clue(), e.Clue())
		return
	default:
		return
	}
	if start, apply := c.started[e.Op], c.applied[e.Op]; start.Seq != 0 && apply.Seq != 0 && start.index != apply.index {
		g.report(record.StateMachineSafety.Broken([]string{start.node}, "Start on %s gave index %d for %s, but it is applied at index %d",
			start.node, start.index, start.text, apply.index).AtIndex(apply.index), start.clue(), apply.clue())
	}
}
