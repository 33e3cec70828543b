package labrpc

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type Entry struct {
	Term    int
	Command any
}

type AppendArgs struct {
	Term, Leader, PrevIndex, PrevTerm, Commit int
	Entries                                   []Entry
}

type AppendReply struct {
	Term    int
	Success bool
}

type Follower struct{}

func (Follower) Append(args *AppendArgs, reply *AppendReply) { *reply = AppendReply{args.Term, true} }

// BenchmarkRoundTrip sets a whole call through the network against nothing but
// the encoding and decoding of its two messages with a new gob stream for each.
func BenchmarkRoundTrip(b *testing.B) {
	net := MakeNetwork()
	defer net.Cleanup()
	server := MakeServer()
	server.AddService(MakeService(Follower{}))
	net.AddServer("b", server)
	end := net.Dial("a", "b")
	args := &AppendArgs{3, 1, 10, 2, 9, []Entry{{3, 1001}, {3, 1002}}}

	afresh := func(message any) {
		var wire bytes.Buffer
		require.NoError(b, gob.NewEncoder(&wire).Encode(message))
		require.NoError(b, gob.NewDecoder(&wire).DecodeValue(reflect.New(reflect.TypeOf(message))))
	}
	const batch = 200
	var ours, baseline time.Duration
	for b.Loop() {
		began := time.Now()
		for range batch {
			if !end.Call("Follower.Append", args, new(AppendReply)) {
				b.Fatal("the call failed")
			}
		}
		between := time.Now()
		for range batch {
			afresh(args)
			afresh(&AppendReply{3, true})
		}
		ours, baseline = ours+between.Sub(began), baseline+time.Since(between)
	}
	b.ReportMetric(float64(ours)/float64(b.N*batch), "ns/op")
	b.ReportMetric(float64(baseline)/float64(b.N*batch), "baseline-ns/op")
	b.ReportMetric(float64(baseline)/float64(ours), "times-faster")
}
