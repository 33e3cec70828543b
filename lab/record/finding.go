package record

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Finding is the cause of a failure, as far as it could be told. It explains a
// verdict, and never changes one.
type Finding struct {
	Severity Severity `json:"severity"`
	// Kind is the kind of mistake, in a few words that are the same for all code: "vote not saved".
	Kind string `json:"kind,omitempty"`
	// Summary says what went wrong: "n3 granted n2 a vote that it had not saved".
	Summary string `json:"summary"`
	// Cause is the same for findings that tell of one mistake in different runs.
	Cause string `json:"cause,omitempty"`
	// Certainty says what Summary and Where rest on.
	Certainty Certainty `json:"certainty"`
	// Forbids is the rule that the step breaks, with its place in the paper.
	Forbids string `json:"forbids,omitempty"`
	// Why says what the rule is for, and Lesson names the lesson that shows it.
	Why    string `json:"why,omitempty"`
	Lesson string `json:"lesson,omitempty"`
	// Where has at most three places in the student's files, likeliest first.
	Where []Place `json:"where"`

	// Node took the step At that time, just after the event numbered Seq.
	Node string        `json:"node,omitempty"`
	At   time.Duration `json:"at,omitempty"`
	Seq  int           `json:"seq,omitempty"`
	// Message is the ID of the message that the node was acting on, if any, and
	// ActingOn tells it.
	Message  int    `json:"message,omitempty"`
	ActingOn string `json:"acting_on,omitempty"`
	// Before and After are the node's state around the step, under the student's names.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Notes say more of the step, and of what followed from it.
	Notes []string `json:"notes,omitempty"`
	// Story follows the request at fault through its attempts, log slots and executions.
	Story []Clue `json:"story,omitempty"`
}

// Certainty is how much a finding claims.
type Certainty string

// The certainties, falling.
const (
	// WrongStep is a step that was seen to break a rule, about the term, the entry or the request at which this failure showed.
	WrongStep Certainty = "wrong-step"
	// Symptom is where the failure was seen to happen, as with a panic or a race.
	// The mistake may lie elsewhere.
	Symptom Certainty = "symptom"
	// Guess is code that had a part in the failure. The step at fault was not seen.
	Guess Certainty = "guess"
	// Undiagnosed has no places. A note says why.
	Undiagnosed Certainty = "none"
)

// Place is a line of the student's code.
type Place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"` // "(*Raft).RequestVote"
	Source   string `json:"source,omitempty"`
	Column   int    `json:"-"` // from 1, where it is known
}

// String gives "raft/election.go:38 in (*Raft).RequestVote".
func (p Place) String() string {
	if p.Function == "" {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d in %s", p.File, p.Line, p.Function)
}

// Relocated returns the place with the name that path gives its file.
func (p Place) Relocated(path func(file string) string) Place {
	if p.File != "" {
		p.File = path(p.File)
	}
	return p
}

// Inferred is a server's state as the lab has read it out of the student's
// structs. It is shown, and never judged.
type Inferred struct {
	// Raft has what could be told. Names says which parts those are.
	Raft    Raft  `json:"raft"`
	Applied int   `json:"applied,omitempty"`
	Next    []int `json:"next,omitempty"`
	Match   []int `json:"match,omitempty"`
	// Saved is the term, the vote and the log as they were at the last save.
	Saved *Raft `json:"saved,omitempty"`
	// Names gives the student's field for each of term, role, vote, log, commit,
	// applied, next and match that was found. Only a server's first event has it.
	Names map[string]string `json:"names,omitempty"`
	// Others is the other fields that have changed since the server's last such
	// event, by their paths. After a start it is all of them.
	Others []Pair `json:"others,omitempty"`
}

// Relocated returns a copy in which each file has the name that path gives it. Only Where names files.
func (f *Finding) Relocated(path func(file string) string) *Finding {
	moved := *f
	moved.Where = slices.Clone(f.Where)
	for i, place := range f.Where {
		moved.Where[i] = place.Relocated(path)
	}
	return &moved
}

// Finding returns the run's diagnosis, or nil.
func (r *Record) Finding() *Finding {
	for i := len(r.Events) - 1; i >= 0; i-- {
		if r.Events[i].Kind == Diagnosed {
			return r.Events[i].Finding
		}
	}
	return nil
}

// Headline gives the summary, and says how much it claims.
func (f *Finding) Headline() string {
	switch {
	case f.Certainty == WrongStep:
		return fmt.Sprintf("First wrong step, at %s: %s.", Clock(f.At), f.Summary)
	case f.Certainty == Symptom:
		return fmt.Sprintf("Where it showed: %s.", f.Summary)
	case f.Certainty == Guess:
		return fmt.Sprintf("The step at fault was not seen, so these places are a guess: %s.", f.Summary)
	case f.Kind != "":
		return fmt.Sprintf("No line can be named, but this was seen: %s.", f.Summary)
	default:
		return "There is no diagnosis."
	}
}

// Lines tells the finding, as the lines that follow a failure's summary.
func (f *Finding) Lines() []string {
	lines := []string{f.Headline()}
	add := func(format, text string) {
		if text != "" {
			lines = append(lines, fmt.Sprintf(format, text))
		}
	}
	for i, place := range f.Where {
		if i == 1 && f.Certainty == WrongStep {
			lines = append(lines, "  These lines had a part in it, and may be right:")
		}
		add("  %s", strings.TrimSpace(place.String()+"    "+place.Source))
	}
	add("  acting on: %s", f.ActingOn)
	add("  before: %s", f.Before)
	add("  after:  %s", f.After)
	add("The rule: %s.", f.Forbids)
	return slices.Concat(lines, f.Notes, texts(f.Story), f.Teaching())
}

// Teaching names the kind of mistake, says why its rule exists, and points to the lesson that shows it.
func (f *Finding) Teaching() (lines []string) {
	if f.Why != "" {
		lines = append(lines, fmt.Sprintf("Why %q matters: %s", f.Kind, f.Why))
	}
	if f.Lesson != "" {
		lines = append(lines, "A lesson shows it: raftlab trace run "+f.Lesson)
	}
	return lines
}
