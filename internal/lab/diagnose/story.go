package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/check"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

// maxStory bounds the lines of a request's story.
const maxStory = 16

// storyOf tells what became of a request, up to the answer that showed the fault.
func (j *judge) storyOf(r, shownBy *request) []record.Clue {
	story := []record.Clue{r.call.Clue()}
	tell := func(at *step, format string, args ...any) {
		story = append(story, record.Clue{Seq: at.seq, At: at.At, Text: fmt.Sprintf(format, args...)})
	}
	for _, told := range slices.Compact([]*request{r, shownBy}) {
		if told.answer != nil {
			story = append(story, told.answer.Clue())
		}
	}
	const most = maxStory / 4
	for i, s := range r.slots[:min(len(r.slots), most)] {
		fate := ""
		if j.commits(s) {
			fate = ", which commits"
		} else if j.has(commitPart) && !j.hasGaps {
			fate = ", which is not seen to commit"
		}
		if i == most-1 && len(r.slots) > most {
			fate += fmt.Sprintf("; it is seen to be put in a log %d times", len(r.slots))
		}
		tell(s.at, "%s puts it in its log as %v%s", s.at.Node, s.position, fate)
	}
	// Each time that it runs is told by the first replica to get that far.
	var runs []*storeChange
	for _, run := range r.runs {
		if j.isUnique(r) && j.timesRun(run) > len(runs) {
			runs = append(runs, run)
		}
	}
	for i, run := range runs {
		if i < most-1 || i == len(runs)-1 {
			tell(run.step, "%s runs it%s: %s = %q", run.Node, again(r, j.timesRun(run)), inRoot(run.path), run.value)
		}
	}
	story = append(story, attemptClues(r, maxStory-len(story))...)
	slices.SortStableFunc(story, func(a, b record.Clue) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) })
	return story
}

// again counts only an Append's runs. A Put that finds its own value changes nothing, and so is not seen.
func again(r *request, times int) string {
	switch {
	case times == 1:
		return ""
	case r.Input.Kind != linearizability.Append:
		return " again"
	default:
		return fmt.Sprintf(", which makes %d times", times)
	}
}

// attemptClues tells the first attempts that took a slot, the last, and as many others as fit.
func attemptClues(r *request, room int) (clues []record.Clue) {
	slots := r.slots[:min(len(r.slots), maxStory/4)]
	for i, m := range r.attempts {
		matters := i == len(r.attempts)-1 || slices.ContainsFunc(slots, func(s slot) bool { return s.at.cause == m })
		if !matters && i >= min(room-len(slots)-1, 4) {
			continue
		}
		fate := "does not arrive"
		switch {
		case m.reply != nil && m.reply.delivered != 0:
			fate = "is answered " + shorten(m.reply.Fields, 60)
		case m.reply != nil:
			fate = "is answered " + shorten(m.reply.Fields, 60) + ", and the reply does not arrive"
		case m.delivered != 0:
			fate = "is not answered"
		}
		kind := "attempt"
		if m.CopyOf != 0 {
			kind = "a copy, attempt"
		}
		clues = append(clues, record.Clue{Seq: m.sent.Seq, At: m.sent.At, Text: fmt.Sprintf("%s %d, to %s, %s", kind, i+1, m.to, fate)})
	}
	return check.InOrder(clues)
}
