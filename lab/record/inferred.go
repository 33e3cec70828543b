package record

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Held gives the state under the student's own names: "currentTerm=2". It leaves
// out the log, and what was not found. Names is from the server's first event.
func (i *Inferred) Held(names map[string]string) []string {
	return named(names, []Pair{
		{"role", i.Raft.Role}, {"term", fmt.Sprint(i.Raft.Term)}, {"vote", cmp.Or(i.Raft.VotedFor, "none")},
		{"commit", fmt.Sprint(i.Raft.Commit)}, {"applied", fmt.Sprint(i.Applied)}, {"next", perPeer(i.Next)}, {"match", perPeer(i.Match)},
	})
}

// OnDisk gives what the server held when it last saved, and names what has changed since.
func (i *Inferred) OnDisk(names map[string]string) (text string, differs bool) {
	if i.Saved == nil {
		return "", false
	}
	saved, held := persistent(i.Saved), persistent(&i.Raft)
	var stale []string
	for part := range saved {
		if name := names[saved[part].Key]; name != "" && saved[part] != held[part] {
			stale = append(stale, name)
		}
	}
	text = "at last save: " + strings.Join(named(names, saved), " ")
	if stale != nil {
		text += " (differs now: " + strings.Join(stale, ", ") + ")"
	}
	return text, stale != nil
}

func persistent(r *Raft) []Pair {
	end := fmt.Sprintf("[snapshot to %d]", r.SnapshotIndex)
	if n := len(r.Log); n > 0 {
		end = fmt.Sprintf("[…%d@%d]", r.Log[n-1].Index, r.Log[n-1].Term)
	} else if r.SnapshotIndex == 0 {
		end = "[]"
	}
	return []Pair{{"term", fmt.Sprint(r.Term)}, {"vote", cmp.Or(r.VotedFor, "none")}, {"log", end}}
}

func named(names map[string]string, parts []Pair) (words []string) {
	for _, part := range parts {
		if name := names[part.Key]; name != "" && part.Value != "" {
			words = append(words, name+"="+part.Value)
		}
	}
	return words
}

// perPeer gives "[7 - 5]". A negative number is a peer with none.
func perPeer(numbers []int) string {
	if len(numbers) == 0 {
		return ""
	}
	words := make([]string, len(numbers))
	for i, number := range numbers {
		if words[i] = "-"; number >= 0 {
			words[i] = strconv.Itoa(number)
		}
	}
	return fmt.Sprint(words)
}
