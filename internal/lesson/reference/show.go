package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
)

// State is shown at every change, so what is shown of it is bounded.
const (
	maxEntries = 32
	maxRows    = 32
	maxRunes   = 200
)

// labelOp is no operation of the service's, so it changes nothing but a.
const labelOp kvapi.Op = "label"

// Label returns a log entry that has a name and no effect, for lessons that
// are about the log and not about what it holds.
func Label(name string) kvapi.Request {
	return kvapi.Request{Command: kvapi.Command{Op: labelOp, Value: name}}
}

// ShowCommand describes the command of a log entry. A no-op gives "".
func ShowCommand(command any) string {
	if members, isChange := command.(raftapi.Members); isChange {
		return lab.ShowMembers(members)
	}
	if text := showShardEntry(command); text != "" {
		return text
	}
	switch request, isRequest := command.(kvapi.Request); {
	case command == nil, isRequest && request == kvapi.Request{}:
		return ""
	case isRequest && request.Command.Op == labelOp:
		return request.Command.Value
	default:
		return fmt.Sprint(command)
	}
}

func showBriefly(command any) string { return shorten(ShowCommand(command)) }

// showRaft gives a server's Raft state, with the end of its log.
func showRaft(status raft.Status, nameOf func(peer int) string, show func(command any) string) record.Raft {
	shown := record.Raft{Role: status.Role, Term: int(status.Term), Commit: status.Commit, SnapshotIndex: int(status.Snapshot.Index)}
	if status.VotedFor != raft.Nobody {
		shown.VotedFor = nameOf(int(status.VotedFor))
	}
	if status.MembersIndex > int(status.Snapshot.Index) || len(status.Snapshot.Members.Voters) > 0 {
		shown.Members = lab.ShowMembers(status.Members)
	}
	shown.Log = slices.Grow(shown.Log, min(len(status.Entries), maxEntries))
	for i := max(0, len(status.Entries)-maxEntries); i < len(status.Entries); i++ {
		entry := status.Entries[i]
		shown.Log = append(shown.Log, record.Entry{
			Index: shown.SnapshotIndex + i + 1, Term: int(entry.Term), Command: show(entry.Command),
		})
	}
	return shown
}

// ShowService gives (B, D, a), with the first rows of each table.
func ShowService(state *machine.State) record.Service {
	shown := record.Service{Applied: state.Applied}
	for _, key := range firstKeys(state.Data) {
		shown.Data = append(shown.Data, record.Pair{Key: key, Value: shorten(state.Data[key])})
	}
	for _, id := range append(firstKeys(state.Sessions), firstKeys(state.Tombstones)...) {
		shown.Sessions = append(shown.Sessions, record.Pair{Key: id.String(), Value: shorten(ShowSession(state, id))})
	}
	return shown
}

// ShowSession gives D[id]: "(1, add balance 10, 110)", "tombstone" or "none".
func ShowSession(state *machine.State, id kvapi.SessionID) string {
	switch s, live := state.Sessions[id]; {
	case !live && state.Tombstones[id]:
		return "tombstone"
	case !live:
		return "none"
	case s.Window > 0:
		parts := []string{fmt.Sprintf("window %d, watermark %d", s.Window, s.Watermark)}
		for _, q := range firstKeys(s.Results) {
			parts = append(parts, showSaved(q, s.Results[q]))
		}
		return strings.Join(parts, ", ")
	case s.Highest == 0:
		return "(0, -, -)"
	case s.Last == machine.Saved{}:
		return fmt.Sprintf("highest %d", s.Highest)
	default:
		return showSaved(s.Highest, s.Last)
	}
}

func showSaved(q int64, saved machine.Saved) string {
	result := saved.Result.String()
	if op := saved.Command.Op; op == kvapi.Put || op == kvapi.Append {
		result = string(kvapi.OK)
	}
	return fmt.Sprintf("(%d, %v, %s)", q, saved.Command, result)
}

func firstKeys[K cmp.Ordered, V any](table map[K]V) []K {
	keys := slices.Sorted(maps.Keys(table))
	return keys[:min(len(keys), maxRows)]
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// Fingerprint returns bytes that are equal for equal states, and only for those.
func Fingerprint(state *machine.State) string {
	replica := machine.New(nil)
	*replica.State() = *state
	_, data := replica.Snapshot()
	return string(data)
}
