// Package report is the result of grading, and the formats that it is written
// in. JSON is the stored form: [Read] opens it, and [Merge] joins the reports
// of several machines.
package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/lab/record"
)

// Version is the version of the JSON format.
const Version = 1

// Status is the verdict on a test, a stage or a submission.
type Status string

// The verdicts.
const (
	Pass         Status = "pass"
	Fail         Status = "fail"
	Error        Status = "error" // did not build, or was refused
	Inconclusive Status = "inconclusive"
	Skipped      Status = "skipped"

	// These are of a student who is on the roster, and has no submission.
	Missing Status = "missing" // known to have handed in nothing
	Unknown Status = "unknown" // may have handed in something, as one of a team for example
	Excused Status = "excused"
)

// NotAttempted is the cause of a test that is skipped because its lab is missing, or a skeleton.
const NotAttempted = "the submission does not attempt this lab"

// Worse returns the more serious of two verdicts.
func Worse(a, b Status) Status {
	if a.gravity() < b.gravity() {
		return b
	}
	return a
}

func (s Status) gravity() int {
	return slices.Index([]Status{Excused, Skipped, Pass, Inconclusive, Unknown, Missing, Fail, Error}, s)
}

// Points is a score. It is always a whole number of hundredths.
type Points float64

// Plus adds without the drift of floating point.
func (p Points) Plus(q Points) Points { return Points(math.Round(float64(p+q)*100) / 100) }

func (p Points) String() string { return strconv.FormatFloat(float64(p), 'f', -1, 64) }

// Report is the grades of one run of the grader.
type Report struct {
	Version  int      `json:"version"`
	Settings Settings `json:"settings"`
	// Shard is set if the submissions are only a share of the class.
	Shard Shard `json:"shard,omitzero"`
	// Caveats says what this machine could not contain or repeat.
	Caveats []string `json:"caveats,omitempty"`
	// PassedOver is what lay among the submissions, and was not graded.
	PassedOver []PassedOver `json:"passed_over,omitempty"`
	// Picked says that the submissions were named one by one, and so may not be the whole class.
	Picked bool `json:"picked,omitempty"`
	// HasRoster says that they have been matched with a roster, and Gradebook is what that said of its assignments.
	HasRoster   bool         `json:"has_roster,omitempty"`
	Gradebook   Gradebook    `json:"gradebook,omitempty"`
	Submissions []Submission `json:"submissions"`
}

// Note adds a caveat, unless it is there.
func (r *Report) Note(caveat string) {
	if !slices.Contains(r.Caveats, caveat) {
		r.Caveats = append(r.Caveats, caveat)
	}
}

// PassedOver is a file or folder of a class that is no part of any grade.
type PassedOver struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Settings is all that a grade depends on, besides the code.
type Settings struct {
	Go    string `json:"go"`  // a seed holds for one release
	Lab   string `json:"lab"` // a hash of the scenarios and checks
	Seed  uint64 `json:"seed"`
	Seeds int    `json:"seeds"` // how many times the usual number
	Part  string `json:"part,omitempty"`
	Test  string `json:"test,omitempty"`
	// Rubric is a hash of the weights and rules. Credit and Layout are two of its settings.
	Rubric string `json:"rubric"`
	Credit string `json:"credit,omitempty"`
	Layout string `json:"layout,omitempty"`
}

// PerFault is the credit of the rubrics of version 2. It could reward missing work, and only stored scores have it.
const PerFault = "per-fault"

