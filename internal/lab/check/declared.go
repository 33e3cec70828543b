package check

import (
	"fmt"

	"github.com/raftlab/raftlab/lab/record"
)

// declaredLog is what a server has said of its own log, of which it may show
// only the end. A log that the lab has inferred is never judged.
type declaredLog struct{ *record.Raft }

func (l declaredLog) leads() bool { return l.Role == "leader" }

func (l declaredLog) firstShown() int { return l.last() + 1 - len(l.Log) }

func (l declaredLog) last() int {
	if len(l.Log) == 0 {
		return l.SnapshotIndex
	}
	return l.Log[len(l.Log)-1].Index
}

// at returns the zero Entry for an index that is not shown.
func (l declaredLog) at(index int) record.Entry {
	if index < l.firstShown() || index > l.last() {
		return record.Entry{}
	}
	return l.Log[index-l.firstShown()]
}

func entryText(entry record.Entry) string {
	return fmt.Sprintf("%d@%d (%s)", entry.Index, entry.Term, commandText(entry.Command))
}
