package rename_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/rename"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab"
)

const adapter = `package main
import "m/raft"
func main() { raft.Make() }`

const before = `package raft
import "sort"
type Raft struct{ *journal; Term int }
type journal struct{ Term int; entries []int }
type Args struct{ Term, X int }
type Reply struct{ Term, X int }
type sized interface{ size() int }
func Make() sized { return &Raft{journal: new(journal)} }
func (j *journal) size() int { sort.Ints(j.entries); return len(j.entries) }
func (j *journal) Len() int { return j.Term }
func (rf *Raft) Vote(args *Args, reply *Reply) { *reply = Reply(*args) }
func (rf *Raft) Method(v any) string { switch v := v.(type) { case string: return v }; return "Raft.Vote" }`

const after = `package raft
import "sort"
type Raft struct{ *a000000; A000 int }
type a000000 struct{ B000 int; a0000 []int }
type C000 struct{ D000, A int }
type A0000 struct{ D000, A int }
type b0000 interface{ c0000() int }
func Make() b0000 { return &Raft{a000000: new(a000000)} }
func (d0000 *a000000) c0000() int { sort.Ints(d0000.a0000); return len(d0000.a0000) }
func (e0000 *a000000) Len() int { return e0000.B000 }
func (f0000 *Raft) Vote(g0000 *C000, h0000 *A0000) { *h0000 = A0000(*g0000) }
func (i0000 *Raft) B0000(j0000 any) string { switch k0000 := j0000.(type) { case string: return k0000 }; return "Raft.Vote" }`

func TestOnlyTheNamesThatOtherCodeKnowsAreKept(t *testing.T) {
	files := starter.Files{"lab/main.go": []byte(adapter), "raft/raft.go": []byte(before)}
	renamed, originals, err := rename.Solution(files, lab.Code{Root: "m", Framework: []string{"lab/"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"raft/f001.go": "raft/raft.go"}, originals)
	assert.Equal(t, after, string(renamed["raft/f001.go"]))
	assert.Equal(t, adapter, string(renamed["lab/main.go"]))
	assert.Len(t, renamed, 2)
}