// Submission is one student's grade.
type Submission struct {
	Name             string  `json:"name"`
	Status           Status  `json:"status"`
	Score            Points  `json:"score"`
	MaxScore         Points  `json:"max_score"`
	SimulatedSeconds float64 `json:"simulated_seconds"`
	// Students is who handed it in, if a download or a roster says.
	Students []Student `json:"students,omitempty"`
	Site     Site      `json:"site,omitempty"`
	Stranger bool      `json:"stranger,omitempty"` // it matches no one on the roster
	Late     bool      `json:"late,omitempty"`     // it costs no points
	// Only says which tests the score is of, if --test chose some: "3B (replication)".
	Only string `json:"only,omitempty"`
	// Provisional says that some tests were not run, and so the score may change.
	Provisional bool      `json:"provisional,omitempty"`
	Override    *Override `json:"override,omitempty"`
	// Cause is that of the worst test with the submission's status.
	Cause  string `json:"cause,omitempty"`
	Layout string `json:"layout,omitempty"` // "MIT 2023-24"
	Root   string `json:"root,omitempty"`   // the folder of its Raft
	// Flags is what a person should look at. It costs no points.
	Flags []string `json:"flags,omitempty"`
	// Code is compared with that of the other submissions.
	Code []Code `json:"code,omitempty"`
	// Downloads is the packages of others that its code imports, which are not searched for flags.
	Downloads []string `json:"downloads,omitempty"`
	Stages    []Stage  `json:"stages"`
	// Deductions accounts for every point lost.
	Deductions []Deduction `json:"deductions,omitempty"`
	// Findings explain the failures. They have no part in any score. Only a
	// report from before there were any lacks the list.
	Findings []Finding `json:"findings,omitzero"`
	Tests    []Test    `json:"tests"`
	// Progress lists the stages and the command to run next, for a submission that is graded alone. It is not stored.
	Progress string `json:"-"`
}

// Deduction is points lost for one reason.
type Deduction struct {
	Points Points `json:"points"`
	Stage  string `json:"stage"`
	// Severity is set if the reason is a broken rule.
	Severity record.Severity `json:"severity,omitempty"`
	Reason   string          `json:"reason"`
	Tests    []string        `json:"tests"`
}

// Why gives "Election Safety (safety): elections/random and 2 more".
func (d Deduction) Why() string {
	why := d.Reason
	if d.Severity != "" {
		why += " (" + string(d.Severity) + ")"
	}
	if len(d.Tests) > 0 {
		why += ": " + d.Tests[0]
	}
	if len(d.Tests) > 1 {
		why += fmt.Sprintf(" and %d more", len(d.Tests)-1)
	}
	return why
}

// Stage sums up the tests of one stage of the coursework.
type Stage struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Score    Points `json:"score"`
	MaxScore Points `json:"max_score"`
}

