package timeline

import (
	"slices"
	"strings"
	"unicode"

	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// Line is one line of a script, as it was played.
type Line struct {
	Text   string `json:"text"`
	Number int    `json:"number"`
	First  int    `json:"first"` // a moment
	// Step is what the line says. It is nil for the closing prose, and if the record's lines make no script.
	Step script.Step `json:"-"`
	Kind LineKind    `json:"kind,omitempty"`
	// Claim is what an expect line or a goal says, without its verb.
	Claim    string       `json:"claim,omitempty"`
	Expected *Expectation `json:"expected,omitempty"`
}

// LineKind tells apart the lines that views treat differently. Any other has none.
type LineKind string

// The kinds of line.
const (
	VersionLine LineKind = "version"
	SettingLine LineKind = "setting"
	GoalLine    LineKind = "goal"
	ExpectLine  LineKind = "expect"
	WaitLine    LineKind = "wait"
)

// NewLine describes a line of a script.
func NewLine(text string, number int, step script.Step) Line {
	l := Line{Text: text, Number: number, Step: step}
	_, afterVerb, _ := strings.Cut(text, " ") // in its writer's words, where a group is not yet its servers
	switch step.(type) {
	case script.Version:
		l.Kind = VersionLine
	case script.Setting:
		l.Kind = SettingLine
	case script.Goal:
		l.Kind, l.Claim = GoalLine, afterVerb
	case script.Expect:
		l.Kind, l.Claim = ExpectLine, afterVerb
	case script.Wait:
		l.Kind = WaitLine
	}
	return l
}

// stepsOf parses the lines that a record holds, and gives each one's step by its number.
func stepsOf(r *record.Record) map[int]script.Step {
	var text strings.Builder
	var numbers []int
	for _, e := range r.Events {
		if e.Kind == record.Step && e.Line > 0 && e.Text != "" {
			numbers = append(numbers, e.Line)
			text.WriteString(e.Text + "\n")
		}
	}
	steps := map[int]script.Step{}
	if parsed, err := script.Parse(text.String()); err == nil && len(parsed.Lines) == len(numbers) {
		for i, line := range parsed.Lines {
			steps[numbers[i]] = line.Step
		}
	}
	return steps
}

// Expectation is what an expect line looked at, and what it found.
type Expectation struct {
	Held     bool   `json:"held"`
	Question string `json:"question"` // "the term at n1 n2"
	Answer   string `json:"answer"`   // "3"
	// Choices are the possible answers if they are few, and Form is how the answer is written if not.
	Choices []string `json:"choices,omitempty"`
	Form    string   `json:"form,omitempty"`
}

// Goal is one of a challenge's, as it stands at the end of the run.
type Goal struct {
	Text     string `json:"text"`
	Met      bool   `json:"met"`
	Obstacle string `json:"obstacle,omitempty"` // "balance at n1: 110"
}

// IsSetup is true of a line that only declares something.
func (l Line) IsSetup() bool {
	return l.Kind == VersionLine || l.Kind == SettingLine || l.Kind == GoalLine
}

// Lines returns every line of the script that was played.
func (t *Timeline) Lines() (lines []Line) {
	for _, step := range t.Steps {
		lines = append(lines, step.Lines...)
	}
	return lines
}

// Accepts reports whether a guess is the answer, whatever its case, spaces and punctuation.
func (e Expectation) Accepts(guess string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"(),`, r) })
	}
	return slices.Equal(words(guess), words(e.Answer))
}

func (b *builder) addToDesign(line Line) {
	with, isOption := line.Step.(script.With)
	if _, isFlaw := line.Step.(script.Flaw); isFlaw || isOption && with.Option != script.SoftExpects {
		b.Design = append(b.Design, brief(line.Step.String()))
	}
}

// fold adds a line to the step before it, if it belongs there.
func (b *builder) fold(line Line, prose string) bool {
	if len(b.Steps) == 0 || line.Number == 0 || prose != "" || line.Kind != ExpectLine && !line.IsSetup() {
		return false
	}
	b.Moments[line.First].Level = Routine
	step := &b.Steps[len(b.Steps)-1]
	if step.Lines = append(step.Lines, line); step.Lines[0].Kind == VersionLine {
		step.Text, step.Kind = step.Lines[1].Text, step.Lines[1].Kind
	}
	return true
}

func (b *builder) addCheck(check *record.Check) {
	switch {
	case check.Rule == record.Goal:
		b.Goals = append(b.Goals, Goal{brief(check.Seen.Key), check.Status == record.Pass, brief(check.Seen.Value)})
	case check.Rule == record.Expectation && len(b.Steps) > 0:
		if lines := b.Steps[len(b.Steps)-1].Lines; len(lines) > 0 {
			lines[len(lines)-1].see(check)
		}
	}
	if gravity(check) > gravity(b.cause) {
		b.cause, b.causeAt = check, b.now()
	}
}

// see takes the checks of one line, which may name several servers. The first that is false stands for all.
func (l *Line) see(check *record.Check) {
	seen := &Expectation{Held: check.Status == record.Pass, Question: brief(check.Seen.Key), Answer: brief(check.Seen.Value)}
	switch was := l.Expected; {
	case was == nil, was.Held && !seen.Held:
		if expect, isExpect := script.Unwrapped(l.Step).(script.Expect); isExpect {
			seen.describe(expect.Claim)
		}
		l.Expected = seen
	case was.Held && len(check.Nodes) > 0:
		was.Question += " " + brief(check.Nodes[0])
	}
}

var answerForms = map[script.Property]string{
	script.Session: "(h, command, result), or none",
	script.Entries: "index@term …, or empty",
	script.Vote:    "a server, or none",
	script.Members: "voters n1 n2, learners n3",
	script.Config:  "config 2: serves 0-4, awaits 5, sends 6",
	script.Entry:   "a name, (s, q, command), no-op, or none",
}

// describe says how a reader may answer.
func (e *Expectation) describe(claim script.Claim) {
	var choices []string
	switch claim := claim.(type) {
	case script.Linearizable:
		choices = []string{script.Linearizable(true).String(), script.Linearizable(false).String()}
	case script.Broken:
		choices = []string{"broken", "unbroken"}
	case script.InvariantsHold:
		e.Form = "their names, or none"
	case script.Got:
		e.Form = "a value, OK, a code, or nothing"
	case script.State:
		if e.Form = answerForms[claim.Property]; claim.Property == script.Role && claim.Want == script.Down {
			choices = []string{"up", script.Down}
		} else if claim.Property == script.Role {
			choices = []string{"follower", "pre-candidate", "candidate", "leader"}
		}
	}
	if slices.Contains(choices, e.Answer) { // as it is not for a server that is down
		e.Choices = choices
	}
}

// gatherQuestions gives each expectation to the latest step that did something.
func (b *builder) gatherQuestions() {
	acting := &b.Steps[0]
	for i, step := range b.Steps {
		if len(step.Lines) > 0 && step.Lines[0].Kind != ExpectLine {
			acting = &b.Steps[i]
		}
		for _, line := range step.Lines {
			if line.Expected != nil && line.Expected.Question != "" {
				acting.Questions = append(acting.Questions, *line.Expected)
			}
		}
	}
}
