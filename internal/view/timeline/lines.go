package timeline

import (
	"slices"
	"strings"
	"unicode"

	"github.com/raftlab/raftlab/lab/record"
)

// Line is one line of a script, as it was played.
type Line struct {
	Text     string       `json:"text"`
	Number   int          `json:"number"`
	First    int          `json:"first"` // a moment
	Expected *Expectation `json:"expected,omitempty"`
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

// The rules of a script's own checks.
const (
	expectationRule = "Expectation"
	goalRule        = "Goal"
)

// Verb returns the first word, in lower case.
func (l Line) Verb() string {
	verb, _, _ := strings.Cut(l.Text, " ")
	return strings.ToLower(verb)
}

// IsSetup is true of a line that only declares something.
func (l Line) IsSetup() bool {
	return slices.Contains([]string{"version", "cluster", "with", "flaw"}, l.Verb()) ||
		slices.Contains([]string{"log", "term", "goal", "groups"}, l.Verb()) && !l.isClients()
}

// isClients tells a verb of version 2 from a client who has that name in an older script.
func (l Line) isClients() bool {
	words := strings.Fields(strings.ToLower(l.Text))
	return len(words) > 1 && slices.Contains(strings.Fields("get put append add withdraw read send status keep-alive close"), words[1])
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

// fold adds a line to the step before it, if it belongs there.
func (b *builder) fold(line Line, prose string) bool {
	if len(b.Steps) == 0 || line.Number == 0 || prose != "" || line.Verb() != "expect" && !line.IsSetup() {
		return false
	}
	b.Moments[line.First].Level = Routine
	step := &b.Steps[len(b.Steps)-1]
	if step.Lines = append(step.Lines, line); step.Lines[0].Verb() == "version" {
		step.Text = step.Lines[1].Text
	}
	return true
}

func (b *builder) addCheck(check *record.Check) {
	switch {
	case check.Rule == goalRule:
		b.Goals = append(b.Goals, Goal{brief(check.Seen.Key), check.Status == record.Pass, brief(check.Seen.Value)})
	case check.Rule == expectationRule && len(b.Steps) > 0:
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
		seen.describe()
		l.Expected = seen
	case was.Held:
		was.Question += " " + seen.Question[strings.LastIndex(seen.Question, " ")+1:]
	}
}

func (e *Expectation) describe() {
	for _, choices := range [][]string{
		{"linearizable", "not linearizable"}, {"broken", "unbroken"}, {"up", "down"}, {"follower", "pre-candidate", "candidate", "leader"},
	} {
		if slices.Contains(choices, e.Answer) {
			e.Choices = choices
		}
	}
	for start, form := range map[string]string{
		"the answer to ":     "a value, OK, a code, or nothing",
		"the session of ":    "(h, command, result), or none",
		"the log at ":        "index@term …, or empty",
		"the vote at ":       "a server, or none",
		"the configuration ": "voters n1 n2, learners n3",
		"entry ":             "a name, (s, q, command), no-op, or none",
		"broken invariants":  "their names, or none",
	} {
		if strings.HasPrefix(e.Question, start) {
			e.Form = form
		}
	}
}

// gatherQuestions gives each expectation to the latest step that did something.
func (b *builder) gatherQuestions() {
	acting := &b.Steps[0]
	for i, step := range b.Steps {
		if len(step.Lines) > 0 && step.Lines[0].Verb() != "expect" {
			acting = &b.Steps[i]
		}
		for _, line := range step.Lines {
			if line.Expected != nil && line.Expected.Question != "" {
				acting.Questions = append(acting.Questions, *line.Expected)
			}
		}
	}
}
