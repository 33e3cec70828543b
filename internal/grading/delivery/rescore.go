package delivery

import (
	"os"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Rescore scores a stored report again, if a rubric is named.
func (d *Delivery) Rescore(stored *report.Report) error {
	scores, wasPerFault := stored.Scores(), stored.WasScoredPerFault()
	if d.rubric == nil {
		if wasPerFault {
			d.say(`note: these scores were stored under "per-fault" credit, which could reward missing work. ` +
				"They are kept as they are. To correct them, give your rubric as --rubric; raftlab bundle rubric writes the default")
		}
		return nil
	}
	if err := d.rubric.Rescore(stored); err != nil {
		return err
	}
	if wasPerFault {
		d.noteChanges(scores, stored)
	}
	for _, note := range d.rubric.Notes() {
		d.say("note: %s", note)
	}
	return nil
}

// NoteRegraded names each score that a new grade changes, if the report
// that it is about to replace was scored under per-fault credit.
func (d *Delivery) NoteRegraded(graded *report.Report) {
	if info, err := os.Stat(d.options.Output); err != nil || !info.Mode().IsRegular() || d.format.Name != "json" {
		return
	}
	if earlier, err := report.Read(d.options.Output); err == nil && earlier.WasScoredPerFault() {
		d.noteChanges(earlier.Scores(), graded)
	}
}

func (d *Delivery) noteChanges(stored map[string]string, graded *report.Report) {
	scores := graded.Scores()
	for _, s := range graded.Submissions {
		if was, now := stored[s.Name], scores[s.Name]; was != "" && now != "" && was != now {
			d.say("changed: %s has %s; the score that was stored under per-fault credit is %s", s.Name, now, was)
		}
	}
}
