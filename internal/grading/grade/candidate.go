package grade

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

// candidate is a submission on its way through the grader.
type candidate struct {
	*Grader
	source submission.Source
	folder string // its own, within the scratch folder
	once   bool   // its packages are not worth keeping in the build cache

	layout   layout.Layout
	root     string
	notes    []string // on what else was handed in
	work     []layout.Work
	programs map[layout.Layer]*layout.Program
	// unassembled says why a layer has no program. One that is not attempted is in neither map.
	unassembled map[layout.Layer]error
	// stacks has what has been built, by each of its layers.
	stacks map[layout.Layer]*stack
}

// read makes a program of each layer. It is quick, and runs nothing.
func (g *Grader) read(source submission.Source) (*candidate, error) {
	if err := layout.CheckName(source.Layout); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(g.scratch, "submission")
	if err != nil {
		return nil, err
	}
	c := &candidate{
		Grader: g, source: source, folder: folder, layout: layout.Layout{Contract: layout.StarterLayout().Contract},
		programs: map[layout.Layer]*layout.Program{}, unassembled: map[layout.Layer]error{}, stacks: map[layout.Layer]*stack{},
	}
	if err := c.assemble(); isShortage(err) {
		return nil, errors.Join(fmt.Errorf("reading %s: %w", source.Name, err), c.discard())
	} else if err != nil {
		for _, layer := range c.layout.Layers() {
			c.unassembled[layer] = refusal{strings.ReplaceAll(err.Error(), folder, "")}
		}
	}
	return c, nil
}

func (c *candidate) assemble() error {
	tree, err := c.source.Open(c.folder)
	if err != nil {
		return err
	}
	defer tree.Close()
	project, err := layout.Read(tree, c.host, c.source.Layout)
	if err != nil {
		return err
	}
	c.layout, c.root, c.notes = project.Layout, tree.Raft, slices.Concat(tree.Notes, project.Notes)
	c.work = project.OwnWork()
	for _, layer := range c.layout.Layers() {
		if !project.Attempts(layer) {
			continue
		}
		if program, err := project.Assemble(layer); isShortage(err) {
			return err
		} else if err != nil {
			c.unassembled[layer] = refusal{err.Error()}
		} else {
			c.programs[layer] = program
		}
	}
	return nil
}

func (c *candidate) discard() error { return os.RemoveAll(c.folder) }

// fingerprint changes if anything does that could change the grade.
func (c *candidate) fingerprint() string {
	parts := []string{fmt.Sprint(c.layout, c.notes), c.root, c.source.Layout}
	for _, layer := range c.layout.Layers() {
		if program := c.programs[layer]; program != nil {
			parts = append(parts, program.Fingerprint())
		} else {
			parts = append(parts, fmt.Sprint(c.unassembled[layer]))
		}
	}
	return hash(parts...)
}

// describe fills in what was learned by reading the submission.
func (c *candidate) describe() report.Submission {
	s := report.Submission{Name: c.source.Name, Layout: c.layout.Name, Root: c.root}
	s.Flags = slices.Clone(c.notes)
	for _, layer := range c.layout.Layers() {
		if program := c.programs[layer]; program != nil {
			s.Flags, s.Downloads = union(s.Flags, slices.Concat(program.Flags, program.Unvendored)), union(s.Downloads, program.Downloads)
		}
	}
	return s
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// attempts reports whether the submission has more than a skeleton for a stage.
func (c *candidate) attempts(stage scenario.Stage) bool {
	layer := layout.LayerOf(stage.Layer())
	return c.programs[layer] != nil || c.unassembled[layer] != nil
}

// has reports whether the submission's layout has a stage.
func (c *candidate) has(stage scenario.Stage) bool {
	return stage.In(c.layout.Contract) && slices.Contains(c.layout.Layers(), layout.LayerOf(stage.Layer()))
}
