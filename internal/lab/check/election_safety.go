package check

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

func init() {
	define(record.ElectionSafety, func() checker { return electionSafety{} }, record.Role, record.Start)
}

// electionSafety checks that a term has at most one leader, by GetState or by Start.
// It holds the first sight of each term's leader.
type electionSafety map[int]claim

type claim struct {
	kept
	answers []answer // that the leader had heard in its term
}

func (leaders electionSafety) observe(g *Group, e *record.Event) {
	if e.Kind == record.Role && !e.Leader {
		return
	}
	g.evaluate(record.ElectionSafety)
	first, claimed := leaders[e.Term]
	if claimed && first.node == e.Node {
		return
	}
	second := claim{kept: keep(e)}
	if s := g.servers[e.Node]; s.role.term == e.Term {
		second.answers = slices.Clone(s.answers)
	}
	if !claimed {
		leaders[e.Term] = second
		return
	}

	nodes := []string{first.node, second.node}
	evidence := slices.Concat(g.landmarks.Latest(1, first.Seq, first.node), []record.Clue{first.clue(), second.clue()},
		answerClues(first.answers), answerClues(second.answers))
	// Two majorities overlap. What befell the server in both is the story.
	for _, a := range first.answers {
		if slices.ContainsFunc(second.answers, func(b answer) bool { return a.node == b.node }) && !slices.Contains(nodes, a.node) {
			nodes = append(nodes, a.node)
			evidence = append(evidence, g.landmarks.Latest(3, a.Seq, a.node)...)
		}
	}
	g.report(record.ElectionSafety.Broken(nodes, "%s and %s both lead term %d", first.node, second.node, e.Term), evidence...)
}
