package delivery

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
)

// Admit comes before a class is graded. It takes the TA's own files out of the class, and
// finds from the names alone what would keep the report from being written.
// Folders are where other output of this grade goes.
func (d *Delivery) Admit(class *submission.Found, folders ...string) error {
	output := d.options.Output
	class.PassOver(slices.Concat(d.rubricFiles(), []string{d.options.Feedback}, folders)...)
	// A file that is there already may be a student's, unless an earlier grade has marked its folder.
	if _, err := os.Lstat(output); errors.Is(err, fs.ErrNotExist) && class.PassOver(output) {
		if err := fileio.MarkOutput(filepath.Dir(output)); err != nil {
			return err
		}
	}

	var blank report.Report
	for _, source := range class.Sources {
		// Whatever a class's students have handed in is theirs, even if it looks like a report.
		if err := fileio.Spare(output, nil, source.Places()...); err != nil && class.HasClass {
			return err
		}
		blank.Submissions = append(blank.Submissions, report.Submission{Name: source.Name, Students: slices.Clone(source.Students), Site: source.Site})
	}
	if err := d.applySheets(&blank); err != nil {
		return err
	}
	_, err := d.format.Fits(&blank)
	return err
}
