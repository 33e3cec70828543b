package timeline

import (
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// Finding is the diagnosis of a failure.
type Finding struct {
	Headline string `json:"headline"`
	// Moment is the step that it tells of, or None.
	Moment int `json:"moment"`
	// Sure is set if that step was seen to break a rule.
	Sure     bool           `json:"sure"`
	Where    []record.Place `json:"where,omitempty"`
	ActingOn string         `json:"actingOn"`
	Before   string         `json:"before"`
	After    string         `json:"after"`
	Forbids  string         `json:"forbids"`
	Notes    []string       `json:"notes,omitempty"`
	// Lines is all of the above, as a terminal tells it.
	Lines []string `json:"-"`
}

// addFindingBefore gives the finding's step a moment of its own, once all that
// the step changed has been taken.
func (b *builder) addFindingBefore(e *record.Event) {
	f := b.finding
	if f == nil || b.findingAt != None || b.lane(f.Node) == None || len(b.Moments) == 0 {
		return
	}
	if isPast := b.lastSeq >= f.Seq && (e.Seq != 0 || e.At > f.At); !isPast && e.Kind != record.Checked || e.Kind == record.Checked && e.Check.Status != record.Fail {
		return
	}
	tag := map[record.Certainty]string{record.WrongStep: "first wrong step", record.Symptom: "it shows here"}[f.Certainty]
	if tag == "" {
		tag = "a guess"
	}
	b.Moments = append(b.Moments, Moment{
		At: max(f.At, b.Moments[b.now()].At), Kind: record.Diagnosed, Lane: b.lane(f.Node), Message: None,
		Text: brief(f.Headline()), Tag: tag, Level: Outline, Mark: Violation,
	})
	b.findingAt = b.now()
}

func (b *builder) shownFinding() *Finding {
	f := b.finding
	if f == nil {
		return nil
	}
	withoutStory := *f
	withoutStory.Story = nil // which the clues tell
	shown := &Finding{
		Headline: brief(f.Headline()), Moment: b.findingAt, Sure: f.Certainty == record.WrongStep, Where: slices.Clone(f.Where),
		ActingOn: brief(f.ActingOn), Before: brief(f.Before), After: brief(f.After), Forbids: brief(f.Forbids),
		Notes: briefly(slices.Concat(f.Notes, f.Teaching())), Lines: briefly(withoutStory.Lines()),
	}
	for i, p := range shown.Where {
		shown.Where[i] = record.Place{File: brief(p.File), Line: p.Line, Function: brief(p.Function), Source: brief(p.Source)}
	}
	return shown
}

func briefly(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = brief(texts[i])
	}
	return texts
}
