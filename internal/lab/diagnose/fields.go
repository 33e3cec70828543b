package diagnose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// fields is a server's structs as the probe sees them, by path.
type fields struct {
	values map[string]string
	logs   map[string][]probe.Entry // never changed in place, so states may share them
}

func newFields() *fields { return &fields{map[string]string{}, map[string][]probe.Entry{}} }

func (f *fields) apply(changes []probe.Change) {
	for _, c := range changes {
		switch old := f.logs[c.Path]; {
		case c.IsLog && c.Keep >= len(old):
			f.logs[c.Path] = append(old, c.Entries...)
		case c.IsLog:
			f.logs[c.Path] = append(slices.Clip(old[:c.Keep]), c.Entries...)
		case c.Gone:
			delete(f.values, c.Path)
		default:
			f.values[c.Path] = c.Text
		}
	}
}

func (f *fields) number(path string) int {
	if n, err := strconv.Atoi(f.values[path]); err == nil {
		return n
	}
	return unknown
}

// eachPeer stands in a path for a peer's number.
const eachPeer = "[*]"

func ofPeer(path string, peer int) string {
	return strings.Replace(path, eachPeer, "["+strconv.Itoa(peer)+"]", 1)
}

// lastName gives "votedFor" for "Raft.state.votedFor", and "nextIndex" for "Raft.nextIndex[2]".
func lastName(path string) string {
	name, _, _ := strings.Cut(path[strings.LastIndex(path, ".")+1:], "[")
	return name
}
