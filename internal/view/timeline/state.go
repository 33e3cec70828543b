package timeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab/record"
)

// Track is a value that changes over a run.
type Track[T any] []change[T]

type change[T any] struct {
	From  int `json:"from"` // a moment
	Value T   `json:"value"`
}

// At returns the value at a moment, which is zero before the first change.
func (t Track[T]) At(moment int) (value T) {
	after, _ := slices.BinarySearchFunc(t, moment+1, func(c change[T], from int) int { return cmp.Compare(c.From, from) })
	if after == 0 {
		return value
	}
	return t[after-1].Value
}

func (t *Track[T]) set(moment int, value T) {
	if n := len(*t); n > 0 && (*t)[n-1].From == moment {
		*t = (*t)[:n-1]
	}
	*t = append(*t, change[T]{moment, value})
}

// Lane is a server or a client.
type Lane struct {
	Name   string `json:"name"`
	Server bool   `json:"server"`
	// Group names a server's Raft group: "n" for n2, and "g1" for g1-2.
	Group string `json:"group,omitempty"`
	// First is the moment from which it exists. A script may declare a client late.
	First int `json:"first"`

	Standing Track[Standing] `json:"standing,omitempty"`
	Log      Track[Log]      `json:"log,omitempty"`
	Outlook  Track[Outlook]  `json:"outlook,omitempty"`
	// Members is the configuration that a server uses. It is empty if that cannot be seen.
	Members Track[Members] `json:"members,omitempty"`
	// Progress is what the leader of the latest term knows of a server, or nil.
	Progress Track[*Progress] `json:"progress,omitempty"`
	// News is the last thing that a client did or saw, in a few words.
	News Track[string] `json:"news,omitempty"`
	// Saved is what a student's server held at its last save. It is also one of the facts.
	Saved Track[Saved] `json:"saved,omitempty"`
	// Facts is B, D and a for a server, or its inferred state, and what it has seen
	// for a client. A fact that was not there at an earlier moment has changed since.
	Facts Track[[]string] `json:"facts,omitempty"`
	// Fields is the rest of a student's structs, by path. A field with no value is not there.
	Fields map[string]Track[string] `json:"fields,omitempty"`
}

// Saved describes a server's disk.
type Saved struct {
	Text string `json:"text"`
	// Stale is set if the server has changed its persistent state since it saved.
	Stale bool `json:"stale"`
}

// Standing is a node's place in the cluster.
type Standing struct {
	// Role is Raft's word, or Down. It is empty for a client that is up, and
	// for a server of which only GetState's "not the leader" is known.
	Role     string `json:"role"`
	Term     int    `json:"term"`
	VotedFor string `json:"votedFor,omitempty"`
	Frozen   bool   `json:"frozen,omitempty"`
}

// The roles that views set apart.
const (
	Leader = "leader"
	Down   = "down"
)

// Log is the end of a server's log.
type Log struct {
	Entries  []record.Entry `json:"entries,omitempty"`
	Commit   int            `json:"commit"`
	Snapshot int            `json:"snapshot"`
	// Members is the configuration that it uses, unless that is the first one.
	Members string `json:"members,omitempty"`
}

// Equal reports whether two logs look the same.
func (l Log) Equal(other Log) bool {
	return l.Commit == other.Commit && l.Snapshot == other.Snapshot && slices.Equal(l.Entries, other.Entries)
}

// Network is the partition in force, if any.
type Network struct {
	Text string `json:"text"` // empty while every link is up
	// Sides is the shorter text of a partition: "n1 n2 | n3".
	Sides string `json:"sides,omitempty"`
	// Cuts is every link that is down, as the lanes that it leads from and to.
	Cuts [][2]int `json:"cuts,omitempty"`
	// Isolated is the lanes that cannot talk with a majority of the servers: for a server, of its group.
	Isolated []int `json:"isolated,omitempty"`
}

func serviceFacts(s *record.Service) []string {
	word := func(text string) string { return kvapi.Result{Value: text}.String() }
	facts := shardFacts(s)
	for _, pair := range s.Data {
		fact := fmt.Sprintf("B[%s]=%s", word(pair.Key), word(pair.Value))
		if len(s.Data) == 1 {
			fact = fmt.Sprintf("B=%s (%s)", word(pair.Value), word(pair.Key))
		}
		facts = append(facts, brief(fact))
	}
	for _, pair := range s.Sessions {
		facts = append(facts, brief(fmt.Sprintf("D[%s]=%s", pair.Key, pair.Value)))
	}
	return append(facts, fmt.Sprint("a=", s.Applied))
}

func shownLog(r *record.Raft) Log {
	entries := slices.Clone(r.Log)
	for i := range entries {
		entries[i].Command = brief(entries[i].Command)
	}
	return Log{Entries: entries, Commit: r.Commit, Snapshot: r.SnapshotIndex, Members: brief(r.Members)}
}

// lastFew returns a new list: the end of list, then item, at most n in all.
func lastFew[T any](n int, list []T, item T) []T {
	return append(slices.Clone(list[max(0, len(list)-n+1):]), item)
}
