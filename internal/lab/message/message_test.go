package message

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type entry struct {
	Term    int
	Command any
}

type push struct {
	Term    int
	Logs    []*entry
	Data    []byte
	Seen    map[int]bool
	Done    bool
	private int
}

func TestAValueSurvivesTextAndJSON(t *testing.T) {
	logs := []*entry{{1, `a "b": [c]`}, {2, nil}, nil, {2, 1.5}, {3, 1}, {3, 2}}
	copied := Copy(reflect.ValueOf(&push{Term: -2, Logs: logs, Data: make([]byte, 9), Seen: map[int]bool{1: true}, private: 1}))
	const text = `Term:-2 Logs:[{Term:1 Command:"a \"b\": [c]"} {Term:2} nil {Term:2 Command:1.5} …2 more] Data:(9 bytes) Seen:(1 keys) Done:false`
	require.Equal(t, text, copied.String())
	assert.Equal(t, copied, Parse(text))

	data, err := json.Marshal(copied)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Term":-2,"Logs":[{"Term":1,"Command":"a \"b\": [c]"},{"Term":2},null,{"Term":2,"Command":1.5},{"#more":2}],
		"Data":{"#bytes":9},"Seen":{"#keys":1},"Done":false}`, string(data))
	var read Value
	require.NoError(t, json.Unmarshal(data, &read))
	assert.Equal(t, copied, read)
}

func FuzzAnyTextGivesAValueThatCanBeSaved(f *testing.F) {
	f.Add(`Term:1 Logs:[{A:"x"} …3 more] ]} 007 (99999999999999999999 bytes) B:`)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := json.Marshal(Parse(text))
		require.NoError(t, err)
	})
}

func TestClassify(t *testing.T) {
	peer := func(method string) Envelope { return Envelope{Method: "Raft." + method, BetweenPeers: true} }
	leader := Envelope{Method: "Peer.Push", BetweenPeers: true, SenderLeads: true}
	for _, c := range []struct {
		envelope Envelope
		body     string
		want     Kind
	}{
		{Envelope{Method: "KVServer.Append"}, "Key:\"k\"", Request},
		{Envelope{Method: "KVServer.Append", IsReply: true}, "", Reply},
		{peer("PreVote"), "Term:1", VoteRequest},
		{peer("Ask"), "Term:1 Last:0", VoteRequest},
		{Envelope{Method: "Peer.Ask", BetweenPeers: true, IsReply: true, Answers: VoteRequest}, "Yes:true", VoteReply},
		{peer("AppendEntries"), "Term:1 Entries:[]", Heartbeat}, // from a leader that has just been deposed
		{peer("AppendEntries"), "Term:1 Entries:[{Data:(3 bytes)}]", Entries},
		{leader, "Term:1", Heartbeat},
		{leader, "Term:1 Batch:{Items:[1]}", Entries},
		{leader, "Term:1 Image:{Data:(3 bytes)}", Snapshot},
		{peer("InstallSnapshot"), "Term:1 Data:(0 bytes)", Snapshot},
		{Envelope{Method: "Raft.InstallSnapshot", BetweenPeers: true, IsReply: true, Answers: Snapshot}, "Term:1", Ack},
	} {
		assert.Equal(t, c.want, Classify(c.envelope, Parse(c.body)), "%+v %s", c.envelope, c.body)
	}
}
