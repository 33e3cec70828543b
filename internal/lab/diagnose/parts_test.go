package diagnose

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/linearizability"
)

func TestAFieldHasAMeaningOnlyIfItFollowsTheQuantityInEachRun(t *testing.T) {
	var term, unchanging tracker[string]
	for value := range 5 {
		term.sample(0, value, []string{"term", "lucky"})
		term.sample(1, value, []string{"term"})
		unchanging.sample(0, 7, []string{"seven"})
	}
	assert.Equal(t, []string{"term"}, term.verified(strings.Compare))
	assert.Empty(t, unchanging.verified(strings.Compare))
}

func TestEachFormOfLogReadsAlike(t *testing.T) {
	slot := func(term, index int) probe.Entry { return probe.Entry{Numbers: [3]int{term, index}} }
	for name, c := range map[string]struct {
		shape logShape
		base  string
		slots []probe.Entry
	}{
		"placeholder and base":      {logShape{index: -1, placeholders: 1, cutPlaceholders: 1}, "5", []probe.Entry{slot(0, 0), slot(2, 0), slot(3, 0)}},
		"placeholder, own index":    {logShape{index: 1, placeholders: 1, cutPlaceholders: 1}, "", []probe.Entry{slot(-1, 5), slot(2, 6), slot(3, 7)}},
		"no placeholder":            {logShape{index: -1, baseShift: 1}, "5", []probe.Entry{slot(2, 0), slot(3, 0)}},
		"counted from 0":            {logShape{index: -1, baseShift: 2, newBase: -1}, "4", []probe.Entry{slot(2, 0), slot(3, 0)}},
		"placeholder until the cut": {logShape{index: -1, placeholders: 1, baseShift: 1}, "5", []probe.Entry{slot(2, 0), slot(3, 0)}},
	} {
		reading := Reading{paths: map[part]string{logPart: "R.log", basePart: "R.base"}, shape: c.shape}
		log := reading.readLog(&fields{values: map[string]string{"R.base": c.base}, logs: map[string][]probe.Entry{"R.log": c.slots}})
		assert.Equal(t, "[… 6@2 7@3]", log.String(), name)
	}
}

func TestAnEmptyLogWhoseEntriesKnowTheirIndexesIsReadOnlyWhileItIsNew(t *testing.T) {
	reading := Reading{paths: map[part]string{logPart: "R.log"}, shape: logShape{index: 1}}
	assert.True(t, reading.readLog(&fields{}).known)
	assert.False(t, reading.readLog(&fields{mayBeCut: true}).known)
}

func TestWhatRanForTheWrongStepAloneRanksFirst(t *testing.T) {
	sites := []overlay.Site{
		{}, {Function: "everywhere"}, {Function: "everywhere"}, {Function: "rare", Line: 7}, {Function: "say"},
		{Function: "vote", Uses: []string{"R.vote"}}, {Function: "vote", Prints: true, Uses: []string{"say"}},
	}
	ran := func(stretch int, sites ...int) *step {
		return &step{Step: Step{Step: probe.Step{Ran: sites}}, stretch: stretch}
	}
	wrong := ran(1, 1, 2, 3, 4, 5, 6)
	c := newCode(sites, &replay{steps: []*step{wrong, ran(2, 1, 2, 5), ran(3, 1, 2, 5), ran(4, 1, 2)}})
	assert.Equal(t, suspects{3, 2, 5}, c.rank([]*step{wrong}))
	assert.Equal(t, suspects{5, 3, 2}, c.rank([]*step{wrong}, "R.vote"))
}

func TestAStoryCountsEachTimeThatARequestRuns(t *testing.T) {
	r := &request{call: &record.Event{Kind: record.Call, Input: new(linearizability.Input)}}
	r.Input = linearizability.Input{Kind: linearizability.Append, Key: "k", Value: "7;"}
	j := &judge{store: &store{byKey: map[string][]*request{"k": {r}}, written: map[string][]*storeChange{}}, Reading: new(Reading)}
	server := new(process)
	for times := 1; times <= 6; times++ {
		run := &storeChange{step: &step{order: times, seq: times, process: server}, path: "KV.data[k]", value: strings.Repeat("7;", times), ran: r}
		r.runs, j.written["k"] = append(r.runs, run), append(j.written["k"], run)
	}
	story := j.storyOf(r, r)
	assert.Contains(t, story[2].Text, "which makes 2 times")
	assert.Contains(t, story[len(story)-1].Text, "which makes 6 times")
}
