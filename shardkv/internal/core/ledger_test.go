package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

func TestOnlyOneTicketMayStartAShard(t *testing.T) {
	var ledger Ledger
	first, second := Report{Founder: 1, Reached: Progress{8: 1}}, Report{Founder: 2, Reached: Progress{8: 1}}
	for _, claim := range []Report{first, second, first} {
		ledger.record(claim)
		assert.True(t, ledger.Grants(first))
		assert.False(t, ledger.Grants(second))
	}

	ofVersion1 := Ledger{Reached: Progress{8: 5}} // whose groups made no claim
	ofVersion1.record(first)
	assert.False(t, ofVersion1.Grants(first))
}

func TestASecondEnrolmentDoesNothing(t *testing.T) {
	g := newGroup(1)
	reply := commit(g, News{Ticket: 1}, News{Ticket: 2, Reached: Progress{8: 1}}, config(1, 1), register(8))
	assert.Equal(t, kvapi.OK, reply.Code)
}

func TestEmptyDisksTakeNoPartInMovesThatAreOver(t *testing.T) {
	from, _ := midMove()
	late, news := from.Outbox[0].Transfer, News{Ticket: 3, Reached: Progress{8: 3, 9: 3}}
	first, second := newGroup(1), newGroup(2)
	assert.Equal(t, WrongGroup, commit(first, news, config(1, 1), register(8)).Code)
	assert.Equal(t, WrongGroup, commit(second, news, config(1, 1), config(2, 2), late, register(8)).Code)
	for _, g := range []*Group{first, second} {
		commit(g, config(2, 2), config(3, 3))
		assert.Equal(t, 3, g.Config.Num)
		assert.Empty(t, g.Outbox)
		assert.Zero(t, g.Progress())
	}
}

func TestAJoinIsRefusedForGoodButNotInALogOfVersion1(t *testing.T) {
	for key, want := range map[string]struct {
		refusal kvapi.Refusal
		configs int
	}{changeKey: {KeepsShards, 2}, changeKeyV1: {"", 3}} {
		controller := Controller{SafeRules{}}
		m := machine.New(controller)
		m.Apply(1, kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}})
		apply := func(q int64, change Change) kvapi.Refusal {
			command := change.Command()
			command.Key = key
			reply := m.Apply(m.State().Applied+1, kvapi.Request{Session: 1, Seq: q, Command: command})
			require.Equal(t, kvapi.OK, reply.Code)
			return reply.Result.Refusal
		}
		apply(1, Change{Join: map[int][]string{1: {"a"}}})
		apply(2, Change{Leave: []int{1}})
		for range 2 {
			assert.Equal(t, want.refusal, apply(3, Change{Join: map[int][]string{1: {"new"}}}), key)
		}
		assert.Equal(t, want.configs, controller.Latest(m.State()).Num, key)
	}
}
