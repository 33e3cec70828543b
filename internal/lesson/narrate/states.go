package narrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/lab/record"
)

// How much of a state fits on a line.
const (
	maxSlots = 8
	maxRows  = 6
)

// The aspects of a server that are told, each when it has changed.
const (
	role = iota
	log
	members
	shards
	service
	aspects
)

// states keeps each server's state as it is, and as it was last told.
type states struct{ now, told map[string][aspects]string }

func newStates() states {
	return states{now: map[string][aspects]string{}, told: map[string][aspects]string{}}
}

func (s *states) add(e record.Event) {
	state, isServer := s.now[e.Node]
	switch {
	case e.Kind == record.RaftState:
		state[role], state[log] = showRole(e.Raft), showLog(e.Raft)
		if state[members] = e.Raft.Members; e.Raft.Members == "" && s.told[e.Node][members] != "" {
			state[members] = "the first configuration"
		}
	case e.Kind == record.ServiceState:
		state[shards], state[service] = e.Service.Standing(), showService(e.Service)
		if told := s.told[e.Node][service]; e.Service.Shards != nil && state[service] == "" && told != "" { // it has given its last shard away
			state[service] = "B={}  D={}"
		}
	case e.Kind == record.Crash && isServer:
		state = [aspects]string{role: "down"}
		delete(s.told, e.Node) // all of it is news after a restart
	default:
		return
	}
	s.now[e.Node] = state
}

// take returns a line for each change, with the servers that share it.
func (s *states) take() []string {
	type row struct{ names, text string }
	var rows []row
	column := 0
	for aspect := range aspects {
		first := len(rows)
		for _, name := range slices.Sorted(maps.Keys(s.now)) {
			text := s.now[name][aspect]
			if text == "" || text == s.told[name][aspect] {
				continue
			}
			i := slices.IndexFunc(rows[first:], func(r row) bool { return r.text == text })
			if i < 0 {
				i, rows = len(rows)-first, append(rows, row{text: text})
			}
			rows[first+i].names += name + " "
			column = max(column, len(rows[first+i].names))
		}
	}
	maps.Copy(s.told, s.now)

	var lines []string
	for _, r := range rows {
		for text := range strings.SplitSeq(r.text, "\n") {
			lines = append(lines, fmt.Sprintf("%-*s %s", column, r.names, text))
			r.names = ""
		}
	}
	return lines
}

func showRole(r *record.Raft) string {
	text := fmt.Sprintf("%s in term %d", r.Role, r.Term)
	if r.Role == "follower" && r.VotedFor != "" {
		text += ", voted for " + r.VotedFor
	}
	return text
}

func showLog(r *record.Raft) string {
	var slots []string
	if r.SnapshotIndex > 0 {
		slots = append(slots, fmt.Sprintf("[snapshot to %d]", r.SnapshotIndex))
	}
	end := r.Log[max(0, len(r.Log)-maxSlots):]
	if len(end) > 0 && end[0].Index > r.SnapshotIndex+1 {
		slots = append(slots, "…")
	}
	for _, entry := range end {
		slots = append(slots, fmt.Sprintf("%d@%d", entry.Index, entry.Term))
	}
	if len(slots) == 0 {
		return "log empty"
	}
	return fmt.Sprintf("log %s, commit %d", strings.Join(slots, " "), r.Commit)
}

// showService says nothing of a service that holds nothing, as in a lesson on Raft alone.
func showService(s *record.Service) string {
	if len(s.Data) == 0 && len(s.Sessions) == 0 {
		return ""
	}
	word := func(text string) string { return kvapi.Result{Value: text}.String() }
	data := showRows(s.Data, func(p record.Pair) string { return word(p.Key) + "=" + word(p.Value) })
	sessions := showRows(s.Sessions, func(p record.Pair) string { return "D[" + p.Key + "]=" + p.Value })
	if len(sessions) == 0 {
		sessions = []string{"D={}"}
	}
	b, a := "B={"+strings.Join(data, " ")+"}", fmt.Sprint("a=", s.Applied)
	if len(sessions) == 1 {
		return b + "  " + sessions[0] + "  " + a
	}
	return b + "  " + a + "\n" + strings.Join(sessions, "\n")
}

func showRows(pairs []record.Pair, show func(record.Pair) string) []string {
	var rows []string
	for i, pair := range pairs {
		if i == maxRows {
			return append(rows, "…")
		}
		rows = append(rows, show(pair))
	}
	return rows
}
