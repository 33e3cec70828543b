package lab

import (
	"slices"
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// pollEvery bounds how long a server goes without a call of GetState. One that
// sends, receives or applies is polled in that instant; this is for the changes
// that cannot be seen otherwise, such as a lone server electing itself.
const pollEvery = 100 * time.Millisecond

// poller is what the lab knows of an incarnation's state, and how it asks.
type poller struct {
	ask      chan struct{}
	polling  bool
	polledAt time.Duration

	answered bool
	term     int
	leads    bool
	declared *record.Raft
	// termAfter is a term that GetState gave after the mail now being read was posted, or 0.
	termAfter int
}

// poll asks for the server's state if that may have changed.
func (in *incarnation) poll(now time.Duration) bool {
	if !in.node.hasRaft() || in.polling || in.halted.Load() || !in.active.Load() && now-in.polledAt < pollEvery {
		return false
	}
	in.active.Store(false)
	in.polling, in.polledAt = true, now
	in.ask <- struct{}{}
	return true
}

// answerPolls needs a goroutine of its own, because GetState blocks for as long
// as the server holds its lock, which may be across a sleep.
func (in *incarnation) answerPolls() {
	in.owner.AdoptQuietly()
	for range in.ask {
		term, leads := in.node.GetState()
		declared := in.inspect()
		in.postAfterPoll(func() {
			in.polling = false
			in.recordRole(term, leads)
			if declared != nil {
				in.recordDeclared(declared)
			}
		}, term)
	}
}

// inspect returns the state that the node declares, or nil if it declares none.
func (in *incarnation) inspect() *record.Raft {
	if !in.node.declaresState() {
		return nil
	}
	return new(in.node.Inspect())
}

func (in *incarnation) recordRole(term int, leads bool) {
	if !in.answered || term != in.term || leads != in.leads {
		in.answered, in.term, in.leads = true, term, leads
		in.emit(record.Event{Kind: record.Role, Term: term, Leader: leads})
	}
}

func (in *incarnation) recordDeclared(now *record.Raft) {
	if was := in.declared; was == nil || was.Role != now.Role || was.Term != now.Term || was.VotedFor != now.VotedFor ||
		was.Commit != now.Commit || was.SnapshotIndex != now.SnapshotIndex || was.Members != now.Members || !slices.Equal(was.Log, now.Log) {
		in.declared = now
		in.emit(record.Event{Kind: record.RaftState, Raft: in.declared})
	}
}
