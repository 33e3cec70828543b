package check

import (
	"cmp"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// MaxLandmarks is how many crashes, partitions and the like a failure quotes.
const MaxLandmarks = 6

// Landmarks is the events of a run that a person would retell.
type Landmarks []landmark

type landmark struct {
	record.Clue
	node string // "" if it concerns everyone
}

// Observe keeps e if it is a landmark.
func (l *Landmarks) Observe(e *record.Event) {
	switch e.Kind {
	case record.Boot, record.Crash, record.Restart, record.Freeze, record.Resume, record.Partition, record.Installed:
	case record.Role:
		if !e.Leader {
			return
		}
	case record.Note:
		if e.Node != "" {
			return
		}
	default:
		return
	}
	*l = append(*l, landmark{e.Clue(), e.Node})
}

// Latest returns up to limit landmarks of the nodes, or of anyone, after the
// event numbered since.
func (l Landmarks) Latest(limit, since int, nodes ...string) []record.Clue {
	var clues []record.Clue
	for _, mark := range slices.Backward(l) {
		if len(clues) == limit || mark.Seq <= since {
			break
		}
		if mark.node == "" || len(nodes) == 0 || slices.Contains(nodes, mark.node) {
			clues = append(clues, mark.Clue)
		}
	}
	slices.Reverse(clues)
	return clues
}

// InOrder sorts clues by time, and leaves out repeats and blanks.
func InOrder(clues []record.Clue) []record.Clue {
	clues = slices.DeleteFunc(clues, func(clue record.Clue) bool { return clue.Seq == 0 })
	slices.SortStableFunc(clues, func(a, b record.Clue) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.CompactFunc(clues, func(a, b record.Clue) bool { return a.Seq == b.Seq })
}

// kept is what a later clue needs of an event. Nearly none is ever quoted, so
// it is put into words only then.
type kept struct {
	record.Clue
	kind             record.Kind
	node, peer, text string
	method           string
	term, index      int
	leader           bool
}

func keep(e *record.Event) kept {
	return kept{record.Clue{Seq: e.Seq, At: e.At}, e.Kind, e.Node, e.Peer, e.Text, e.Message.Method, e.Term, e.Index, e.Leader}
}

// clue tells the event. The only messages that are kept are replies.
func (k kept) clue() record.Clue {
	e := record.Event{
		Seq: k.Seq, At: k.At, Kind: k.kind, Node: k.node, Peer: k.peer, Text: k.text, Term: k.term, Index: k.index, Leader: k.leader,
		Message: record.Message{Method: k.method, ReplyTo: -1},
	}
	return e.Clue()
}

func commandText(command string) string { return cmp.Or(command, "no command") }

func distinct(a, b string) []string { return slices.Compact([]string{a, b}) }
