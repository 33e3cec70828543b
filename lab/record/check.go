package record

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Status is the verdict of a check, or of a whole run.
type Status string

// The verdicts.
const (
	Pass         Status = "pass"
	Warn         Status = "warn" // tolerated, but worth knowing
	Fail         Status = "fail"
	Inconclusive Status = "inconclusive"
	Skipped      Status = "skipped" // the implementation has no such part
)

// Check is the result of holding a run to one rule. Its texts are for people. All
// that a program needs of it has a field, and [Check.Lines] puts the whole into words.
type Check struct {
	Status Status `json:"status"`
	Rule
	// Detail is one line: "n1 and n2 both lead term 3".
	Detail string `json:"detail,omitempty"`

	// Nodes are the servers and clients that it is about.
	Nodes []string `json:"nodes,omitempty"`
	// Index is the log index that it is about, Op the client's operation, and Line the script's line.
	Index int `json:"index,omitempty"`
	Op    int `json:"op,omitempty"`
	Line  int `json:"line,omitempty"`
	// Since is when a stall began: what was awaited has not happened from then on.
	Since time.Duration `json:"since,omitempty"`
	// Seen is what the check looked at, and what it found there.
	Seen Pair `json:"seen,omitzero"`

	// Where is the code that Detail speaks of, such as the two sides of a race.
	Where []Remark `json:"where,omitempty"`
	// More is what else was seen, such as the calls that led to a panic.
	More []Remark `json:"more,omitempty"`
	// Printed is the last line that the code printed, if it then ended the process.
	Printed string `json:"printed,omitempty"`
	// Evidence is the few events that led there, in order.
	Evidence []Clue `json:"evidence,omitempty"`

	// Expected marks a failure that a lesson set out to show.
	Expected bool `json:"expected,omitempty"`
}

// Remark is a few words, a place in the student's code, or both.
type Remark struct {
	Text string `json:"text,omitempty"`
	At   Place  `json:"at,omitzero"`
	// From is the line that called the function of At.
	From Place `json:"from,omitzero"`
	// IsAside says that this tells of something that the lab did, and not of where the failure showed.
	IsAside bool `json:"aside,omitempty"`
}

// String gives "chan send at raft/raft.go:120 in (*Raft).apply, from raft/raft.go:88".
func (r Remark) String() string {
	text := r.Text
	if r.At.File != "" && text != "" {
		text += " "
	}
	if r.At.File != "" {
		text += "at " + r.At.String()
	}
	if r.From.File != "" {
		text += fmt.Sprintf(", from %s:%d", r.From.File, r.From.Line)
	}
	return text
}

// Clue points at an event, and says what it means for a failure.
type Clue struct {
	Seq  int           `json:"seq"`
	At   time.Duration `json:"at"`
	Text string        `json:"text"`
}

// String gives the time and the text, in columns.
func (c Clue) String() string { return fmt.Sprintf("%8s  %s", Clock(c.At), c.Text) }

// Clock gives a virtual time as "1.204s".
func Clock(at time.Duration) string { return fmt.Sprintf("%.3fs", at.Seconds()) }

// say makes a text's first line the detail, and the others remarks.
func (c *Check) say(text string) {
	lines := strings.Split(text, "\n")
	c.Detail = lines[0]
	for _, line := range lines[1:] {
		c.More = append(c.More, Remark{Text: line})
	}
}

// Add adds a remark that names no place.
func (c *Check) Add(format string, args ...any) {
	c.More = append(c.More, Remark{Text: fmt.Sprintf(format, args...)})
}

// AtIndex sets the log index, and returns the check.
func (c *Check) AtIndex(index int) *Check {
	c.Index = index
	return c
}

// Places returns those of Where, and then those of More.
func (c *Check) Places() (places []Place) {
	for _, remark := range slices.Concat(c.Where, c.More) {
		if remark.At.File != "" && !remark.IsAside {
			places = append(places, remark.At)
		}
	}
	return places
}

// Relocated returns a copy in which each file has the name that path gives it.
func (c *Check) Relocated(path func(file string) string) *Check {
	moved := *c
	moved.Where, moved.More = slices.Clone(c.Where), slices.Clone(c.More)
	for _, remarks := range [][]Remark{moved.Where, moved.More} {
		for i, r := range remarks {
			remarks[i].At, remarks[i].From = r.At.Relocated(path), r.From.Relocated(path)
		}
	}
	return &moved
}

// Verdict gives the status as views head a check with it: "FAIL".
func (c *Check) Verdict() string {
	if c.Expected {
		return "FAILS AS EXPECTED"
	}
	return strings.ToUpper(string(c.Status))
}

// Summary gives the check in one line: "Election Safety (§5.2): n1 and n2 both lead term 3".
func (c *Check) Summary() string {
	summary := c.Name
	if c.Section != "" {
		summary += " (" + c.Section + ")"
	}
	if c.Line > 0 {
		summary += fmt.Sprint(": line ", c.Line)
	}
	if c.Detail != "" {
		summary += ": " + c.Detail
	}
	if len(c.Where) > 0 {
		summary += " (" + strings.Join(texts(c.Where), ", and ") + ")"
	}
	return summary
}

// Remarks gives the lines between the summary and the evidence.
func (c *Check) Remarks() []string {
	lines := texts(c.More)
	if c.Printed != "" {
		lines = append(lines, "it last printed: "+c.Printed)
	}
	return lines
}

// Lines gives the summary and, indented under it, the remarks and the evidence.
func (c *Check) Lines() []string {
	lines := []string{c.Summary()}
	for _, line := range append(c.Remarks(), texts(c.Evidence)...) {
		lines = append(lines, "  "+line)
	}
	return lines
}

// String joins the lines.
func (c *Check) String() string { return strings.Join(c.Lines(), "\n") }

func texts[T fmt.Stringer](values []T) (all []string) {
	for _, value := range values {
		all = append(all, value.String())
	}
	return all
}
