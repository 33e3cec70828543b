package stepper

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// panel is one part of the screen.
type panel struct {
	title string
	lines []string
	// A panel that lacks room tries to keep at least so many lines. It keeps
	// those above its log, if it ends in one, and then the latest of the log.
	least, logged int
	optional      bool // it goes before any other has less than its least
}

// painter words the panels of a place. If told to be brief, it gives each
// event, message and client one line.
type painter struct {
	*place
	width int
	brief bool
	// roomy is set on a tall terminal, where the events go back past the present step.
	roomy bool
	quiz  quiz
}

// panels lists them from top to bottom.
func (p painter) panels() []panel {
	all := []panel{p.story(), p.quiz.panel(p), p.goals(), p.failure(), p.servers(), p.entries(), p.clients(), p.flying(), p.events()}
	if p.filter.Prints {
		all = []panel{p.events()}
	} else if p.brief && p.isAtFailure() { // the clues need the room
		all = []panel{p.story(), p.quiz.panel(p), p.goals(), p.failure(), p.servers(), p.events()}
	}
	return slices.DeleteFunc(all, func(one panel) bool { return len(one.lines) == 0 })
}

func (p painter) entry(label, text string) []string {
	if p.brief {
		return []string{label + text}
	}
	return hang(label, text, p.width)
}

func (p painter) failure() panel {
	f := p.Failure
	if f == nil || (p.at < f.Moment || p.StepAt(p.at) != p.StepAt(f.Moment)) && !p.isAtFailure() {
		return panel{}
	}
	lines := wrap(bad.Render(f.Verdict)+" "+f.Summary, p.width)
	if f.Finding != nil {
		lines = append(lines, wrap(bold.Render(f.Finding.Lines[0]), p.width)...)
		for _, line := range f.Finding.Lines[1:] {
			lines = append(lines, p.entry("", line)...)
		}
	}
	if f.More != "" {
		lines = append(lines, wrap(f.More, p.width)...)
	}
	for _, clue := range f.Clues {
		lines = append(lines, p.entry(p.clock(clue.Moment), clue.Text)...)
	}
	return panel{title: "Violation", lines: lines, least: 12, logged: len(f.Clues)}
}

func (p painter) clock(moment int) string {
	return faint.Render(fmt.Sprintf("%8s ", record.Clock(p.Moments[moment].At)))
}

func (p painter) servers() panel {
	title, key := "Servers", "index@term, │ commit point, * changed"
	if p.Opaque {
		key = "latest applies, * changed"
	}
	if p.Inferred {
		title += ", as read from your structs"
	}
	title += " (" + key + ")"
	var lines []string
	for _, lane := range p.lanes(true) {
		label := bold.Render(lane.Name) + " " + pad(p.standing(lane), 19) + " " + p.vote(lane)
		lines = append(lines, label+p.log(lane, label))
	}
	lines = slices.Concat(lines, p.shared(p.facts), p.shared(p.members), p.shards(), p.network(), p.outlooks())
	return panel{title: title, lines: lines, least: len(lines)}
}

func (p painter) standing(lane *timeline.Lane) string {
	words := func(s timeline.Standing) string {
		switch {
		case s.Role == timeline.Down:
			return s.Role
		case s.Frozen:
			s.Role = "frozen " + s.Role
		}
		return fmt.Sprintf("%-8s term %d", s.Role, s.Term)
	}
	now := lane.Standing.At(p.at)
	switch text := words(now); {
	case p.since != timeline.None && text != words(lane.Standing.At(p.since)):
		return marked(text, true)
	case now.Role == timeline.Leader:
		return good.Render(text)
	case now.Role == timeline.Down:
		return bad.Render(text)
	default:
		return text
	}
}

// fields is too long for anywhere but the pager.
func (p painter) fields() (panels []panel) {
	for _, lane := range p.lanes(true) {
		var lines []string
		before := lane.FieldsAt(p.since)
		for _, field := range lane.FieldsAt(p.at) {
			lines = append(lines, hang("  ", marked(field, !slices.Contains(before, field)), p.width)...)
		}
		if lines != nil {
			panels = append(panels, panel{title: "Other fields of " + lane.Name, lines: lines})
		}
	}
	return panels
}

