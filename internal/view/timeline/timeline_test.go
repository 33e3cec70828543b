package timeline_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

func lesson(t *testing.T, name string) *record.Record {
	t.Helper()
	found, err := traces.Find(name)
	require.NoError(t, err)
	played, err := traces.Play(name, found.Script)
	require.NoError(t, err)
	return played
}

func TestStepsCoverEveryMomentOnce(t *testing.T) {
	tl := timeline.New(lesson(t, "figure-8"))
	next := 0
	for i, step := range tl.Steps {
		assert.Equal(t, next, step.First)
		assert.Equal(t, i, tl.StepAt(step.First))
		assert.Equal(t, i, tl.StepAt(step.Last))
		next = step.Last + 1
	}
	assert.Len(t, tl.Moments, next)
}

func TestAnApplyAndItsEffectAreOneMoment(t *testing.T) {
	tl := timeline.New(lesson(t, "balance-110-115"))
	at := slices.IndexFunc(tl.Moments, func(m timeline.Moment) bool { return m.Kind == record.Apply && m.Index == 11 })
	facts := tl.Lanes[tl.Moments[at].Lane].Facts
	assert.Equal(t, []string{"B=100 (balance)", "D[s1]=(0, -, -)", "a=10"}, facts.At(at-1))
	assert.Equal(t, []string{"B=110 (balance)", "D[s1]=(1, add balance 10, 110)", "a=11"}, facts.At(at))
}

func TestHistoryGivesAnOrderOrTheOperationsThatHaveNone(t *testing.T) {
	good := lesson(t, "append-lost-response")
	tl := timeline.New(good)
	operations := tl.Judge(good).Operations
	require.Len(t, operations, 2)
	for i, o := range operations {
		assert.Equal(t, i+1, o.Order)
		assert.Equal(t, record.Call, tl.Moments[o.Call].Kind)
		assert.Equal(t, record.Return, tl.Moments[o.Return].Kind)
	}

	bad := lesson(t, "append-twice")
	operations = timeline.New(bad).Judge(bad).Operations
	assert.True(t, operations[0].InCounterexample)
	assert.True(t, operations[1].Culprit)
	assert.Equal(t, "get name → AA", operations[1].Text)
}

// wire writes the record of a student's run, in which n1 has won an election.
type wire struct {
	record.Record
	lastID int
}

func newWire() *wire {
	w := &wire{}
	for _, node := range []string{"n1", "n2", "n3"} {
		w.add(record.Event{Kind: record.Boot, Node: node})
	}
	w.exchange("Peer.Stimme", "Amt:1", "Ja:true")
	w.add(record.Event{Kind: record.Role, Node: "n1", Term: 1, Leader: true})
	w.exchange("Peer.Hallo", "Amt:1 Neu:[] Stand:0", "Gut:true Bis:0")
	return w
}

func (w *wire) add(e record.Event) int {
	e.Seq = len(w.Events) + 1
	w.Events = append(w.Events, e)
	return e.Seq
}

// exchange has n1 call n2, and returns the request's place among the messages.
func (w *wire) exchange(method, request, reply string) int {
	w.lastID += 2
	ask := record.Message{ID: w.lastID - 1, Method: method, Fields: request}
	answer := record.Message{ID: w.lastID, Method: method, Fields: reply, ReplyTo: ask.ID}
	for _, e := range []record.Event{{Node: "n1", Peer: "n2", Message: ask}, {Node: "n2", Peer: "n1", Message: answer}} {
		for _, e.Kind = range []record.Kind{record.Sent, record.Delivered} {
			w.add(e)
		}
	}
	return ask.ID - 1
}

