package labrpc_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
)

type Note struct {
	Number int
	Words  []string
	Extra  any
}

type Wrapper struct{ Inner any }

// Echo answers with what it was sent, and keeps the numbers in order of arrival.
type Echo struct {
	mu   sync.Mutex
	seen []int
}

func (e *Echo) Say(args, reply *Note) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seen = append(e.seen, args.Number)
	*reply = *args
}

func (e *Echo) ByValue(args Note, reply *Note) { e.Say(&args, reply) }

func (*Echo) Scribble(args, _ *Note) { args.Words[0] = "changed" }

func (*Echo) Nap(args, _ *Note) { time.Sleep(time.Duration(args.Number) * time.Second) }

func (e *Echo) Seen() []int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.seen)
}

type fixture struct {
	*labrpc.Network
	echo map[string]*Echo
}

func newFixture(seed uint64) fixture {
	f := fixture{labrpc.New(labrpc.Config{Seed: seed}), map[string]*Echo{}}
	for _, name := range []string{"a", "b", "c"} {
		f.echo[name] = new(Echo)
		server := labrpc.MakeServer()
		server.AddService(labrpc.MakeService(f.echo[name]))
		f.AddServer(name, server)
	}
	return f
}

func inBubble(t *testing.T, test func(*testing.T, fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		test(t, f)
		f.Cleanup()
		time.Sleep(time.Hour) // lets the naps end
	})
}

func (f fixture) say(from, to string, number int) bool {
	return f.Dial(from, to).Call("Echo.Say", &Note{Number: number}, new(Note))
}

// sayAll makes calls 0 to n-1 a millisecond apart, without waiting, and tells which were answered.
func (f fixture) sayAll(n int) []bool {
	answered := make([]bool, n)
	var calls errgroup.Group
	for i := range n {
		calls.Go(func() error { answered[i] = f.say("a", "b", i); return nil })
		time.Sleep(time.Millisecond)
	}
	_ = calls.Wait()
	time.Sleep(time.Minute)
	return answered
}

func TestCallerAndHandlerShareNoMemory(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		args := Note{Words: []string{"mine"}}
		require.True(t, f.Dial("a", "b").Call("Echo.Scribble", &args, new(Note)))
		assert.Equal(t, []string{"mine"}, args.Words)
	})
}

func TestArgumentsMayBeValuesOrPointers(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		for _, method := range []string{"Echo.Say", "Echo.ByValue"} {
			for _, args := range []any{Note{Number: 7}, &Note{Number: 7}, struct{ Number int }{7}} {
				var reply Note
				require.True(t, f.Dial("a", "b").Call(method, args, &reply))
				assert.Equal(t, 7, reply.Number)
			}
		}
	})
}

func TestZeroFieldsDoNotOverwriteAReusedReply(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		reply := Note{Number: 5}
		require.True(t, f.Dial("a", "b").Call("Echo.Say", &Note{Words: []string{"new"}}, &reply))
		assert.Equal(t, Note{Number: 5, Words: []string{"new"}}, reply)
	})
}

func TestATypeFirstSeenInALostPacketStillDecodes(t *testing.T) {
	labgob.Register(Wrapper{})
	labgob.Register(Note{})
	inBubble(t, func(t *testing.T, f fixture) {
		args, end := Note{Extra: Wrapper{Note{Number: 3}}}, f.Dial("a", "b")
		f.DropNextRequest(labrpc.Link{})
		var reply Note
		require.False(t, end.Call("Echo.Say", &args, &reply))
		assert.Zero(t, reply)
		require.True(t, end.Call("Echo.Say", &args, &reply))
		assert.Equal(t, args, reply)
	})
}

func TestMistakesPanicInTheCaller(t *testing.T) {
	type unregistered struct{ N int }
	inBubble(t, func(t *testing.T, f fixture) {
		end := f.Dial("a", "b")
		assert.PanicsWithError(t, "labrpc: Echo.Seen: the server has no such handler; it has: Echo.ByValue, Echo.Nap, Echo.Say, Echo.Scribble",
			func() { end.Call("Echo.Seen", &Note{}, new(Note)) })
		assert.Panics(t, func() { end.Call("Echo.Say", &Note{Extra: unregistered{1}}, new(Note)) })
		assert.True(t, f.say("a", "b", 1), "the type's stream is usable afterwards")
	})
}

func TestALostReplyDiffersFromALostRequestOnlyAtTheServer(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.DropNextRequest(labrpc.Link{From: "a", To: "b"})
		f.DropNextReply(labrpc.Link{From: "b", To: "a"})
		assert.True(t, f.say("c", "b", 0), "another link is not touched")
		assert.Equal(t, []bool{false, false, true}, []bool{f.say("a", "b", 1), f.say("a", "b", 2), f.say("a", "b", 3)})
		assert.Equal(t, []int{0, 2, 3}, f.echo["b"].Seen())
		assert.Equal(t, 4, f.GetTotalCount())
		assert.Equal(t, 3, f.GetCount("b"))
	})
}