// Test is the runs of one scenario, which stop at the first that fails.
type Test struct {
	Name   string `json:"name"`
	Part   string `json:"part"`
	Stage  string `json:"stage"`
	Status Status `json:"status"`
	// Seed is that of the run that did not pass, or else of the first.
	Seed uint64 `json:"seed"`
	Runs int    `json:"runs"`
	// Digest hashes the records of the runs.
	Digest string `json:"digest"`
	// Script is a hash of the script that was played, if the test is one of a rubric's own.
	Script string `json:"script,omitempty"`
	// Rule is the name of the broken rule alone. Cause starts with it, and may
	// have more lines, with the student's code and the events that led there.
	Rule  string `json:"rule,omitempty"`
	Cause string `json:"cause"`
	// Failure is the check that Rule and Cause describe. [Test.Enter] sets all three.
	Failure *record.Check `json:"failure,omitempty"`
	// Replay is a shell command that repeats the run.
	Replay string `json:"replay"`
	// StudentsReplay does that in the student's own folder. A rubric's script has none.
	StudentsReplay string `json:"students_replay,omitempty"`
	// Steps is the lines of a script that repeats the run, if no seed does. The student saves them as the command's FILE.
	Steps []string `json:"steps,omitempty"`
	// Record is the file that holds the run's record, if those were kept.
	Record   string    `json:"record,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
	// BeyondCourse marks a test with a fault or a cluster size that the course's own tests never have.
	BeyondCourse bool `json:"beyond_course,omitempty"`
	// Unscored marks a test that ran, and that the rubric does not count.
	Unscored bool `json:"unscored,omitempty"`
	// Unattempted marks a test that was skipped as [NotAttempted], and Required one that was skipped and so fails.
	Unattempted bool `json:"unattempted,omitempty"`
	Required    bool `json:"required,omitempty"`
	// NotRun marks a test that is inconclusive through no fault of the student's.
	NotRun bool `json:"not_run,omitempty"`
	// PastDeadline says that the grader's deadline, and not the machine, kept it from running.
	PastDeadline     bool    `json:"-"`
	SimulatedSeconds float64 `json:"simulated_seconds,omitempty"`
	// Score is what is left of the test's share. A test that passes loses
	// some of it if its stage earns nothing, or if the total is capped.
	Score    Points `json:"score"`
	MaxScore Points `json:"max_score"`
}

// Enter makes a check that did not pass the test's cause.
func (t *Test) Enter(failure *record.Check) {
	t.Failure, t.Rule, t.Cause = failure, failure.Name, failure.String()
}

// Skip marks the test as skipped.
func (t *Test) Skip(why string) { t.Status, t.Cause, t.Unattempted = Skipped, why, why == NotAttempted }

const requiredNote = ", and the rubric requires it"

// Require makes a skipped test fail, or undoes that. It leaves any other test alone.
func (t *Test) Require(isRequired bool) {
	switch {
	case isRequired && t.Status == Skipped:
		t.Required, t.Status, t.Cause = true, Fail, t.Cause+requiredNote
	case !isRequired && t.Required:
		t.Required, t.Status, t.Cause = false, Skipped, strings.TrimSuffix(t.Cause, requiredNote)
	}
}

// Warning is something tolerated. It is stored as its summary.
type Warning struct{ Rule, Summary string }

// Status returns the most serious verdict on any submission.
func (r *Report) Status() Status {
	status := Skipped
	for _, s := range r.Submissions {
		status = Worse(status, s.Status)
	}
	return status
}

// TestsOf returns the tests of one stage.
func (s *Submission) TestsOf(stage string) []Test {
	return slices.DeleteFunc(slices.Clone(s.Tests), func(t Test) bool { return t.Stage != stage })
}

// IsFailure reports whether the test ran, or should have, and did not pass.
func (t *Test) IsFailure() bool { return t.Status != Pass && t.Status != Skipped }

// Explanation is all that a student is told of a test.
func (t *Test) Explanation() string {
	lines := []string{t.Cause}
	for _, warning := range t.Warnings {
		lines = append(lines, "warning: "+warning.Summary)
	}
	if t.BeyondCourse && t.Status == Fail {
		lines = append(lines, "This test uses a kind of fault, or a cluster size, that the course's own tests never use.")
	}
	if t.Unscored && t.IsFailure() {
		lines = append(lines, "This test is unscored, so it costs nothing.")
	}
	if len(t.Steps) > 0 {
		lines = append(lines, "This script repeats the failure. Save it in a file, and give that file to the command below.", "  "+strings.Join(t.Steps, "\n  "))
	}
	if t.Replay != "" {
		lines = append(lines, "replay: "+t.Replay)
	}
	if t.Record != "" {
		lines = append(lines, "record: "+t.Record)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}

// Shard is share number Index, from 1, of Count. The zero value is the whole class.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Class is a hash of the names in the whole class.
	Class string `json:"class"`
}

// ParseShard reads "2/8".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(strings.TrimSpace(before))
	count, _ := strconv.Atoi(strings.TrimSpace(after))
	if shard := (Shard{Index: index, Count: count}); shard.isValid() {
		return shard, nil
	}
	return Shard{}, fmt.Errorf("the shard %q is not I/N with I from 1 to N, such as 2/8", text)
}

const maxShards = 10_000

func (s Shard) isValid() bool { return 1 <= s.Index && s.Index <= s.Count && s.Count <= maxShards }

// Holds reports whether the submission at this place in the class, from 0, is in the share.
func (s Shard) Holds(place int) bool { return s.Count == 0 || place%s.Count == s.Index-1 }
