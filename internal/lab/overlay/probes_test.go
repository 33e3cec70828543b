package overlay

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const awkward = "\ufeffpackage raft // a comment\r\n" + `
func (rf *Raft) step(n int) int {
again:
	for rf.busy { rf.log[n].Term++; continue again }
	switch {
	case n > 0:
		fallthrough
	default:
		go func() { rf.votedFor, n = -1, 0 }()
	}
	select {
	case rf.term = <-rf.terms:
	}
	if x := n; x > 1 { return x } else if x < 0 { delete(rf.seen, x) }
	panic(n)
}
`

func TestProbesKeepEveryLineAndKnowEachStatement(t *testing.T) {
	probes := Probes{symbols: newSymbols(fstest.MapFS{"raft/raft.go": {Data: []byte(awkward)}}, []string{"raft/raft.go"})}
	probed := string(ApplyEdits([]byte(awkward), probes.add("raft/raft.go", []byte(awkward))))
	_, err := parser.ParseFile(token.NewFileSet(), "", probed, 0)
	require.NoError(t, err, probed)
	assert.Equal(t, strings.Count(awkward, "\n"), strings.Count(probed, "\n"))
	assert.Contains(t, probed, `rf.log[n].Term++;raftlabProbe.SimWrote(6,"log")`)

	lines := map[int]int{}
	for _, site := range probes.Sites[1:] {
		assert.Equal(t, "(*Raft).step", site.Function)
		lines[site.Line]++
	}
	assert.Equal(t, map[int]int{4: 1, 5: 2, 6: 1, 8: 1, 10: 2, 12: 1, 15: 3, 16: 1}, lines)
}

func TestTwoFieldsWithOneNameAreToldApart(t *testing.T) {
	tree := fstest.MapFS{
		"log/log.go": {Data: []byte("package log\ntype Entry struct{ Term int }\nfunc (Entry) Old() bool { return true }")},
		"raft/raft.go": {Data: []byte(`package raft
			import ("sync"; "course/log")
			type Raft struct{ mu sync.Mutex; Term int; last log.Entry }
			func (rf *Raft) step() { rf.mu.Lock(); rf.Term = rf.last.Term; if rf.last.Old() { say("at %d", rf.Term) } }
			func say(string, int) {}`)},
	}
	probes := Probes{symbols: newSymbols(tree, []string{"log/log.go", "raft/raft.go"})}
	probes.add("raft/raft.go", tree["raft/raft.go"].Data)
	var uses [][]string
	for _, site := range probes.Sites[1:] {
		uses = append(uses, site.Uses)
		assert.Equal(t, strings.HasPrefix(site.Source, "say"), site.Prints)
	}
	assert.Equal(t, [][]string{{".Lock", "Raft.mu"}, {"Raft.Term", "Entry.Term", "Raft.last"}, {"Entry.Old", "Raft.last"}, {"say", "Raft.Term"}, nil}, uses)
	assert.True(t, probes.Sites[5].IsEmpty)
}
