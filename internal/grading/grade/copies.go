package grade

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/scenario"
)

// referenceHashes has a line for each package of the reference, in this release and
// in earlier ones. A binary for students must not hold the reference's source.
//
//go:embed reference.txt
var referenceHashes string

func folderOf(work layout.Work) string {
	return path.Dir(slices.Min(slices.Collect(maps.Keys(work.Files))))
}

// noteCode flags what is the reference's, and keeps the hashes by which [report.Report.FlagCopies] compares a class.
// Two skeletons are the same too, so only a lab that passes a basic test is compared.
func (c *candidate) noteCode(graded *report.Submission) {
	var references []string
	for _, work := range c.work {
		switch {
		case slices.Contains(strings.Fields(referenceHashes), work.Hash):
			references = append(references, folderOf(work))
		case work.IsMain && passesBasics(graded, work.Layer):
			graded.Code = append(graded.Code, report.Code{Folder: folderOf(work), Hash: work.Hash})
		}
	}
	if references != nil {
		graded.Flags = append(graded.Flags, fmt.Sprintf("the code in %s is identical to the reference's", strings.Join(references, ", ")))
	}
}

func passesBasics(graded *report.Submission, layer layout.Layer) bool {
	return slices.ContainsFunc(graded.Tests, func(t report.Test) bool {
		s, err := scenario.Find(t.Name)
		return err == nil && s.Basic && t.Status == report.Pass && layout.LayerOf(s.Stage.Layer()) == layer
	})
}

// ownFiles returns the student's Go files, by their paths in the submission. A starter's that are untouched are left out.
func (c *candidate) ownFiles() (map[string][]byte, error) {
	skeleton, err := starter.New()
	files := map[string][]byte{}
	for _, work := range c.work {
		maps.Copy(files, work.Files)
	}
	maps.DeleteFunc(files, func(name string, text []byte) bool {
		return bytes.Equal(text, skeleton[path.Join(path.Base(path.Dir(name)), path.Base(name))])
	})
	return files, err
}
