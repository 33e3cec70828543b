package stepper

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// chromeLines is the title, a rule, and the two lines of keys.
const chromeLines = 4

// A terminal this wide lists the script beside the panels, and one this tall tells more events.
const (
	wideTerminal = 130
	listingWidth = 44
	tallTerminal = 40
)

func (m *model) View() tea.View {
	footer := m.footer()
	room := max(0, m.height-2-len(footer))
	var body []string
	switch {
	case m.mode == reading:
		body = fill(strings.Split(m.pager.View(), "\n"), room)
	case m.Scripted() && m.width >= wideTerminal:
		body = m.body(m.width-listingWidth-3, room)
		for i, line := range fill(m.listing(room, m.quiz.on), room) {
			body[i] = pad(clip(line, listingWidth), listingWidth) + faint.Render(" │ ") + body[i]
		}
	default:
		body = m.body(m.width, room)
	}

	lines := slices.Concat([]string{m.title()}, body, []string{rule("", m.width)}, footer)
	for i := range lines {
		lines[i] = clip(lines[i], m.width)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (m *model) body(width, room int) []string {
	p := painter{place: &m.place, width: width, brief: true, roomy: m.height >= tallTerminal, quiz: m.quiz}
	return fill(stack(fit(p.panels(), room), width), room)
}

func fill(lines []string, room int) []string { return append(lines, make([]string, room)...)[:room] }

func (m *model) fillPager() {
	m.pager.SetWidth(m.width)
	m.pager.SetHeight(max(1, m.height-chromeLines))
	full := painter{place: &m.place, width: m.width, quiz: m.quiz}
	m.pager.SetContentLines(stack(append(full.panels(), full.fields()...), m.width))
}

func (m *model) title() string {
	name := heading.Render(m.Name)
	var notes string
	if len(m.earlier) > 0 {
		notes += fresh.Render(" what if")
	}
	if m.quiz.on {
		notes += fresh.Render(" predict")
	}
	if m.Cut {
		notes += bad.Render(" cut off")
	}
	if m.filter.Lane != timeline.None {
		notes += fresh.Render(" only " + m.Lanes[m.filter.Lane].Name)
	}
	position := m.position()
	room := m.width - ansi.StringWidth(position) - 1
	return pad(clip(name, max(8, room-ansi.StringWidth(notes)))+notes, room) + " " + position
}

func (p *place) position() string {
	return fmt.Sprintf("step %d/%d · event %d/%d · %s",
		p.StepAt(p.at)+1, len(p.Steps), p.at+1, len(p.Moments), record.Clock(p.Moments[p.at].At))
}

// footer is two lines, or more for a long status.
func (m *model) footer() []string {
	var first, second string
	switch m.mode {
	case stepping:
		first = keys("←→", "step", "↑↓", "event", "e", "election", "f", "fault", "a", "apply", "v", "violation", "E F A V", "back")
		second = keys("enter", "in full", "n", "node", "h", "hide")
		if m.Scripted() {
			second += "  " + keys(":", "what if", "u", "undo", "s", "save", "?", "predict")
		} else {
			second += "  " + keys("g G", "ends", "w", "wrong step", "p", "prints")
		}
		second += "  " + keys("q", "quit")
	case reading:
		first = fmt.Sprintf("This step in full: %.0f%%", 100*m.pager.ScrollPercent())
		second = keys("↑↓", "scroll", "pgup pgdn", "page", "esc", "back")
	case asking:
		first, second = keys("enter", "play this line from here, or switch this flaw", "esc", "back to stepping"), m.input.View()
	case guessing:
		first = "Next: " + bold.Render(m.quiz.step.Text) + "  " + keys("enter", "answer or skip", "esc", "back")
		second = m.input.View()
	case naming:
		first, second = keys("enter", "save the script", "esc", "cancel"), m.input.View()
	}
	if m.status != "" {
		return append(wrap(fresh.Render(m.status), m.width), second)
	}
	return []string{first, second}
}

// keys takes each key and then what it does.
func keys(pairs ...string) string {
	var hints []string
	for pair := range slices.Chunk(pairs, 2) {
		hints = append(hints, heading.Render(pair[0])+" "+pair[1])
	}
	return strings.Join(hints, "  ")
}

func rule(title string, width int) string {
	if title != "" {
		title = faint.Render("── ") + heading.Render(title) + " "
	}
	return title + faint.Render(strings.Repeat("─", max(0, width-ansi.StringWidth(title))))
}

func stack(panels []panel, width int) []string {
	var lines []string
	for _, p := range panels {
		if p.title != "" {
			lines = append(lines, rule(p.title, width))
		}
		lines = append(lines, p.lines...)
	}
	return lines
}

// fit shortens panels until they stack in so many lines. Each gives up what it
// can spare, the lowest first. If that is not enough, the optional ones go, and
// then the longest give up more.
func fit(panels []panel, room int) []panel {
	heights := make([]int, len(panels))
	for i, p := range panels {
		heights[i] = len(p.lines)
	}
	excess := len(stack(panels, 0)) - room
	for i, p := range slices.Backward(panels) {
		spare := max(0, min(excess, heights[i]-p.least))
		heights[i], excess = heights[i]-spare, excess-spare
	}
	for i, p := range slices.Backward(panels) {
		if excess > 0 && p.optional {
			return fit(slices.Delete(panels, i, i+1), room)
		}
	}
	for ; excess > 0 && len(heights) > 0 && slices.Max(heights) > 1; excess-- {
		heights[slices.Index(heights, slices.Max(heights))]--
	}
	for i := range panels {
		panels[i].shorten(heights[i])
	}
	return panels
}

// shorten says in the title how much is left out, or else at the end of the text.
func (p *panel) shorten(height int) {
	more := len(p.lines) - height
	if more == 0 {
		return
	}
	head := min(height, len(p.lines)-p.logged)
	p.lines = slices.Delete(p.lines, head, head+more)
	if p.title != "" {
		p.title += fmt.Sprintf(" +%d more", more)
	} else if height > 1 {
		p.lines[height-1] = faint.Render("… (enter shows the rest)")
	}
}
