package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/bundle"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

type bundleFlags struct {
	rubric string
	setup  bundle.Setup
}

func bundleCommand() *cobra.Command {
	var flags bundleFlags
	cmd := &cobra.Command{
		Use:   "bundle rubric|gradescope|classroom|classroom50|actions FILE",
		Short: "Write the default rubric, or what a course site needs to run the grader",
		Long: `Write the default rubric, or what a course site needs to run the grader.

  rubric       the default rubric, to edit
  gradescope   an autograder's zip, ready to upload
  classroom50  an autograder.py for Classroom 50
  classroom    a workflow that grades a student's repository for GitHub Classroom
  actions      a workflow that grades a class in shards, and merges the reports

Each carries the rubric, and pins the Go on this machine. The zip holds raftlab
itself. The others get it from --git or --binary. FILE must not exist.`,
		Example: `  raftlab bundle rubric rubric.toml
  raftlab bundle gradescope autograder.zip --rubric rubric.toml
  raftlab bundle actions grade.yml --git https://example.edu/course/raftlab.git#v1`,
		ValidArgs: []string{"rubric", "gradescope", "classroom50", "classroom", "actions"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("bundle takes one of rubric, gradescope, classroom50, classroom and actions, and a FILE to write")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := os.Lstat(args[1]); !errors.Is(err, fs.ErrNotExist) {
				return cmp.Or(err, fmt.Errorf("%s is there already", args[1]))
			}
			content, err := flags.content(cmd, strings.ToLower(args[0]))
			if err != nil {
				return err
			}
			return fileio.WriteBytes(args[1], content)
		},
	}
	cmd.Flags().StringVar(&flags.rubric, "rubric", "", "carry this rubric `file` in place of the default")
	cmd.Flags().StringVar(&flags.setup.Binary, "binary", "",
		"a raftlab for Linux on amd64: for gradescope a `file` (default: this one), and else a URL or a path in the repository")
	cmd.Flags().StringVar(&flags.setup.Git, "git", "", "build raftlab on the site from this repository, given as `URL[#TAG]`")
	cmd.Flags().DurationVar(&flags.setup.Deadline, "deadline", 8*time.Minute, "for gradescope and classroom50, how `long` to grade; leave 2m of the site's limit")
	return cmd
}

func (f bundleFlags) content(cmd *cobra.Command, kind string) (content []byte, err error) {
	setup := f.setup
	if setup.Rubric = rubric.DefaultText(); setup.Deadline <= 0 {
		return nil, errors.New("--deadline must be more than 0")
	}
	if f.rubric != "" {
		rules, err := rubric.Load(f.rubric)
		if err != nil {
			return nil, err
		}
		if setup.Scripts, err = carriedScripts(rules, kind); err != nil {
			return nil, err
		}
		if setup.Rubric, err = fileio.ReadText(f.rubric, 1); err != nil {
			return nil, err
		}
	}
	if kind == "rubric" {
		return setup.Rubric, nil
	}
	if setup.Go, err = grade.GoRelease(cmd.Context()); err != nil {
		return nil, err
	}
	switch kind {
	case "classroom":
		return fetching(cmd, setup, ".github/raftlab", "in the repository", bundle.Setup.Classroom)
	case "actions":
		return fetching(cmd, setup, ".github/raftlab", "in the repository", bundle.Setup.Actions)
	case "classroom50":
		return fetching(cmd, setup, "raftlab", "beside autograder.py", bundle.Setup.Classroom50)
	case "gradescope":
		return gradescope(setup)
	}
	return nil, fmt.Errorf("there is no bundle %q; there are %s", kind, strings.Join(cmd.ValidArgs, ", "))
}

func carriedScripts(rules *rubric.Rubric, kind string) (map[string][]byte, error) {
	switch {
	case rules.Scripts == "" || kind == "rubric":
		return nil, nil
	case kind != "gradescope":
		return nil, fmt.Errorf("the rubric names scripts, which only the gradescope bundle carries; for %s leave that line out", kind)
	case !filepath.IsLocal(rules.Scripts):
		return nil, fmt.Errorf("to be carried, the scripts must be in a folder below the rubric's, and not in %s", rules.Scripts)
	}
	scripts := map[string][]byte{}
	for _, script := range rules.Hidden() {
		scripts[filepath.ToSlash(filepath.Join(rules.Scripts, filepath.Base(script.File)))] = script.Text
	}
	return scripts, nil
}

func gradescope(setup bundle.Setup) ([]byte, error) {
	if setup.Git != "" {
		return nil, errors.New("the zip holds raftlab itself, so it takes --binary and not --git")
	}
	self, _ := os.Executable() // if that is unknown, reading "" fails below
	binary, err := os.ReadFile(cmp.Or(setup.Binary, self))
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = setup.Gradescope(&archive, binary)
	return archive.Bytes(), err
}

// fetching writes a bundle that gets raftlab on the site.
func fetching(cmd *cobra.Command, setup bundle.Setup, usual, where string, write func(bundle.Setup) []byte) ([]byte, error) {
	if setup.Git == "" && setup.Binary == "" {
		setup.Binary = usual
		cmd.PrintErrf("raftlab: note: commit a raftlab for Linux on amd64 as %s %s, or give --git or --binary\n", usual, where)
	}
	return write(setup), setup.CheckSource()
}
