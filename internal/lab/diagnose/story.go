package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// maxStory bounds the lines of a request's story.
const maxStory = 16

func (j *judge) storyOf(r *request) []record.Clue {
	var story []record.Clue
	tell := func(at *step, format string, args ...any) {
		story = append(story, record.Clue{Seq: at.seq, At: at.At, Text: fmt.Sprintf(format, args...)})
	}
	for _, told := range []*request{r, r.shownBy} {
		if told != nil && told.answer != nil {
			story = append(story, told.answer.Clue())
		}
	}
	story = append(story, r.call.Clue())
	r.slots = r.slots[:min(len(r.slots), maxStory/3)]
	for _, s := range r.slots {
		fate := ""
		if j.commits(s) {
			fate = ", which commits"
		} else if j.has(commitPart) {
			fate = ", which does not commit"
		}
		tell(s.at, "%s puts it in its log as %v%s", s.at.Node, s.position, fate)
	}
	first := map[int]bool{} // each round of executions is told by the first replica to make it
	counts := map[*process]int{}
	for _, s := range j.executionsOf(r) {
		if counts[s.process]++; !first[counts[s.process]] || s == j.ranTwice(r.Input.Value) {
			first[counts[s.process]] = true
			tell(s, "%s runs it: %s", s.Node, storeChange(s))
		}
	}
	story = append(story, j.attemptClues(r, maxStory-len(story))...)
	slices.SortStableFunc(story, func(a, b record.Clue) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) })
	return story
}

func storeChange(s *step) string {
	i := slices.IndexFunc(s.Changes, func(c probe.Change) bool { return written.MatchString(c.Text) })
	_, field, _ := strings.Cut(s.Changes[i].Path, ".")
	return field + " = " + s.Changes[i].Text
}

// attemptClues tells the attempts that took a slot, the last, and as many others as fit.
func (j *judge) attemptClues(r *request, room int) (clues []record.Clue) {
	for i, m := range r.attempts {
		matters := i == len(r.attempts)-1 || slices.ContainsFunc(r.slots, func(s slot) bool { return s.at.cause == m })
		if !matters && i >= min(room-len(r.slots)-1, 4) {
			continue
		}
		fate := "is lost"
		switch {
		case m.reply != nil && m.reply.delivered != 0:
			fate = "is answered " + shorten(m.reply.Fields, 60)
		case m.reply != nil:
			fate = "is answered " + shorten(m.reply.Fields, 60) + ", and the reply does not arrive"
		case m.delivered != 0:
			fate = "is never answered"
		}
		kind := "attempt"
		if m.CopyOf != 0 {
			kind = "a copy, attempt"
		}
		clues = append(clues, record.Clue{Seq: m.sent.Seq, At: m.sent.At, Text: fmt.Sprintf("%s %d of %d, to %s, %s", kind, i+1, len(r.attempts), m.to, fate)})
	}
	return check.InOrder(clues)
}