func TestPartitions(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		f.Partition([]string{"a"}, []string{"c"})
		assert.Equal(t, []bool{false, true, true}, []bool{f.say("a", "c", 1), f.say("a", "b", 1), f.say("b", "c", 2)}, "not transitive")

		f.Heal()
		f.Cut(labrpc.Link{From: "c", To: "a"})
		assert.False(t, f.say("a", "c", 3))
		assert.Equal(t, []int{2, 3}, f.echo["c"].Seen(), "one way: the request got through")
	})
}

func TestHeldPacketsArriveWhenAndAsOftenAsTold(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		stop := f.Hold(labrpc.Link{To: "b"})
		for i := range 3 {
			go f.say("a", "b", i)
			time.Sleep(time.Second)
		}
		stop()
		held := f.Held(labrpc.Link{})
		require.Len(t, held, 3)
		assert.Empty(t, f.echo["b"].Seen())

		twin := f.Duplicate(held[0])
		f.Drop(held[1])
		f.Release(held[2], held[0], twin)
		time.Sleep(time.Second)
		assert.Equal(t, []int{2, 0, 0}, f.echo["b"].Seen())
	})
}

func TestHazards(t *testing.T) {
	const n = 1000
	arrivals := func(t *testing.T, hazards labrpc.Hazards) (seen []int) {
		inBubble(t, func(_ *testing.T, f fixture) {
			f.SetFaults(labrpc.Link{From: "a"}, labrpc.Faults{Requests: hazards})
			f.sayAll(n)
			seen = f.echo["b"].Seen()
		})
		return seen
	}
	assert.True(t, slices.IsSorted(arrivals(t, labrpc.Hazards{})))
	assert.InDelta(t, 0.7*n, len(arrivals(t, labrpc.Hazards{Drop: 0.3})), 0.05*n)
	assert.InDelta(t, 1.3*n, len(arrivals(t, labrpc.Hazards{Duplicate: 0.3})), 0.05*n)
	late := arrivals(t, labrpc.Hazards{Late: 0.3, LateBy: time.Second})
	assert.Len(t, late, n)
	assert.False(t, slices.IsSorted(late))
}

func TestTheSeedDecidesEverything(t *testing.T) {
	run := func(seed uint64) (story string, failed int) {
		synctest.Test(t, func(*testing.T) {
			f := newFixture(seed)
			f.Reliable(false)
			f.LongReordering(true)
			answered := f.sayAll(1000)
			story = fmt.Sprint(answered, f.echo["b"].Seen())
			failed = len(slices.DeleteFunc(answered, func(ok bool) bool { return ok }))
		})
		return story, failed
	}
	first, failed := run(1)
	again, _ := run(1)
	other, _ := run(2)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first, other)
	assert.InDelta(t, 190, failed, 40, "the course's lossy network fails 19% of calls")
}

func TestACallInsideAHandlerFailsWhenItsServerOrLinkGoes(t *testing.T) {
	for name, fault := range map[string]func(fixture){
		"server": func(f fixture) { f.DeleteServer("b") },
		"link":   func(f fixture) { f.Partition([]string{"a"}, []string{"b"}) },
	} {
		inBubble(t, func(t *testing.T, f fixture) {
			time.AfterFunc(time.Second, func() { fault(f) })
			began := time.Now()
			assert.False(t, f.Dial("a", "b").Call("Echo.Nap", &Note{Number: 60}, new(Note)), name)
			assert.Less(t, time.Since(began), 2*time.Second, name)
		})
	}
}

func TestTheCoursesEnds(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		end := f.MakeEnd(99)
		call := func() bool { return end.Call("Echo.Say", &Note{Words: []string{string(make([]byte, 500))}}, new(Note)) }
		f.Connect(99, "b")
		began := time.Now()
		assert.False(t, call(), "an end starts disabled")
		assert.Positive(t, time.Since(began), "even a failed call takes time")

		f.Enable(99, true)
		assert.True(t, call())
		assert.InDelta(t, 3*500, f.GetTotalBytes(), 100, "two requests and one reply")

		f.Cleanup()
		assert.False(t, call())
	})
}

func TestAHungUpEndBlocksUntilCleanup(t *testing.T) {
	inBubble(t, func(t *testing.T, f fixture) {
		end := f.Dial("a", "b")
		f.HangUp(end)
		time.AfterFunc(time.Hour, f.Cleanup)
		began := time.Now()
		assert.False(t, end.Call("Echo.Say", &Note{}, new(Note)))
		assert.Equal(t, time.Hour, time.Since(began))
		assert.Empty(t, f.echo["b"].Seen())
	})
}
