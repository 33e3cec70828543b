package narrate

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// events gathers the sentences of one step. Servers that do the same thing
// share a sentence, and routine traffic gets none.
type events struct {
	sentences []*sentence
	known     map[record.Sentence]*sentence // without their subjects
	// steered has the messages that the lab has held or lost to bring a step about. What becomes of them is no news.
	steered map[int]bool
}

type sentence struct {
	record.Sentence
	subjects []string
	times    int
	applied  int // the index, if it tells of an apply
}

func newEvents() events {
	return events{known: map[record.Sentence]*sentence{}, steered: map[int]bool{}}
}

func (h *events) add(e record.Event) {
	switch {
	case e.Kind == record.Note:
		h.sentences = append(h.sentences, &sentence{Sentence: e.Sentence()})
	case e.Kind == record.Apply:
		h.share(e.Sentence()).applied = e.Index
	case e.Text == record.Steered:
		h.steered[e.Message.ID] = true
	case (e.Kind == record.Lost || e.Kind == record.Delivered) && h.steered[e.Message.ID]:
	case isNews(e):
		h.share(e.Sentence())
	}
}

func isNews(e record.Event) bool {
	switch m := e.Message; e.Kind {
	case record.Snapshot, record.Installed, record.Held, record.Duplicated:
		return true
	case record.Role:
		return e.Leader
	case record.Crash:
		return e.Text != "" // the script's line says the rest
	case record.Sent:
		return m.Refuses() || m.Kind == record.VoteReply || m.Kind == record.TimeoutNow
	case record.Lost:
		return e.Text == record.Dropped || m.Kind == record.Request || m.Kind == record.Reply
	case record.Delivered:
		return m.Late
	default:
		return false
	}
}

// share adds the subject to the step's sentence with the same words, or counts
// one that has no subject.
func (h *events) share(words record.Sentence) *sentence {
	subject := words.Subject
	words.Subject = ""
	s := h.known[words]
	if s == nil {
		s = &sentence{Sentence: words}
		h.known[words], h.sentences = s, append(h.sentences, s)
	}
	if i, found := slices.BinarySearch(s.subjects, subject); subject == "" {
		s.times++
	} else if !found {
		s.subjects = slices.Insert(s.subjects, i, subject)
	}
	return s
}

func (h *events) take() []string {
	var lines []string
	for len(h.sentences) > 0 {
		s, told := h.sentences[0], 1
		if run := runOfApplies(h.sentences); run > maxApplies {
			s.Rest, told = fmt.Sprintf("%d to %d", s.applied, s.applied+run-1), run
		}
		lines, h.sentences = append(lines, s.String()), h.sentences[told:]
	}
	clear(h.known)
	return lines
}

// maxApplies is the longest run of applies that is told one by one.
const maxApplies = 4

// runOfApplies counts the leading sentences in which the same servers apply one index after another.
func runOfApplies(sentences []*sentence) int {
	first := sentences[0]
	for i, s := range sentences {
		if s.applied == 0 || s.applied != first.applied+i || !slices.Equal(s.subjects, first.subjects) {
			return i
		}
	}
	return len(sentences)
}

func (s *sentence) String() string {
	switch {
	case s.times > 1:
		return fmt.Sprintf("%v (%d times)", s.Sentence, s.times)
	case len(s.subjects) > 0:
		return s.Of(s.subjects...).String()
	default:
		return s.Sentence.String()
	}
}