func TestHeartbeatsAreKnownWithoutTheirNames(t *testing.T) {
	w := newWire()
	routine := map[int]bool{
		w.exchange("Peer.Hallo", "Amt:1 Neu:[] Stand:3", "Gut:true Bis:3"):         true,
		w.exchange("Peer.Hallo", "Amt:1 Neu:[{Wert:7}] Stand:3", "Gut:true Bis:4"): false, // it carries an entry
		w.exchange("Peer.Hallo", "Amt:1 Neu:[{Wert:7}] Stand:3", "Gut:true Bis:4"): true,  // the same again
		w.exchange("Peer.Hallo", "Amt:1 Neu:[] Stand:4", "Gut:false Bis:0"):        false, // it is refused
		w.exchange("Peer.Stimme", "Amt:1", "Ja:true"):                              false, // a winner's straggling request for a vote
		w.exchange("Peer.Bild", "Amt:1 Daten:(90 bytes)", "Amt:1"):                 false,
	}
	tl := timeline.New(&w.Record)
	for request, want := range routine {
		for _, m := range tl.Messages[request : request+2] {
			assert.Equal(t, want, tl.Moments[m.Sent].Level == timeline.Routine, "%s %s", m.Label, m.Fields)
		}
	}
}

func TestTheHeartbeatBehindAClueIsNotFolded(t *testing.T) {
	w := newWire()
	innocent := w.exchange("Peer.Hallo", "Amt:1 Neu:[] Stand:0", "Gut:true Bis:0")
	guilty := w.exchange("Peer.Hallo", "Amt:1 Neu:[] Stand:1", "Gut:true Bis:0")
	apply := w.add(record.Event{Kind: record.Apply, Node: "n2", Index: 1, Text: "7"})
	w.add(record.Event{Kind: record.Checked, Check: &record.Check{
		Status: record.Fail, Rule: record.StateMachineSafety, Nodes: []string{"n2"}, Evidence: []record.Clue{{Seq: apply}, {Seq: 9999}},
	}})

	tl := timeline.New(&w.Record)
	require.Len(t, tl.Failure.Clues, 1, "a clue that points nowhere is left out")
	assert.Equal(t, "n2 applies 1: 7", tl.Moments[tl.Failure.Clues[0].Moment].Text)
	assert.Equal(t, timeline.Evidence, tl.Moments[tl.Messages[guilty].Sent].Level)
	assert.Equal(t, timeline.Routine, tl.Moments[tl.Messages[innocent].Sent].Level)
	assert.Equal(t, []record.Entry{{Index: 1, Command: "7"}}, tl.Lanes[1].Log.At(tl.Failure.Moment).Entries)
}

func TestAPartitionIsolatesWhoeverLacksAMajority(t *testing.T) {
	w := newWire()
	w.add(record.Event{Kind: record.Partition, Text: "n3 is alone", Cuts: []record.Link{{From: "n3", To: "n1"}, {From: "n2", To: "n3"}}})
	w.add(record.Event{Kind: record.Partition, Text: "the network heals"})
	tl := timeline.New(&w.Record)
	assert.Equal(t, timeline.Network{Text: "cut n2 → n3, n3 → n1", Cuts: [][2]int{{2, 0}, {1, 2}}, Isolated: []int{2}}, tl.Network.At(len(tl.Moments)-2))
	assert.Zero(t, tl.Network.At(len(tl.Moments)-1))
}

func TestAMessageThatTakesLongIsLate(t *testing.T) {
	w := newWire()
	request := w.exchange("Peer.Hallo", "", "")
	w.Events[len(w.Events)-1].At = time.Second
	tl := timeline.New(&w.Record)
	assert.False(t, tl.Messages[request].Late)
	assert.True(t, tl.Messages[request+1].Late)
}

func TestAnyStretchOfARecordMakesATimeline(t *testing.T) {
	whole := lesson(t, "append-twice").Events
	for i := 0; i < len(whole); i += 5 {
		for _, events := range [][]record.Event{whole[:i], whole[i:]} {
			part := &record.Record{Events: events, Cut: true}
			tl := timeline.New(part)
			last := len(tl.Moments) - 1
			require.Equal(t, "the record is cut off here", tl.Moments[last].Text)
			require.Equal(t, last, tl.Steps[len(tl.Steps)-1].Last)
			require.Len(t, tl.Judge(part).Operations, len(part.History()))
		}
	}
}
