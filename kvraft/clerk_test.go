package kvraft_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
)

var errLost = errors.New("the reply is lost")

// store is a real state machine with no Raft under it, and a say in what
// becomes of its replies.
type store struct {
	mu      sync.Mutex
	machine *machine.Machine
	log     []string
	losing  bool
}

func newStore() *store { return &store{machine: machine.New(machine.Sessions{})} }

func (s *store) send(_ context.Context, request kvapi.Request) (kvapi.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, request.String())
	reply := s.machine.Apply(len(s.log), request)
	if s.losing && request.Command.Op.IsBusiness() {
		return kvapi.Reply{}, errLost
	}
	return reply, nil
}

func (s *store) clerk(t *testing.T, options kvraft.ClerkOptions) *kvraft.Clerk {
	t.Helper()
	ck, err := kvraft.NewClerk(s.send, options)
	require.NoError(t, err)
	return ck
}

func (s *store) control(t *testing.T, op kvapi.Op, session kvapi.SessionID, amount int64) {
	t.Helper()
	reply, _ := s.send(t.Context(), kvapi.Request{Session: session, Command: kvapi.Command{Op: op, Amount: amount}})
	assert.Equal(t, kvapi.OK, reply.Code)
}

func deposit(amount int64) kvapi.Command {
	return kvapi.Command{Op: kvapi.Add, Key: "b", Amount: amount}
}

func TestAnUnfinishedRequestComesBeforeNewWork(t *testing.T) {
	s := newStore()
	ck := s.clerk(t, kvraft.ClerkOptions{})
	s.losing = true
	_, err := ck.Do(t.Context(), deposit(10))
	require.ErrorIs(t, err, kvapi.ErrOutcomeUnknown)

	_, err = ck.Do(t.Context(), deposit(1000))
	require.ErrorIs(t, err, kvapi.ErrNotSent)
	require.NotErrorIs(t, err, kvapi.ErrOutcomeUnknown)

	s.losing = false
	result, err := ck.Do(t.Context(), deposit(5))
	require.NoError(t, err)
	assert.Equal(t, "15", result.Value)
	assert.Equal(t, []string{"register", "(s1, 1, add b 10)", "(s1, 1, add b 10)", "(s1, 1, add b 10)", "(s1, 2, add b 5)"}, s.log)
}

func TestNotSentMeansThatNothingWas(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	s := newStore()
	ck := s.clerk(t, kvraft.ClerkOptions{})

	_, err := ck.Do(cancelled, deposit(1))
	require.ErrorIs(t, err, kvapi.ErrNotSent)
	for _, command := range []kvapi.Command{deposit(-1), {Op: kvapi.Expire}} {
		_, err = ck.Do(t.Context(), command)
		require.ErrorIs(t, err, kvapi.ErrNotSent)
		require.ErrorIs(t, err, kvapi.Malformed)
	}
	assert.Empty(t, s.log)
}

func TestAnExpiredRequestIsNeverMovedToANewSession(t *testing.T) {
	s := newStore()
	ck := s.clerk(t, kvraft.ClerkOptions{})
	s.losing = true
	_, err := ck.Do(t.Context(), deposit(10))
	require.ErrorIs(t, err, errLost)
	s.losing = false
	s.control(t, kvapi.Expire, 1, 0)

	unfinished := ck.Unfinished()[0]
	_, err = ck.Resume(t.Context(), unfinished)
	require.ErrorIs(t, err, kvapi.ErrOutcomeUnknown)
	require.ErrorIs(t, err, kvapi.SessionExpired)
	assert.Equal(t, "10", ck.Get("b"))
	assert.Equal(t, kvapi.SessionID(2), ck.Session())

	_, err = ck.Resume(t.Context(), unfinished)
	assert.ErrorContains(t, err, "request 1 of s1 is not open")
}

func TestTheCourseAPIDoesNotHideAnUnknownWrite(t *testing.T) {
	s := newStore()
	ck := s.clerk(t, kvraft.ClerkOptions{})
	ck.Put("x", "1")
	s.control(t, kvapi.Expire, 1, 0)
	assert.Equal(t, "1", ck.Get("x"), "a read may be repeated in a new session")
	s.control(t, kvapi.Expire, 2, 0)
	assert.PanicsWithError(t, `kvraft: append "x": outcome unknown: SESSION_EXPIRED_OR_UNKNOWN`, func() { ck.Append("x", "2") })
}

func TestAClerkWaitsOutAFullQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore()
		s.control(t, kvapi.SetQuota, 0, 1)
		first, second := s.clerk(t, kvraft.ClerkOptions{}), s.clerk(t, kvraft.ClerkOptions{})
		first.Put("x", "1")
		_, err := second.Do(t.Context(), deposit(1))
		require.ErrorIs(t, err, kvapi.ErrNotSent)
		require.ErrorIs(t, err, kvapi.QuotaExceeded)

		require.NoError(t, first.KeepAlive(t.Context()))
		time.AfterFunc(time.Second, func() { assert.NoError(t, first.Close(t.Context())) })
		assert.Equal(t, "1", second.Get("x"))
		assert.ErrorIs(t, first.KeepAlive(t.Context()), kvapi.SessionExpired)
	})
}

