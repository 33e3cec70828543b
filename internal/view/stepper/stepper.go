// Package stepper walks through a record in a terminal, forwards and back, and
// lets the reader ask "what if" of a script from any of its events.
package stepper

import (
	"context"
	"io"

	"charm.land/bubbles/v2/textinput"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/internal/view/whatif"
	"github.com/raftlab/raftlab/lab/record"
)

// Run takes over a terminal until the reader quits.
func Run(ctx context.Context, r *record.Record, in io.Reader, out io.Writer) error {
	_, err := tea.NewProgram(newModel(r), tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithEnvironment(environment())).Run()
	return err
}

// mode says what the keys are for.
type mode int

const (
	stepping mode = iota
	reading       // the present step, with nothing left out
	asking        // for a line of script
	naming        // the file to save
	guessing      // what the next step will show
)

type model struct {
	branch
	earlier []branch // to undo back to
	later   []branch // to redo
	quiz    quiz

	mode          mode
	width, height int
	input         textinput.Model
	pager         viewport.Model
	status        string // a reply to the last key
	warned        bool   // the last key tried to quit with work unsaved
}

// branch is one run, and the reader's place in it. Each "what if" makes a new one.
type branch struct {
	place
	run     *whatif.Run
	unsaved bool
}

func newModel(r *record.Record) *model {
	run := whatif.Of(r)
	m := &model{branch: branch{place: newPlace(run.Timeline), run: run}, width: 80, height: 24, input: textinput.New(), pager: viewport.New()}
	look := textinput.StyleState{Prompt: bold, Placeholder: faint}
	m.input.SetStyles(textinput.Styles{Focused: look, Blurred: look})
	if f := m.Failure; f != nil && !f.Expected {
		m.goToOpening()
	}
	return m
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 { // a bare pseudo-terminal has no size
			m.width, m.height = msg.Width, msg.Height
			m.fillPager()
		}
	case tea.KeyPressMsg:
		return m, m.press(msg)
	case tea.PasteMsg:
		m.input, _ = m.input.Update(msg)
	}
	return m, nil
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	warned := m.warned
	m.status, m.warned = "", false
	switch name := key.String(); {
	case name == "ctrl+c", m.mode == stepping && name == "q":
		if !m.unsaved || warned {
			return tea.Quit
		}
		m.mode, m.warned, m.status = stepping, true, "Your what-if is not saved: s saves it, and q quits without it."
	case m.mode == stepping:
		m.step(name)
	case name == "esc", m.mode == reading && (name == "enter" || name == "q"):
		m.mode = stepping
	case m.mode == reading:
		m.pager, _ = m.pager.Update(key)
	case name == "enter" && m.mode == asking:
		m.ask(m.input.Value())
	case name == "enter" && m.mode == guessing:
		m.guess(m.input.Value())
	case name == "enter":
		m.save(m.input.Value())
	default:
		m.input, _ = m.input.Update(key)
	}
	return nil
}

var jumps = map[string]struct {
	mark      timeline.Mark
	direction int
}{
	"e": {timeline.Election, +1}, "E": {timeline.Election, -1},
	"f": {timeline.Fault, +1}, "F": {timeline.Fault, -1},
	"a": {timeline.Apply, +1}, "A": {timeline.Apply, -1},
	"v": {timeline.Violation, +1}, "V": {timeline.Violation, -1},
}

func (m *model) step(key string) {
	switch key {
	case "right", "space":
		if !m.beginGuessing() {
			m.stepForward()
		}
	case "left":
		m.goToStep(m.StepAt(m.at) - 1)
	case "down":
		m.goTo(m.Seek(m.filter, m.at, +1, ""))
	case "up":
		m.goTo(m.Seek(m.filter, m.at, -1, ""))
	case "home", "g":
		m.goToStep(0)
	case "end", "G":
		m.goToStep(len(m.Steps) - 1)
	case "n":
		m.nextLane()
	case "h":
		m.filter.Level = (m.filter.Level + 1) % timeline.Evidence
		m.status = "Hidden: " + [...]string{"nothing.", "heartbeats.", "log lines, and messages between servers."}[m.filter.Level]
	case "p":
		m.filter.Prints = !m.filter.Prints
	case "w":
		if !m.goToOpening() {
			m.status = "The run did not fail."
		}
	case "enter":
		m.mode = reading
		m.fillPager()
		m.pager.GotoTop()
	case ":":
		m.beginAsking()
	case "?":
		m.switchQuiz()
	case "s":
		m.beginNaming()
	case "u":
		m.undo()
	case "U":
		m.redo()
	default:
		if jump, ok := jumps[key]; ok && !m.goTo(m.Seek(m.filter, m.at, jump.direction, jump.mark)) {
			m.status = "There is no " + string(jump.mark) + " that way."
		}
	}
}
