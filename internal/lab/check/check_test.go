package check

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/lab/record"
)

type events = []record.Event

func role(node string, term int, leads bool) record.Event {
	return record.Event{Kind: record.Role, Node: node, Term: term, Leader: leads}
}

func apply(node string, index int, command string) record.Event {
	return record.Event{Kind: record.Apply, Node: node, Index: index, Text: command, Term: 1}
}

func snapshot(kind record.Kind, index int, data string) record.Event {
	return record.Event{Kind: kind, Node: "n1", Index: index, Disk: record.SnapshotOf([]byte(data))}
}

// declares gives a log whose entries have these terms, and the server's name as their command if own is set.
func declares(node, role string, term, commit int, own bool, terms ...int) record.Event {
	raft := &record.Raft{Role: role, Term: term, Commit: commit}
	for i, term := range terms {
		raft.Log = append(raft.Log, record.Entry{Index: i + 1, Term: term, Command: map[bool]string{true: node, false: "x"}[own]})
	}
	return record.Event{Kind: record.RaftState, Node: node, Raft: raft}
}

var (
	request = record.Event{Kind: record.Sent, Node: "n1", Peer: "n2", Message: record.Message{ID: 1, Method: "Raft.Ask"}}
	arrival = record.Event{Kind: record.Delivered, Node: "n1", Peer: "n2", Message: record.Message{ID: 1}}
	reply   = record.Event{Kind: record.Sent, Node: "n2", Peer: "n1", Message: record.Message{ID: 2, ReplyTo: 1}}
)

// breaches has, for each way to break a rule, events of which only the last does.
var breaches = map[string]events{
	"Election Safety (§5.2): n1 and n2 both lead term 1":        {role("n1", 1, true), role("n1", 2, false), role("n2", 1, true)},
	"Terms Never Fall (§5.1): the term of n2 falls from 3 to 2": {role("n2", 3, false), role("n2", 2, false)},
	"Terms Never Fall (§5.1): n2 answered a peer in term 3 or later, and restarts in term 2": {
		role("n2", 3, false), arrival, reply, {Kind: record.Crash, Node: "n2"}, role("n2", 2, false),
	},
	"State Machine Safety (§5.4.3): at index 1 n1 applied a, and n2 applies b": {apply("n1", 1, "a"), apply("n2", 1, "b")},
	"State Machine Safety (§5.4.3): Start on n1 gave index 2 for a, but it is applied at index 1": {
		{Kind: record.Apply, Node: "n2", Index: 1, Text: "a", Op: 1}, {Kind: record.Start, Node: "n1", Index: 2, Text: "a", Op: 1},
	},
	"Apply Order (§5.3): n1 skips index 1, where n2 applies a": {apply("n1", 2, "b"), apply("n2", 1, "a")},
	"Apply Order (§5.3): n1 applies index 1 after index 1":     {apply("n1", 1, "a"), apply("n1", 1, "a")},
	"Leader Completeness (§5.4): a was committed at index 1, and n2, which leads term 2, gives that index to b": {
		apply("n1", 1, "a"), {Kind: record.Start, Node: "n2", Index: 1, Term: 2, Text: "b", Since: 1},
	},
	"Leader Completeness (§5.4): n2 leads term 2 without 2@1 (x), which n1 had committed by term 1": {
		declares("n1", "leader", 1, 2, false, 1, 1), declares("n2", "follower", 2, 0, false, 1), declares("n2", "leader", 2, 0, false, 1),
	},
	"Log Matching (§5.3): 1@1 is n1 in the log of n1, and n2 in that of n2": {
		declares("n1", "follower", 1, 0, true, 1), declares("n2", "follower", 1, 0, true, 1),
	},
	"Log Matching (§5.3): 2@3 follows an entry of term 1 in the log of n1, and one of term 2 in that of n2": {
		declares("n1", "follower", 3, 0, false, 1, 3), declares("n2", "follower", 3, 0, false, 2, 3),
	},
	"Leader Append-Only (§5.3): n1 loses 2@1 (x) from its log while it leads term 2": {
		declares("n1", "leader", 1, 0, false, 1, 1, 1), declares("n1", "leader", 2, 0, false, 1, 1), declares("n1", "leader", 2, 0, false, 1),
	},
	"Snapshot Integrity (§7): n1 hands its service the snapshot taken at index 2, labelled as index 3": {
		snapshot(record.Snapshot, 2, "ab"), snapshot(record.Installed, 2, "ab"), snapshot(record.Installed, 3, "ab"),
	},
	"Snapshot Integrity (§7): n1 starts with 1 bytes as its snapshot, but no service took that snapshot": {
		snapshot(record.Snapshot, 2, "ab"), snapshot(record.Installed, 2, "a"),
	},
	"RPC Storm: the servers made over 60000 calls in 0s; 1001 of the last 1001 were Raft.Ask from n1 to n2": slices.Repeat(events{request}, stormCalls+1),
}

func observe(list events) (g *Group, found []*record.Check) {
	g = NewGroup([]string{"n1", "n2"}, Options{})
	for i, e := range list {
		e.Seq = i + 1
		found = append(found, g.Observe(&e)...)
	}
	return g, found
}

func TestEveryRuleBreaksAndNoEarlierThanItShould(t *testing.T) {
	broken := map[string]bool{}
	for want, list := range breaches {
		_, early := observe(list[:len(list)-1])
		assert.Empty(t, early, want)
		if _, found := observe(list); assert.Len(t, found, 1, want) {
			assert.Equal(t, want, found[0].Summary())
			broken[found[0].Name] = true
		}
	}
	for _, d := range definitions {
		assert.True(t, broken[d.Name], "no test breaks %s", d.Name)
	}
}

func TestOnlyARuleThatHadAnEventToJudgeWasEvaluated(t *testing.T) {
	g, _ := observe(events{role("n1", 1, true), apply("n1", 1, "a"), {Kind: record.Installed, Node: "n1", Index: 4}})
	assert.Equal(t, []string{"Apply Order", "Election Safety", "State Machine Safety"}, g.Evaluated())
}

func TestAnotherGroupsEventsAreNotJudged(t *testing.T) {
	_, found := observe(events{role("n1", 1, true), apply("n1", 1, "a"), role("m1", 1, true), apply("m1", 1, "b")})
	assert.Empty(t, found)
}
