package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/lab/record"
)

// Failure is the check that matters most among those that did not pass.
type Failure struct {
	Verdict  string `json:"verdict"` // "FAIL"
	Summary  string `json:"summary"`
	More     string `json:"more"` // its remarks, such as a stack
	Expected bool   `json:"expected"`
	Moment   int    `json:"moment"`
	Blamed   []int  `json:"blamed,omitempty"` // lanes
	Clues    []Clue `json:"clues,omitempty"`

	// OfHistory is set if the clients' history is not linearizable.
	OfHistory bool `json:"ofHistory"`
	// Stop is set if a line of a script stopped the run: a false expectation, or a step that cannot happen.
	Stop *Stop `json:"stop,omitempty"`

	// Story is set if the clues follow one request, and are not events in their own words.
	Story bool `json:"story"`

	Finding *Finding `json:"finding,omitempty"`
	Opening Opening  `json:"opening"`
}

// Stop is the line at which a script stopped, and why.
type Stop struct {
	Line int    `json:"line"`
	Why  string `json:"why"`
}

// Clue is a moment that led to the failure, and what it means.
type Clue struct {
	Moment int    `json:"moment"`
	Text   string `json:"text"`
}

// gravity ranks checks by their claim to be a run's failure. Zero is no claim.
func gravity(check *record.Check) int {
	switch {
	case check == nil, check.Rule == record.Goal:
		return 0
	case check.Status == record.Fail && !check.Expected:
		return 3
	case check.Status == record.Inconclusive:
		return 2
	case check.Status == record.Fail:
		return 1
	default:
		return 0
	}
}

func (b *builder) explain() {
	more := strings.Join(b.cause.Remarks(), "\n")
	f := &Failure{
		Verdict: brief(b.cause.Verdict()), Summary: brief(b.cause.Summary()), More: fileio.PrintableText(more),
		OfHistory: b.cause.Rule == record.Linearizability,
		Expected:  b.cause.Expected, Moment: b.causeAt, Finding: b.shownFinding(),
	}
	if b.cause.Line > 0 {
		f.Stop = &Stop{b.cause.Line, brief(b.cause.Detail)}
	}
	f.Blamed = b.lanesOf(b.cause.Nodes)
	evidence := b.cause.Evidence
	if b.finding != nil && len(b.finding.Story) > 0 {
		evidence, f.Story = shortened(b.finding.Story), true
	}
	for _, clue := range evidence {
		if moment, found := b.momentOfClue(clue); found {
			f.Clues = append(f.Clues, Clue{moment, brief(clue.Text)})
			b.exhibit(moment)
			b.exhibit(b.prompter(moment))
		}
	}
	b.exhibit(f.Moment)
	b.exhibitSetting(f)
	if f.Opening = b.open(f); !f.Expected && !slices.ContainsFunc(f.Clues, b.isParticular) {
		b.exhibitLeadUp(f.Opening)
	}
	b.exhibitPrints(f.Opening)
	b.Failure, b.Verdict = f, f.Verdict
}

// shortened keeps the two ends of a story that has many attempts.
func shortened(story []record.Clue) []record.Clue {
	const kept = 7
	if len(story) <= 2*kept+2 {
		return story
	}
	ends := slices.Concat(story[:kept], story[len(story)-kept:])
	ends[kept].Text = fmt.Sprintf("(after %d more steps) %s", len(story)-2*kept, ends[kept].Text)
	return ends
}

// momentOfClue goes by the time for a step that lies between two events.
func (b *builder) momentOfClue(clue record.Clue) (moment int, found bool) {
	moment, found = b.momentOf[clue.Seq]
	for found && moment < b.now() && b.Moments[moment].At < clue.At && b.Moments[moment+1].At <= clue.At {
		moment++
	}
	return moment, found
}

// exhibit raises a moment to evidence. A message comes whole, and a reply with its request.
func (b *builder) exhibit(moment int) {
	if moment == None || b.Moments[moment].Level == Evidence {
		return
	}
	b.Moments[moment].Level = Evidence
	if index := b.Moments[moment].Message; index != None {
		m := &b.Messages[index]
		m.Routine = false
		b.exhibit(m.Sent)
		b.exhibit(m.Ended)
		if m.Request != None {
			b.exhibit(b.Messages[m.Request].Sent)
		}
	}
}

// prompter returns the arrival that made a node act: the last on its lane in that instant.
func (b *builder) prompter(moment int) int {
	act := b.Moments[moment]
	if !slices.Contains([]record.Kind{record.Role, record.Apply, record.Installed, record.Return}, act.Kind) {
		return None
	}
	for i := moment - 1; i >= 0 && b.Moments[i].At == act.At; i-- {
		if b.Moments[i].Kind == record.Delivered && b.Moments[i].Lane == act.Lane {
			return i
		}
	}
	return None
}

// How much is shown beside the clues.
const (
	maxUpheavals = 8
	maxLastDeeds = 3
)

// exhibitSetting adds the last elections, crashes and partitions among the
// clues. If no clue is of a command, as when a server hangs, it goes on to the
// failure itself, and adds the last that each blamed node did.
func (b *builder) exhibitSetting(f *Failure) {
	if len(f.Clues) == 0 {
		return
	}
	first, last := f.Clues[0].Moment, f.Clues[len(f.Clues)-1].Moment
	if slices.ContainsFunc(f.Clues, func(c Clue) bool { return isDeed(b.Moments[c.Moment]) }) {
		b.exhibitLast(maxUpheavals, first, last, isUpheaval)
		return
	}
	b.exhibitLast(maxUpheavals, first, f.Moment, isUpheaval)
	for _, lane := range f.Blamed {
		b.exhibitLast(maxLastDeeds, 0, f.Moment, func(m Moment) bool { return m.Lane == lane && isDeed(m) })
	}
}

func isUpheaval(m Moment) bool { return m.Message == None && (m.Mark == Election || m.Mark == Fault) }

func isDeed(m Moment) bool {
	return slices.Contains([]record.Kind{record.Start, record.Apply, record.Snapshot, record.Installed, record.Call, record.Return}, m.Kind)
}

func (b *builder) exhibitLast(count, first, last int, wanted func(Moment) bool) {
	for i := last; i >= first && count > 0; i-- {
		if b.Moments[i].Level != Evidence && wanted(b.Moments[i]) {
			b.exhibit(i)
			if isDeed(b.Moments[i]) {
				b.exhibit(b.prompter(i))
			}
			count--
		}
	}
}