func TestAWindowBoundsWhatIsOpenAndAcknowledgesWhatIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, slow := newStore(), make(chan struct{})
		ck, err := kvraft.NewClerk(func(ctx context.Context, request kvapi.Request) (kvapi.Reply, error) {
			if request.Seq == 1 {
				<-slow
			}
			return s.send(ctx, request)
		}, kvraft.ClerkOptions{Window: 2})
		require.NoError(t, err)

		for _, value := range []string{"A", "B", "C"} {
			go ck.Append("x", value)
			synctest.Wait()
		}
		assert.Equal(t, []string{"register window 2", "(s1, 2, append x B)"}, s.log)
		close(slow)
		synctest.Wait()
		assert.Equal(t, []string{"(s1, 1, append x A)", "(s1, 3, append x C, acked 2)"}, s.log[2:])
	})
}

func TestAFailedSaveSendsNothingAndLeavesNoGap(t *testing.T) {
	s, full := newStore(), errors.New("the disk is full")
	failure := full
	ck := s.clerk(t, kvraft.ClerkOptions{Save: func([]byte) error { return failure }})
	_, err := ck.Do(t.Context(), deposit(10))
	require.ErrorIs(t, err, full)

	failure = nil
	ck.Put("x", "1")
	assert.Equal(t, []string{"register", "(s1, 1, put x 1)"}, s.log)
}

func TestNotSentHoldsAcrossARestart(t *testing.T) {
	type attempt struct{ stores, fails bool }
	for name, test := range map[string]struct {
		saves   []attempt
		want    error
		balance string // after a restart
	}{
		"stored, then replaced":      {[]attempt{{true, true}, {true, false}}, kvapi.ErrNotSent, ""},
		"not stored, then saved":     {[]attempt{{false, true}, {true, false}}, kvapi.ErrNotSent, ""},
		"stored, then the disk dies": {[]attempt{{true, true}, {false, true}}, kvapi.ErrOutcomeUnknown, "10"},
		"never stored":               {[]attempt{{false, true}, {false, true}}, kvapi.ErrOutcomeUnknown, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, broken := newStore(), errors.New("fsync failed")
			var disk []byte
			ck := s.clerk(t, kvraft.ClerkOptions{Save: func(state []byte) error {
				save := test.saves[0]
				test.saves = test.saves[1:]
				if save.stores {
					disk = state
				}
				if save.fails {
					return broken
				}
				return nil
			}})
			_, err := ck.Do(t.Context(), deposit(10))
			assert.Equal(t, test.balance, s.clerk(t, kvraft.ClerkOptions{Saved: disk}).Get("b"))
			require.ErrorIs(t, err, broken)
			require.ErrorIs(t, err, test.want)
			assert.NotEqual(t, errors.Is(err, kvapi.ErrNotSent), errors.Is(err, kvapi.ErrOutcomeUnknown))
		})
	}
}

func TestARequestCannotBeResumedWhileItIsBeingSaved(t *testing.T) {
	s, saves := newStore(), 0
	var ck *kvraft.Clerk
	ck = s.clerk(t, kvraft.ClerkOptions{Save: func([]byte) error {
		if saves++; saves > 1 {
			return nil
		}
		assert.Empty(t, ck.Unfinished())
		_, err := ck.Resume(t.Context(), kvapi.Request{Session: 1, Seq: 1, Command: deposit(10)})
		require.ErrorContains(t, err, "is not open")
		return errors.New("the disk is full")
	}})
	_, err := ck.Do(t.Context(), deposit(10))
	require.ErrorIs(t, err, kvapi.ErrNotSent)
	assert.Equal(t, []string{"register"}, s.log)
}

// crashedClerk returns what a clerk with a window of 2 had saved when it had
// sent two deposits and heard of neither.
func crashedClerk(t *testing.T, s *store) (saved []byte) {
	t.Helper()
	ck := s.clerk(t, kvraft.ClerkOptions{Window: 2, Save: func(state []byte) error { saved = state; return nil }})
	ck.Put("b", "100")
	s.losing = true
	for _, amount := range []int64{10, 5} {
		_, err := ck.Do(t.Context(), deposit(amount))
		require.ErrorIs(t, err, errLost)
	}
	s.losing = false
	return saved
}

func TestAClerkResumesFromTheSampleOfVersion1(t *testing.T) {
	s := newStore()
	sample, err := os.ReadFile("testdata/clerk-v1.bin")
	require.NoError(t, err)
	require.Equal(t, sample, crashedClerk(t, s))

	ck := s.clerk(t, kvraft.ClerkOptions{Window: 2, Saved: sample})
	var results []string
	for _, request := range ck.Unfinished() {
		result, err := ck.Resume(t.Context(), request)
		require.NoError(t, err)
		results = append(results, result.Value)
	}
	assert.Equal(t, []string{"110", "115"}, results)
	assert.Equal(t, "115", ck.Get("b"))
	assert.Equal(t, "(s1, 4, get b, acked 3)", s.log[len(s.log)-1])
}

func TestNewClerkRefusesWhatMakesNoSense(t *testing.T) {
	saved := crashedClerk(t, newStore())
	for want, options := range map[string]kvraft.ClerkOptions{
		"window 2000 is not within":   {Window: 2000},
		"needs a registered session":  {Window: 2, ChooseID: func() kvapi.SessionID { return 1 }},
		"saved with window 2, not 0":  {Saved: saved},
		"its checksum does not match": {Window: 2, Saved: saved[:len(saved)-1]},
	} {
		_, err := kvraft.NewClerk(nil, options)
		assert.ErrorContains(t, err, want)
	}
}
