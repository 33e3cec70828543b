package page

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// Class is a folder that holds the class page, and a page for each failure.
type Class struct{ folder string }

// NewClass makes the folder ready, so that a wrong path shows before any grading.
func NewClass(folder string) (*Class, error) {
	return &Class{folder}, claim(folder, indexFile)
}

// SaveFailure writes the page of a run that did not pass. Many may be written at once.
// The page can be sent to its student: it has no path of this machine and no link to
// the class. A script of the rubric's gets no page, which would show it line by line.
func (c *Class) SaveFailure(submission string, test *report.Test, r *record.Record) error {
	if test.Stage == report.ScriptStage {
		return nil
	}
	shown := *r
	shown.Header.Replay = test.StudentsReplay
	return save(filepath.Join(c.folder, failureFile(submission, test)), &shown, setting{Subtitle: submission})
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// failureFile is plain enough for any file system and any URL. The hash tells
// apart the names that this makes alike.
func failureFile(submission string, test *report.Test) string {
	name := unsafeInName.ReplaceAllString(fmt.Sprintf("%.40s %s %d", submission, test.Name, test.Seed), "-")
	hash := sha256.Sum256([]byte(submission))
	return fmt.Sprintf("%s-%x.html", strings.Trim(name, "-"), hash[:4])
}

// SaveIndex writes the class page, and returns its path.
func (c *Class) SaveIndex(r *report.Report) (string, error) {
	view := classView{Report: r, Stages: stagesOf(r)}
	for i := range r.Submissions {
		view.Students = append(view.Students, c.student(i, &r.Submissions[i], view.Stages))
	}
	view.Mistakes = mistakesOf(view.Students)
	for _, m := range view.Mistakes {
		if err := c.saveLesson(m.Lesson); err != nil {
			return "", err
		}
	}
	index := filepath.Join(c.folder, indexFile)
	return index, fileio.Write(index, func(w io.Writer) error { return templates().ExecuteTemplate(w, "class.html", view) })
}

// saveLesson writes the recording of a lesson, if one is named.
func (c *Class) saveLesson(name string) error {
	if name == "" {
		return nil
	}
	lesson, err := traces.Find(name)
	if err != nil {
		return err
	}
	played, err := traces.Play(lesson.Name, lesson.Script)
	if err = cmp.Or(err, claim(c.folder, fileOf(lesson))); err != nil {
		return err
	}
	return save(filepath.Join(c.folder, fileOf(lesson)), played, setting{Subtitle: lesson.Question})
}

type classView struct {
	*report.Report
	Stages   []stageTally
	Mistakes []mistake
	Students []student
}

// stageTally counts the submissions that were graded on a stage.
type stageTally struct {
	Name           string
	Passed, Graded int
	points, worth  report.Points
}

// Mean gives "12.5/15", or "unscored".
func (t stageTally) Mean() string {
	if t.worth == 0 {
		return "unscored"
	}
	return fmt.Sprintf("mean %.1f/%.4g", float64(t.points)/float64(t.Graded), float64(t.worth)/float64(t.Graded))
}

type student struct {
	*report.Submission
	Anchor   string
	Cells    []cell // one for each of the class's stages
	Problems []problem
}

// Labels names the student's first few problems.
func (s student) Labels() (labels []string) {
	const few = 3
	for _, p := range s.Problems {
		if !slices.Contains(labels, p.Label()) {
			labels = append(labels, p.Label())
		}
	}
	if len(labels) > few+1 {
		return append(labels[:few], fmt.Sprintf("and %d more", len(labels)-few))
	}
	return labels
}

type cell struct {
	report.Stage
	Failed int // tests
}

func stagesOf(r *report.Report) []stageTally {
	var tallies []stageTally
	for _, s := range r.Submissions {
		for _, stage := range s.Stages {
			i := slices.IndexFunc(tallies, func(t stageTally) bool { return t.Name == stage.Name })
			if i < 0 {
				i, tallies = len(tallies), append(tallies, stageTally{Name: stage.Name})
			}
			if stage.Status != report.Skipped {
				tallies[i].Graded++
				tallies[i].points, tallies[i].worth = tallies[i].points+stage.Score, tallies[i].worth+stage.MaxScore
			}
			if stage.Status == report.Pass {
				tallies[i].Passed++
			}
		}
	}
	return slices.DeleteFunc(tallies, func(t stageTally) bool { return t.Graded == 0 })
}

func (c *Class) student(place int, s *report.Submission, stages []stageTally) student {
	shown := student{Submission: s, Anchor: fmt.Sprint("submission-", place+1), Problems: c.problemsOf(s)}
	for _, tally := range stages {
		next := cell{Stage: report.Stage{Status: report.Skipped}}
		if i := slices.IndexFunc(s.Stages, func(stage report.Stage) bool { return stage.Name == tally.Name }); i >= 0 {
			next = cell{s.Stages[i], len(slices.DeleteFunc(s.TestsOf(tally.Name), func(t report.Test) bool { return !t.IsFailure() }))}
		}
		shown.Cells = append(shown.Cells, next)
	}
	return shown
}

// pageOf asks the folder, since a class that resumes wrote some of its pages in an earlier sitting.
func (c *Class) pageOf(submission string, test *report.Test) string {
	file := failureFile(submission, test)
	if _, err := os.Stat(filepath.Join(c.folder, file)); err != nil || test.Status == report.Error {
		return ""
	}
	return file
}
