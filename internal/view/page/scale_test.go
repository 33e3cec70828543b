package page_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/lab/record"
)

// studentsFailure is a run of at least so many events, with names that the lab
// has never seen. Its two clues are at its two ends.
func studentsFailure(events int) *record.Record {
	r := &record.Record{Header: record.Header{Name: "replication/random", Seed: 7}}
	dice := rand.New(rand.NewPCG(1, 2)) // noise, so that the page does not compress unfairly
	var now time.Duration
	add := func(e record.Event) record.Clue {
		now += time.Duration(dice.Int64N(int64(time.Millisecond)))
		e.Seq, e.At = len(r.Events)+1, now
		r.Events = append(r.Events, e)
		return record.Clue{Seq: e.Seq, At: now, Text: e.Node + " applies " + e.Text}
	}
	send := func(from, to string, replyTo int, fields string) int {
		m := record.Message{ID: len(r.Events), Method: "Peer.Push", ReplyTo: replyTo, Fields: fields}
		add(record.Event{Kind: record.Sent, Node: from, Peer: to, Message: m})
		add(record.Event{Kind: record.Delivered, Node: from, Peer: to, Message: m})
		return m.ID
	}

	for _, node := range []string{"n1", "n2", "n3"} {
		add(record.Event{Kind: record.Role, Node: node, Term: 1, Leader: node == "n1"})
	}
	first := add(record.Event{Kind: record.Apply, Node: "n1", Index: 1, Text: "right"})
	for round := 2; len(r.Events) < events; round++ {
		command := strconv.FormatUint(dice.Uint64(), 10)
		add(record.Event{Kind: record.Apply, Node: "n1", Index: round, Text: command})
		send("n3", "n1", send("n1", "n3", 0, "Epoch:1 Batch:[{Op:"+command+"}]"), "Epoch:1 Good:true")
		send("n2", "n1", send("n1", "n2", 0, fmt.Sprint("Epoch:1 Batch:[] Done:", round)), "Epoch:1 Good:true")
		add(record.Event{Kind: record.Log, Node: "n1", Text: fmt.Sprintf("round %d took %x", round, dice.Uint64())})
	}
	second := add(record.Event{Kind: record.Apply, Node: "n2", Index: 1, Text: "wrong"})
	add(record.Event{Kind: record.Checked, Check: &record.Check{
		Status: record.Fail, Rule: record.StateMachineSafety, Detail: "n1 and n2 differ",
		Nodes: []string{"n1", "n2"}, Evidence: []record.Clue{first, second},
	}})
	add(record.Event{Kind: record.End})
	return r
}

// scrub drags the scrubber to a share of the run, and lays the page out.
const scrub = `((share) => {
	scrubber.value = Math.round(share * scrubber.max);
	scrubber.dispatchEvent(new Event("input"));
	return document.body.offsetHeight;
})`

func TestALongRunGivesASmallPageThatDrawsOnlyWhatIsOnScreen(t *testing.T) {
	file := saved(t, studentsFailure(100_000))
	assert.Less(t, sizeOf(t, file), int64(10_000_000))

	p := open(t, file, "show=all", laptop)
	for _, share := range []string{"0.1", "0.5", "0.9"} {
		p.eval(scrub + "(" + share + ")")
		assert.Regexp(t, `event `+share[2:]+`00\d\d/`, p.text("#place"))
		elements, err := strconv.Atoi(p.eval(`document.querySelectorAll("*").length`))
		require.NoError(t, err)
		assert.Less(t, elements, 2000)
	}
}

// BenchmarkScrub compares a run of 100,000 events with one of 1,000, for the
// time to open its page and for the median of 100 moves of the scrubber.
func BenchmarkScrub(b *testing.B) {
	measure := func(file string) (opening, move float64) {
		p := open(b, file, "show=all", laptop)
		opening, err := strconv.ParseFloat(p.eval("performance.now()"), 64)
		require.NoError(b, err)
		moves := make([]float64, 100)
		for i := range moves {
			began := time.Now()
			p.eval(fmt.Sprintf("%s(%d / 100)", scrub, i*37%100))
			moves[i] = time.Since(began).Seconds() * 1000
		}
		slices.Sort(moves)
		return opening, moves[len(moves)/2]
	}
	short, long := saved(b, studentsFailure(1000)), saved(b, studentsFailure(100_000))
	for b.Loop() {
		shortOpening, shortMove := measure(short)
		longOpening, longMove := measure(long)
		b.ReportMetric(longOpening, "ms/open")
		b.ReportMetric(longOpening/shortOpening, "open-long/short")
		b.ReportMetric(longMove, "ms/move")
		b.ReportMetric(longMove/shortMove, "move-long/short")
	}
	b.ReportMetric(float64(sizeOf(b, long))/1e6, "MB/page")
}
