package stepper

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/timeline"
)

// quiz asks for the value of each expectation before its step is shown.
type quiz struct {
	on           bool
	step         *timeline.Step // the latest that was asked about
	guesses      []string
	right, asked int
}

func (m *model) switchQuiz() {
	if !m.Scripted() {
		m.status = "Only a lesson or a script has expectations to predict."
	} else if m.quiz.on = !m.quiz.on; m.quiz.on {
		m.status = "Predict: → now asks what a step will show before it shows that."
	}
}

// beginGuessing reports whether the next step has anything to ask.
func (m *model) beginGuessing() bool {
	next := m.StepAt(m.at) + 1
	if !m.quiz.on || m.at != m.currentStep().Last || next == len(m.Steps) || len(m.Steps[next].Questions) == 0 {
		return false
	}
	m.quiz.step, m.quiz.guesses = &m.Steps[next], nil
	m.promptForGuess()
	return true
}

func (m *model) promptForGuess() {
	q := m.quiz.step.Questions[len(m.quiz.guesses)]
	m.prompt(guessing, q.Question+"? ", q.Form+strings.Join(q.Choices, ", "), "")
}

func (m *model) guess(text string) {
	q := &m.quiz
	if q.guesses = append(q.guesses, strings.TrimSpace(text)); len(q.guesses) < len(q.step.Questions) {
		m.promptForGuess()
		return
	}
	for i, guess := range q.guesses {
		if guess != "" {
			q.asked++
		}
		if guess != "" && q.step.Questions[i].Accepts(guess) {
			q.right++
		}
	}
	m.mode = stepping
	m.stepForward()
}

// panel sets each guess beside the answer, once the step has been played.
func (q quiz) panel(p painter) panel {
	if q.step != &p.Steps[p.StepAt(p.at)] || len(q.guesses) < len(q.step.Questions) {
		return panel{}
	}
	var lines []string
	for i, question := range q.step.Questions {
		told := question.Question + ": " + question.Answer
		switch guess := q.guesses[i]; {
		case guess == "":
			lines = append(lines, p.entry("  ", told)...)
		case question.Accepts(guess):
			lines = append(lines, p.entry(good.Render("✓ "), told)...)
		default:
			lines = append(lines, p.entry(bad.Render("✕ "), told+", not "+fileio.PrintableLine(guess))...)
		}
	}
	return panel{title: fmt.Sprintf("Your predictions (%d of %d right so far)", q.right, q.asked), lines: lines, least: len(lines)}
}
