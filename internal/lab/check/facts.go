package check

import (
	"iter"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

const (
	// maxGap bounds how many no-ops a server may skip in one go.
	maxGap = 10_000
	// maxAnswers is how many of the answers before an election win are kept as evidence.
	maxAnswers = 6
)

// Facts is what several rules need to know of a group.
type Facts struct {
	landmarks Landmarks
	servers   map[string]*server
	// slots is the one log that all servers' applies must fit.
	slots       map[int]slot
	lastApplied int
	starts      []kept
	elections   []int        // the Seq of each first sight of a leader
	answersSent map[int]kept // the replies on their way between servers, by ID
}

// server is what is known of a server since it last started.
type server struct {
	role      kept // its latest Role event; zero until it has given one
	applied   int
	lastApply kept // or the snapshot that it loaded

	lastSent  int      // the ID of its latest request
	termBegan int      // lastSent when the term began
	answers   []answer // the latest that it has heard in this term
}

// answer is a reply that a server heard from a peer.
type answer struct {
	kept
	stale bool // to a request of an earlier term
}

// slot is one server's view of an index.
type slot struct {
	kept         // the apply
	skipped bool // taken for a no-op because that apply passed over it
}

func (s slot) command() string {
	if s.skipped {
		return ""
	}
	return s.text
}

func newFacts(members []string) Facts {
	f := Facts{servers: map[string]*server{}, slots: map[int]slot{}, answersSent: map[int]kept{}}
	for _, name := range members {
		f.servers[name] = &server{}
	}
	return f
}

// LastApplied returns the highest index that any server has applied.
func (f *Facts) LastApplied() int { return f.lastApplied }

// Applied returns the last index that a server has applied since it started.
func (f *Facts) Applied(name string) int { return f.servers[name].applied }

// ElectionsSince counts the leaders that were elected after the event numbered seq.
func (f *Facts) ElectionsSince(seq int) int {
	first, _ := slices.BinarySearch(f.elections, seq+1)
	return len(f.elections) - first
}

// StartedSince reports whether a leader took a command after the event numbered seq.
func (f *Facts) StartedSince(seq int) bool {
	return len(f.starts) > 0 && f.starts[len(f.starts)-1].Seq > seq
}

// concerns is true of the members' events, of their messages to each other, and of what befalls everyone.
func (f *Facts) concerns(e *record.Event) bool {
	return e.Node == "" || f.servers[e.Node] != nil && (e.Peer == "" || f.servers[e.Peer] != nil)
}

func (f *Facts) observe(e *record.Event) {
	f.landmarks.Observe(e)
	switch s := f.servers[e.Node]; e.Kind {
	case record.Crash:
		*s = server{}
	case record.Role:
		if e.Term != s.role.term {
			s.termBegan, s.answers = s.lastSent, nil
		}
		if s.role = keep(e); e.Leader {
			f.elections = append(f.elections, e.Seq)
		}
	case record.Start:
		f.starts = append(f.starts, keep(e))
	case record.Apply:
		f.apply(s, e)
	case record.Installed:
		s.applied, s.lastApply = e.Index, keep(e)
	case record.Sent, record.Delivered, record.Lost:
		f.follow(e)
	default:
	}
}

func (f *Facts) apply(s *server, e *record.Event) {
	for index, seen := range s.views(e) {
		if _, known := f.slots[index]; !known {
			f.slots[index], f.lastApplied = seen, max(f.lastApplied, index)
		}
	}
	if s.follows(e.Index) {
		s.applied, s.lastApply = e.Index, keep(e)
	}
}

// follows reports whether index may be the next that s applies.
func (s *server) follows(index int) bool { return index > s.applied && index <= s.applied+maxGap }

// isDummy is true of the entry that some courses' skeletons keep at 0, and hand over.
func isDummy(apply *record.Event) bool { return apply.Index == 0 && apply.Text == "" }

// views yields what an apply says of each index: a no-op at those that it
// skips, and its command at its own.
func (s *server) views(apply *record.Event) iter.Seq2[int, slot] {
	return func(yield func(int, slot) bool) {
		for index := s.applied + 1; index < apply.Index && s.follows(apply.Index); index++ {
			if !yield(index, slot{keep(apply), true}) {
				return
			}
		}
		if !isDummy(apply) {
			yield(apply.Index, slot{keep(apply), false})
		}
	}
}

func (f *Facts) follow(e *record.Event) {
	switch m := &e.Message; {
	case e.Kind == record.Sent && m.ReplyTo == 0:
		f.servers[e.Node].lastSent = m.ID
	case m.ReplyTo == 0:
	case e.Kind == record.Sent:
		f.answersSent[m.ID] = keep(e)
	case e.Kind == record.Delivered:
		s := f.servers[e.Peer]
		if len(s.answers) == maxAnswers {
			s.answers = slices.Delete(s.answers, 0, 1)
		}
		s.answers = append(s.answers, answer{f.answersSent[m.ID], m.ReplyTo <= s.termBegan})
		fallthrough
	default:
		delete(f.answersSent, m.ID)
	}
}

func answerClues(answers []answer) []record.Clue {
	clues := make([]record.Clue, len(answers))
	for i, a := range answers {
		if clues[i] = a.clue(); a.stale {
			clues[i].Text += "; the request is of an earlier term"
		}
	}
	return clues
}