// shared gives servers that agree one line between them, so that any that differs stands out.
func (p painter) shared(factsOf func(*timeline.Lane) []string) []string {
	type group struct{ names, facts []string }
	var groups []group
	for _, lane := range p.lanes(true) {
		facts := factsOf(lane)
		if i := slices.IndexFunc(groups, func(g group) bool { return slices.Equal(g.facts, facts) }); i >= 0 {
			groups[i].names = append(groups[i].names, lane.Name)
		} else if facts != nil {
			groups = append(groups, group{[]string{lane.Name}, facts})
		}
	}
	var lines []string
	for _, g := range groups {
		lines = append(lines, flow(bold.Render(strings.Join(g.names, " "))+"  ", g.facts, p.width)...)
	}
	return lines
}

func (p painter) facts(lane *timeline.Lane) []string {
	var facts []string
	before := lane.Facts.At(p.since)
	for _, fact := range lane.Facts.At(p.at) {
		facts = append(facts, marked(fact, !slices.Contains(before, fact)))
	}
	return facts
}

func (p painter) clients() panel {
	var lines []string
	for _, lane := range p.lanes(false) {
		seen := p.facts(lane)
		if p.brief {
			seen = seen[max(0, len(seen)-2):]
		}
		if lane.Standing.At(p.at).Role == timeline.Down {
			seen = append(seen, bad.Render("(down)"))
		}
		if len(seen) > 0 {
			lines = append(lines, hang(bold.Render(lane.Name)+" ", strings.Join(seen, "; "), p.width)...)
		}
	}
	return panel{title: "Clients", lines: lines, least: 3}
}

func (p painter) flying() panel {
	var lines []string
	for _, m := range p.InFlight(p.filter, p.at) {
		text := p.Route(m)
		if p.Scripted() {
			text = fmt.Sprintf("#%d %s", m.ID, text)
		}
		if m.Late {
			text += " (late)"
		}
		if m.Copy {
			text += " (copy)"
		}
		lines = append(lines, p.entry("", text+" "+faint.Render(m.Fields))...)
	}
	return panel{title: "In flight", lines: lines, least: 1}
}

// maxEvents is how many of a step's events are looked at. A scenario's step may have thousands.
const maxEvents = 200

// events tells the step so far. The reader's own event comes last, and in full.
// A whole line of a script is better told in outline.
func (p painter) events() panel {
	first, moment, filter := p.currentStep().First, p.at, p.filter
	byEvent := p.since == p.at-1 && (!filter.Prints || p.Shows(filter, p.at))
	if filter.Prints || p.roomy {
		first = 0
	}
	if !byEvent {
		if p.brief && !p.roomy && p.Scripted() && filter.Level == timeline.Detail {
			filter.Level = timeline.Outline
		}
		moment = p.Seek(filter, p.at+1, -1, "")
	}
	var blocks [][]string
	for ; moment >= first && len(blocks) < maxEvents; moment = p.Seek(filter, moment, -1, "") {
		switch {
		case p.Moments[moment].Kind == record.Step && p.roomy:
			if step := p.Steps[p.StepAt(moment)]; step.Text != "" && (len(step.Lines) == 0 || step.Lines[0].First == moment) {
				blocks = append(blocks, p.entry(p.clock(moment)+" ", heading.Render("> "+step.Text)))
			}
		case p.Moments[moment].Kind == record.Step, p.Failure != nil && moment == p.Failure.Moment, p.isAtFailure() && p.Moments[moment].Kind == record.Diagnosed: // told above
		case moment == p.at && byEvent:
			blocks = append(blocks, hang(p.clock(moment)+"▸", p.event(moment, true), p.width))
		default:
			blocks = append(blocks, p.entry(p.clock(moment)+" ", p.event(moment, false)))
		}
	}
	if moment >= first {
		blocks = append(blocks, []string{faint.Render("… and earlier events")})
	}
	slices.Reverse(blocks)
	title := "Events of this step"
	if p.roomy {
		title = "Events"
	}
	title += [...]string{"", " (no heartbeats)", " (outline)"}[filter.Level]
	if filter.Prints {
		title = "Prints alone"
		if blocks == nil {
			blocks = [][]string{{faint.Render("Nothing has been printed so far.")}}
		}
	}
	lines := slices.Concat(blocks...)
	return panel{title: title, lines: lines, least: 2, logged: len(lines), optional: p.Scripted() && !byEvent && !filter.Prints}
}

func (p painter) event(moment int, current bool) string {
	m := p.Moments[moment]
	text := m.Text
	switch {
	case m.Mark == timeline.Violation:
		text = bad.Render(text)
	case current:
		text = bold.Render(text)
	}
	if m.Message != timeline.None && (current || m.Kind == record.Sent) {
		text += " " + faint.Render(p.Messages[m.Message].Fields)
	}
	return text
}
