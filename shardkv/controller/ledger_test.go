package controller

import (
	"testing"

	"github.com/stretchr/testify/assert"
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

func TestAGroupMayStopOnceItsShardsHaveArrivedElsewhere(t *testing.T) {
	m := New(ByGID)
	reached := func(num int) Report {
		return Report{Reached: Progress{num, num, num, num, num, num, num, num, num, num}}
	}
	assert.False(t, commit(m, Register{}, join(1, 1, "a"), reached(1), MayStop{1}).MayStop)
	assert.False(t, commit(m, leave(2, 1), MayStop{1}).MayStop, "the last group keeps its shards")
	assert.False(t, commit(m, join(3, 2, "b"), MayStop{1}).MayStop)
	assert.False(t, commit(m, join(4, 3, "c"), leave(5, 2), MayStop{2}).MayStop, "it has yet to get them and pass them on")
	assert.True(t, commit(m, reached(3), MayStop{1}).MayStop)
	assert.False(t, commit(m, MayStop{2}).MayStop)
	assert.True(t, commit(m, reached(5), MayStop{2}).MayStop)
}
