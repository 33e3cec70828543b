package machine_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

const (
	propertySeeds   = 40
	propertyEntries = 250
)

func TestEachPolicyAgainstAPlainModel(t *testing.T) {
	everyPolicy := []kvapi.Code{
		kvapi.OK, kvapi.Malformed, kvapi.SessionExpired, kvapi.SessionActive, kvapi.QuotaExceeded, kvapi.ResultForgotten, kvapi.NotSoFar,
	}
	withResults := append([]kvapi.Code{kvapi.SequenceGap, kvapi.IdentityConflict}, everyPolicy...)
	for name, tc := range map[string]struct {
		policy  machine.Policy
		windows []int
		codes   []kvapi.Code
	}{
		"serial":        {machine.Sessions{}, []int{0}, withResults},
		"window":        {machine.Sessions{}, []int{1, 2, 5}, withResults},
		"last-sequence": {machine.LastSequence{}, []int{0}, everyPolicy},
	} {
		t.Run(name, func(t *testing.T) {
			seen := map[kvapi.Code]bool{}
			for seed := range uint64(propertySeeds) {
				r := newTrial(t, tc.policy, tc.windows, seed)
				for range propertyEntries {
					seen[r.step()] = true
				}
			}
			assert.ElementsMatch(t, tc.codes, slices.Collect(maps.Keys(seen)), "the entries must reach every answer")
		})
	}
}

// trial is one random log, applied to a replica and to the model.
type trial struct {
	t       *testing.T
	seed    uint64
	dice    *rand.Rand
	policy  machine.Policy
	windows []int
	replica *machine.Machine
	model   *model
	log     []kvapi.Request
	moves   map[[2]int64]int // how often each (s, q) has changed B

	cut      int
	snapshot []byte
}

func newTrial(t *testing.T, policy machine.Policy, windows []int, seed uint64) *trial {
	t.Helper()
	r := &trial{
		t: t, seed: seed, dice: rand.New(rand.NewPCG(seed, 0)), policy: policy, windows: windows,
		replica: machine.New(policy), moves: map[[2]int64]int{},
		model: &model{chosenIDs: policy == machine.LastSequence{}, quota: kvapi.MaxQuota, sessions: map[kvapi.SessionID]*modelSession{}},
	}
	r.cut, r.snapshot = r.replica.Snapshot()
	return r
}

func (r *trial) step() kvapi.Code {
	request := r.draw()
	r.log = append(r.log, request)
	where := fmt.Sprintf("seed %d, index %d: %v", r.seed, len(r.log), request)

	before := maps.Clone(r.replica.State().Data)
	reply := r.replica.Apply(len(r.log), request)
	require.Equal(r.t, r.model.apply(len(r.log), request), reply, where)
	if !maps.Equal(before, r.replica.State().Data) {
		identity := [2]int64{int64(request.Session), request.Seq}
		r.moves[identity]++
		require.Equal(r.t, 1, r.moves[identity], "a request moves B at most once; %s", where)
	}
	r.checkInvariant(where)

	switch r.dice.IntN(20) {
	case 0:
		r.cut, r.snapshot = r.replica.Snapshot()
	case 1:
		r.recover(where)
	}
	return reply.Code
}

// checkInvariant holds B, D and a to the model's, which are all of one prefix.
func (r *trial) checkInvariant(where string) {
	state := r.replica.State()
	text, balance := r.model.business()
	require.Equal(r.t, len(r.log), state.Applied, where)
	require.Equal(r.t, text, state.Data["t"], where)
	require.Equal(r.t, strconv.FormatInt(balance, 10), cmp.Or(state.Data["b"], "0"), where)
	require.Len(r.t, state.Sessions, r.model.live(), where)

	for id, session := range state.Sessions {
		saved := map[int64]machine.Saved{}
		maps.Copy(saved, session.Results)
		if session.Last != (machine.Saved{}) {
			saved[session.Highest] = session.Last
		}
		first, _ := r.model.span(id)
		want := map[int64]machine.Saved{}
		for _, e := range r.model.ran {
			if e.Session == id && e.Seq >= first {
				want[e.Seq] = machine.Saved{Command: e.Command, Result: e.result}
			}
		}
		require.True(r.t, maps.Equal(want, saved), "each saved result belongs to the move that its request made; %s", where)
		require.LessOrEqual(r.t, len(saved), max(1, session.Window), where)
	}
}

// recover goes on with a replica rebuilt from the last snapshot and the log after it.
func (r *trial) recover(where string) {
	_, want := r.replica.Snapshot()
	r.replica = machine.New(r.policy)
	require.NoError(r.t, r.replica.Restore(r.snapshot), where)
	for index := r.cut + 1; index <= len(r.log); index++ {
		r.replica.Apply(index, r.log[index-1])
	}
	_, got := r.replica.Snapshot()
	require.Equal(r.t, want, got, where)
}

func (r *trial) draw() kvapi.Request {
	// One of the latest few ids, or the one that comes next.
	id := kvapi.SessionID(max(1, len(r.model.sessions)+1-r.dice.IntN(5)))
	_, highest := r.model.find(id, 0)
	q := highest + []int64{1, 1, 1, 1, 0, 0, -1, -2, 2, 3}[r.dice.IntN(10)]

	switch roll := r.dice.IntN(100); {
	case roll < 20 && len(r.log) > 0:
		return r.log[max(0, len(r.log)-1-r.dice.IntN(15))]
	case roll < 25:
		return register(r.windows[r.dice.IntN(len(r.windows))])
	case roll < 26:
		return quota(1 + r.dice.Int64N(12))
	case roll < 29:
		return kvapi.Request{Session: id, Command: kvapi.Command{Op: kvapi.Expire}, IdleSince: max(0, len(r.log)-r.dice.IntN(8)) * r.dice.IntN(2)}
	case roll < 30:
		return control(kvapi.Close, id)
	case roll < 33:
		return control(kvapi.KeepAlive, id)
	case roll < 40:
		return kvapi.Request{Session: id, Seq: q, Command: kvapi.Command{Op: kvapi.Status}}
	}
	commands := []kvapi.Command{
		{Op: kvapi.Get, Key: "t"},
		{Op: kvapi.Append, Key: "t", Value: strconv.Itoa(r.dice.IntN(3))},
		{Op: kvapi.Add, Key: "b", Amount: 1 + r.dice.Int64N(3)},
		{Op: kvapi.Withdraw, Key: "b", Amount: 1 + r.dice.Int64N(5)},
	}
	return kvapi.Request{Session: id, Seq: q, Acked: max(0, q-1-r.dice.Int64N(7)), Command: commands[r.dice.IntN(len(commands))]}
}
