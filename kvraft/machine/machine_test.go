package machine_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

func next(m *machine.Machine, request kvapi.Request) kvapi.Reply {
	return m.Apply(m.State().Applied+1, request)
}

func add(s kvapi.SessionID, q, amount int64) kvapi.Request {
	return kvapi.Request{Session: s, Seq: q, Command: kvapi.Command{Op: kvapi.Add, Key: "b", Amount: amount}}
}

func control(op kvapi.Op, s kvapi.SessionID) kvapi.Request {
	return kvapi.Request{Session: s, Command: kvapi.Command{Op: op}}
}

func register(window int) kvapi.Request {
	return kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: window}
}

func quota(n int64) kvapi.Request {
	return kvapi.Request{Command: kvapi.Command{Op: kvapi.SetQuota, Amount: n}}
}

func value(text string) kvapi.Reply {
	return kvapi.Reply{Code: kvapi.OK, Result: kvapi.Result{Value: text}}
}

func TestEachRowOfTheSerialTable(t *testing.T) {
	// s1 has h = 2, and saved the result 15. Since then s2 has made the balance 115.
	for name, tc := range map[string]struct {
		request kvapi.Request
		reply   kvapi.Reply
		balance string
		highest int64
	}{
		"s is not live":          {add(3, 1, 1), kvapi.Reply{Code: kvapi.SessionExpired}, "115", 2},
		"q = h+1":                {add(1, 3, 1), value("116"), "116", 3},
		"q = h, same command":    {add(1, 2, 5), value("15"), "115", 2},
		"q = h, another command": {add(1, 2, 6), kvapi.Reply{Code: kvapi.IdentityConflict}, "115", 2},
		"q < h":                  {add(1, 1, 10), kvapi.Reply{Code: kvapi.ResultForgotten}, "115", 2},
		"q > h+1":                {add(1, 4, 1), kvapi.Reply{Code: kvapi.SequenceGap}, "115", 2},
		"q < 1":                  {add(1, 0, 1), kvapi.Reply{Code: kvapi.Malformed}, "115", 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := machine.New(machine.Sessions{})
			for _, request := range []kvapi.Request{register(0), register(0), add(1, 1, 10), add(1, 2, 5), add(2, 1, 100)} {
				require.Equal(t, kvapi.OK, next(m, request).Code)
			}
			assert.Equal(t, tc.reply, next(m, tc.request))
			assert.Equal(t, tc.balance, m.State().Data["b"])
			assert.Equal(t, tc.highest, m.State().Sessions[1].Highest)
			assert.Len(t, m.State().Sessions, 2)
			assert.Equal(t, 6, m.State().Applied)
		})
	}
}

func TestBalances(t *testing.T) {
	const most = "9223372036854775807"
	for _, tc := range []struct {
		before string
		op     kvapi.Op
		amount int64
		result kvapi.Result
	}{
		{"", kvapi.Add, 5, kvapi.Result{Value: "5"}},
		{"-7", kvapi.Add, math.MaxInt64, kvapi.Result{Value: "9223372036854775800"}},
		{most, kvapi.Add, 0, kvapi.Result{Value: most}},
		{most, kvapi.Add, 1, kvapi.Result{Refusal: kvapi.Overflow}},
		{"5", kvapi.Withdraw, 5, kvapi.Result{Value: "0"}},
		{"5", kvapi.Withdraw, 6, kvapi.Result{Refusal: kvapi.InsufficientFunds}},
		{"-2", kvapi.Withdraw, math.MaxInt64, kvapi.Result{Refusal: kvapi.InsufficientFunds}},
		{"five", kvapi.Add, 1, kvapi.Result{Refusal: kvapi.NotANumber}},
		{most + "0", kvapi.Withdraw, 1, kvapi.Result{Refusal: kvapi.NotANumber}},
	} {
		state := machine.State{Data: map[string]string{"b": tc.before}}
		assert.Equal(t, tc.result, state.Execute(kvapi.Command{Op: tc.op, Key: "b", Amount: tc.amount}), "%+v", tc)
		if tc.result.Refusal != "" {
			assert.Equal(t, tc.before, state.Data["b"])
		}
	}
}

func TestAMalformedEntryChangesOnlyTheAppliedIndex(t *testing.T) {
	put := func(key, text int) kvapi.Request {
		command := kvapi.Command{Op: kvapi.Put, Key: strings.Repeat("k", key), Value: strings.Repeat("v", text)}
		return kvapi.Request{Session: 1, Seq: 2, Command: command}
	}
	acking := func(acked int64) kvapi.Request {
		request := add(1, 2, 1)
		request.Acked = acked
		return request
	}
	require.NoError(t, put(kvapi.MaxKeyBytes, kvapi.MaxValueBytes).Validate())

	for why, request := range map[string]kvapi.Request{
		`unknown operation ""`:      {},
		`unknown operation "steal"`: control("steal", 1),
		"sequence number 0":         control(kvapi.Status, 1),
		"sequence number -1":        add(1, -1, 1),
		"amount -1 is negative":     add(1, 2, -1),
		"key of 4097 bytes":         put(kvapi.MaxKeyBytes+1, 0),
		"value of 1048577 bytes":    put(0, kvapi.MaxValueBytes+1),
		"window -1":                 register(-1),
		"window 1025":               register(kvapi.MaxWindow + 1),
		"quota 0":                   quota(0),
		"quota 1000001":             quota(kvapi.MaxQuota + 1),
		"2 cannot acknowledge 2":    acking(2),
		"2 cannot acknowledge -1":   acking(-1),
		"log index -1 is negative":  {Session: 1, Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: -1},
	} {
		require.ErrorContains(t, request.Validate(), why)
		for _, policy := range []machine.Policy{machine.Sessions{}, machine.LastSequence{}} {
			m, twin := machine.New(policy), machine.New(policy)
			for _, replica := range []*machine.Machine{m, twin} {
				next(replica, register(2))
				next(replica, add(1, 1, 1))
			}
			assert.Equal(t, kvapi.Reply{Code: kvapi.Malformed}, next(m, request), why)
			twin.State().Applied++
			assert.Equal(t, twin.State(), m.State(), why)
		}
	}
}

func TestAWindowAtTheEndOfTheNumbersDoesNotOverflow(t *testing.T) {
	m := machine.New(machine.Sessions{})
	next(m, register(kvapi.MaxWindow))
	last := add(1, math.MaxInt64, 1)
	assert.Equal(t, kvapi.SequenceGap, next(m, last).Code)
	last.Acked = math.MaxInt64 - 1
	assert.Equal(t, value("1"), next(m, last))
}

func TestRecallHitsOnlyTheSameCommand(t *testing.T) {
	m := machine.New(machine.Sessions{})
	next(m, register(0))
	next(m, add(1, 1, 10))

	reply, hit := m.Recall(add(1, 1, 10))
	assert.True(t, hit)
	assert.Equal(t, value("10"), reply)
	for _, miss := range []kvapi.Request{add(1, 1, 11), add(1, 2, 10), add(2, 1, 10), control(kvapi.KeepAlive, 1)} {
		_, hit := m.Recall(miss)
		assert.False(t, hit, "%v", miss)
	}
}
