package bundle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

// The kinds of bundle.
const (
	Rubric      = "rubric"
	Gradescope  = "gradescope"
	Classroom50 = "classroom50"
	Actions     = "actions"
)

// Kinds lists them.
func Kinds() []string { return []string{Rubric, Gradescope, Classroom50, Actions} }

// Order is a bundle that a TA has asked for. [Order.Save] fills in the rest of its Setup.
type Order struct {
	Setup
	Kind string
	// RubricFile is empty for the default rubric.
	RubricFile string
	// Note is told whatever the TA must still do or check.
	Note func(text string)
}

// Save writes the bundle to a file that must not exist.
func (o Order) Save(ctx context.Context, file string) error {
	if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fmt.Errorf("%s is there already", file))
	}
	if o.Deadline <= 0 {
		return errors.New("--deadline must be more than 0")
	}
	if err := o.readRubric(); err != nil {
		return err
	}
	content, err := o.content(ctx, filepath.Dir(file))
	if err != nil {
		return err
	}
	return fileio.WriteBytes(file, content)
}

func (o *Order) readRubric() error {
	if o.RubricFile == "" {
		o.Rubric = rubric.DefaultText()
		return nil
	}
	rules, err := rubric.Load(o.RubricFile)
	switch {
	case err != nil:
		return err
	case rules.Scripts == "" || o.Kind == Rubric:
	case o.Kind != Gradescope:
		return fmt.Errorf("the rubric names scripts, which only the gradescope bundle carries; for %s leave that line out", o.Kind)
	case !filepath.IsLocal(rules.Scripts):
		return fmt.Errorf("to be carried, the scripts must be in a folder below the rubric's, and not in %s", rules.Scripts)
	default:
		o.Scripts = map[string][]byte{}
		for _, script := range rules.Hidden() {
			o.Scripts[filepath.ToSlash(filepath.Join(rules.Scripts, filepath.Base(script.File)))] = script.Text
		}
	}
	o.Rubric, err = fileio.ReadText(o.RubricFile, 1)
	return err
}

// content returns a bundle that will be saved in folder.
func (o Order) content(ctx context.Context, folder string) (content []byte, err error) {
	if o.Kind == Rubric {
		return o.Rubric, nil
	}
	if o.Go, err = grade.GoRelease(ctx); err != nil {
		return nil, err
	}
	switch o.Kind {
	case Gradescope:
		return o.zip()
	case Actions:
		if o.Git == "" && o.Binary == "" {
			o.Binary = ".github/raftlab"
			o.Note(fmt.Sprintf("commit a raftlab for Linux on amd64 as %s in your private repository, or give --git or --binary", o.Binary))
		}
		return o.Actions(), o.CheckSource()
	case Classroom50:
		if err = o.CheckPublic(ctx, folder); errors.Is(err, ErrUnchecked) {
			o.Note(fmt.Sprintf("%v\nPut there only a raftlab from `make dist`. The autograder refuses any other.", err))
			err = nil
		}
		return o.Classroom50(), err
	}
	return nil, fmt.Errorf("there is no bundle %q; there are %s", o.Kind, strings.Join(Kinds(), ", "))
}

func (o Order) zip() ([]byte, error) {
	if o.Git != "" {
		return nil, errors.New("the zip holds raftlab itself, so it takes --binary and not --git")
	}
	self, _ := os.Executable() // if that is unknown, reading "" fails below
	binary, err := os.ReadFile(cmp.Or(o.Binary, self))
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = o.Gradescope(&archive, binary)
	return archive.Bytes(), err
}
