package report

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/lab/record"
)

// ScriptStage is the stage of the rubric's own scripts, which students must not read.
const ScriptStage = "scripts"

// withheld stands for all that a run of a script has shown.
const withheld = "The course staff wrote this test, and its steps are not shown."

// ForStudent returns the submission without what is for the staff alone: the
// flags, the scripts, other students, and the paths of the machine that graded it.
// Whatever is written for one student starts from here.
func (s *Submission) ForStudent() *Submission {
	own := *s
	own.Flags, own.Code, own.Progress, own.Tests = nil, nil, "", slices.Clone(s.Tests)
	numbered := map[string]string{} // what each script is called, in place of its name
	for i, t := range s.Tests {
		own.Tests[i].Replay, own.Tests[i].Record = t.StudentsReplay, ""
		if t.Stage == ScriptStage {
			numbered[t.Name] = fmt.Sprintf("%s/%d", ScriptStage, len(numbered)+1)
			own.Tests[i] = t.verdictOnly(numbered[t.Name])
		}
	}
	if worst := own.Worst(); worst != nil {
		own.Cause = worst.Cause
	} else if s.Status == Unknown { // its cause may name the work of others
		own.Cause = "no submission was found under your name. If you handed one in, please tell the course staff"
	}

	own.Deductions = slices.Clone(s.Deductions)
	for i := range own.Deductions {
		own.Deductions[i].Tests = renamed(own.Deductions[i].Tests, numbered)
	}
	own.Findings = nil
	for _, f := range s.Findings {
		// A finding tells of the run of its first test.
		if len(f.Tests) > 0 && numbered[f.Tests[0]] == "" {
			f.Tests = renamed(f.Tests, numbered)
			own.Findings = append(own.Findings, f)
		}
	}
	return &own
}

func renamed(tests []string, names map[string]string) []string {
	tests = slices.Clone(tests)
	for i, test := range tests {
		if name, ok := names[test]; ok {
			tests[i] = name
		}
	}
	return tests
}

// verdictOnly keeps the points and the name of the broken rule. Anything else may
// quote the script, even a warning or the student's own panic.
func (t *Test) verdictOnly(name string) Test {
	shown := Test{
		Name: name, Part: t.Part, Stage: t.Stage, Status: t.Status, Rule: t.Rule,
		Unscored: t.Unscored, NotRun: t.NotRun, Score: t.Score, MaxScore: t.MaxScore,
	}
	switch {
	case t.Failure != nil:
		shown.Failure = &record.Check{Status: t.Failure.Status, Rule: t.Failure.Rule}
		shown.Cause = t.Rule + ". " + withheld
	case t.Runs == 0: // it was never played, as when the code does not build
		shown.Cause = t.Cause
	case t.IsFailure():
		shown.Cause = withheld
	}
	return shown
}
