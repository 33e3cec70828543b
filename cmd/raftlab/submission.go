package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/submission"
)

// submissionFlags says which submission at a path is meant, and how to read it.
type submissionFlags struct{ member, layout string }

func (f *submissionFlags) addTo(cmd *cobra.Command, path string) {
	cmd.Flags().StringVar(&f.member, "submission", "", "the submission's `name`, if "+path+" is a class")
	cmd.Flags().StringVar(&f.layout, "layout", "", "read the submission as the layout of this `name`: "+strings.Join(layout.Names(), ", "))
}

func (f *submissionFlags) find(grader *grade.Grader, path string) (submission.Source, error) {
	kind := submission.One
	if f.member != "" {
		kind = submission.Class
	}
	found, err := grader.Find([]string{path}, kind)
	if err != nil {
		return submission.Source{}, err
	}
	i := slices.IndexFunc(found.Sources, func(s submission.Source) bool { return f.member == "" || s.Name == f.member })
	if i < 0 {
		return submission.Source{}, fmt.Errorf("%s has no submission named %q", path, f.member)
	}
	source := found.Sources[i]
	source.Layout = f.layout
	return source, nil
}
