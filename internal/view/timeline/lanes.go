package timeline

import (
	"cmp"
	"fmt"

	"github.com/raftlab/raftlab/lab/record"
)

func (b *builder) updateStanding(lane *Lane, e *record.Event) {
	was := lane.Standing.At(b.now())
	is := was
	switch e.Kind {
	case record.Crash:
		is = Standing{Role: Down, Term: was.Term}
		delete(b.inferred, e.Node)
		if lane.Outlook != nil {
			lane.Outlook.set(b.now(), Outlook{})
			delete(b.followers, b.lane(e.Node))
		}
	case record.Restart:
		is = Standing{Term: was.Term}
	case record.Freeze, record.Resume:
		is.Frozen = e.Kind == record.Freeze
	case record.Role:
		is = Standing{Term: e.Term, Frozen: was.Frozen}
		if e.Leader {
			is.Role = Leader
		}
	case record.RaftState:
		is = Standing{Role: brief(e.Raft.Role), Term: e.Raft.Term, VotedFor: brief(e.Raft.VotedFor), Frozen: was.Frozen}
		b.nameRole(e)
	case record.InferredState:
		b.noteInferred(e)
	default:
	}
	if is = b.asInferred(e.Node, is); is != was {
		lane.Standing.set(b.now(), is)
	}
}

// nameRole improves on "n1 is in term 2" once the server has shown its role.
func (b *builder) nameRole(e *record.Event) {
	if len(b.Moments) == 0 {
		return
	}
	if m := &b.Moments[b.now()]; m.Kind == record.Role && m.Lane == b.lane(e.Node) && e.Raft.Role != Leader {
		m.Text = brief(e.Sentence().String())
		if e.Raft.Role == "candidate" || e.Raft.Role == "pre-candidate" {
			m.Mark = Election
		}
	}
}

// How much a lane remembers.
const (
	maxApplied = 6
	maxSeen    = 3
)

func (b *builder) updateServer(lane *Lane, e *record.Event) {
	now := b.now()
	log := lane.Log.At(now)
	switch {
	case e.Kind == record.RaftState:
		lane.Log.set(now, shownLog(e.Raft))
		b.updateMembers(lane, e)
	case e.Kind == record.ServiceState:
		lane.Facts.set(now, serviceFacts(e.Service))
	case e.Kind == record.InferredState && e.Inferred != nil:
		b.updateInferred(lane, e)
	case e.Kind == record.Crash && b.Inferred:
		b.forgetInferred(lane)
	case e.Kind == record.Crash && !b.Opaque:
		lane.Facts.set(now, nil) // the log is on disk, and stays

	case !b.Opaque: // the rest is what the lab can piece together from outside
	case e.Kind == record.Crash:
		lane.Log.set(now, Log{})
		lane.Facts.set(now, nil)
	case e.Kind == record.Start && !b.Inferred:
		lane.Facts.set(now, []string{brief(fmt.Sprintf("last started %s at %d@%d", e.Text, e.Index, e.Term))})
	case e.Kind == record.Apply:
		entry := record.Entry{Index: e.Index, Command: brief(cmp.Or(e.Text, "no-op"))}
		lane.Log.set(now, Log{Entries: lastFew(maxApplied, log.Entries, entry), Commit: e.Index, Snapshot: log.Snapshot})
	case e.Kind == record.Snapshot:
		log.Snapshot = e.Index
		lane.Log.set(now, log)
	case e.Kind == record.Installed:
		lane.Log.set(now, Log{Commit: e.Index, Snapshot: e.Index})
	}
}

// updateClient keeps a script's remarks on a client, which tell of each
// attempt. A scenario makes none, and there the calls and returns stand in.
func (b *builder) updateClient(lane *Lane, e *record.Event) {
	narrated := b.Scripted() && !b.isWorkers // only the reference's clients tell what they see
	if narrated && e.Kind == record.Note || !narrated && (e.Kind == record.Call || e.Kind == record.Return) {
		seen := b.Moments[b.now()].Tag
		lane.Facts.set(b.now(), lastFew(maxSeen, lane.Facts.At(b.now()), seen))
		lane.News.set(b.now(), cmp.Or(brief(e.Gist), seen))
	}
}

// findFirstMoments lets each client appear with the first moment on its lane.
func (b *builder) findFirstMoments() {
	for i, m := range b.Moments {
		if m.Lane != None && b.Lanes[m.Lane].First == None {
			b.Lanes[m.Lane].First = i
		}
	}
}
