package diagnose

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/probe"
)

// unknown stands for a number that could not be told. A rule that needs it is not applied.
const unknown = math.MinInt

// fields is a server's structs as the probe sees them, by path.
type fields struct {
	values map[string]string
	logs   map[string][]probe.Entry // never changed in place, so states may share them
	// mayBeCut is false while an empty log can only be a new one.
	mayBeCut bool
}

func newFields() *fields {
	return &fields{values: map[string]string{}, logs: map[string][]probe.Entry{}}
}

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

func (f *fields) number(path string) int { return numberIn(f.values[path]) }

func numberIn(text string) int {
	if text == "" {
		return unknown
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return unknown
}

// eachPeer stands in a path for a peer's number.
const eachPeer = "[*]"

func ofPeer(path string, peer int) string {
	return strings.Replace(path, eachPeer, "["+strconv.Itoa(peer)+"]", 1)
}

// withoutKeys gives "Raft.peers.next" for "Raft.peers[2].next", and also for the length of that.
func withoutKeys(path string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		depth += boolToInt(r == '[')
		isInKey := depth > 0
		if depth -= boolToInt(r == ']'); isInKey {
			return -1
		}
		return r
	}, strings.TrimSuffix(strings.TrimPrefix(path, "len("), ")"))
}

func lastName(path string) string {
	plain := withoutKeys(path)
	return plain[strings.LastIndex(plain, ".")+1:]
}

// symbol names the last field of a path as a site's Uses do.
func (r *replay) symbol(path string) string {
	return cmp.Or(r.symbols[withoutKeys(path)], lastName(path))
}

// rootOf gives the name of the struct that a path begins at.
func rootOf(path string) string {
	root, _, _ := strings.Cut(strings.TrimPrefix(path, "len("), ".")
	return root
}

// inRoot gives "data[k1]" for "KVServer.data[k1]".
func inRoot(path string) string { return strings.Replace(path, rootOf(path)+".", "", 1) }
