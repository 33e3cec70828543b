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
		Use:   "bundle rubric|gradescope|classroom50|actions FILE",
		Short: "Write the default rubric, or what a course site needs to run the grader",
		Long: `Write the default rubric, or what a course site needs to run the grader.

  rubric       the default rubric, to edit
  gradescope   an autograder's zip, ready to upload
  classroom50  an autograder.py for Classroom 50
  actions      a workflow that grades a class in shards, and merges the reports

Each carries the rubric, and pins the Go on this machine and one seed. The zip holds
raftlab itself. The others download it, or build it. FILE must not exist.
docs/sites.md says what is safe to hand out.`,
		Example: `  raftlab bundle rubric rubric.toml
  raftlab bundle gradescope autograder.zip --rubric rubric.toml
  raftlab bundle classroom50 autograder.py --binary https://example.edu/course/raftlab
  raftlab bundle actions grade.yml --git https://example.edu/course/raftlab.git#v1`,
		ValidArgs: []string{"rubric", "gradescope", "classroom50", "actions"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("bundle takes one of rubric, gradescope, classroom50 and actions, and a FILE to write")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := os.Lstat(args[1]); !errors.Is(err, fs.ErrNotExist) {
				return cmp.Or(err, fmt.Errorf("%s is there already", args[1]))
			}
			if !cmd.Flags().Changed("seed") {
				flags.setup.Seed = bundle.DrawSeed()
			}
			kind := strings.ToLower(args[0])
			content, err := flags.content(cmd, kind, filepath.Dir(args[1]))
			if err != nil {
				return err
			}
			if err := fileio.WriteBytes(args[1], content); err != nil || kind == "rubric" {
				return err
			}
			cmd.PrintErrf("raftlab: the bundle grades with --seed %d. Give that to grade or bundle to get the same grades again.\n", flags.setup.Seed)
			return nil
		},
	}
	cmd.Flags().StringVar(&flags.rubric, "rubric", "", "carry this rubric `file` in place of the default")
	cmd.Flags().StringVar(&flags.setup.Binary, "binary", "",
		"a raftlab for Linux on amd64: for gradescope a `file` (default: this one), and else a URL or a path in the repository")
	cmd.Flags().StringVar(&flags.setup.Git, "git", "", "for actions, build raftlab from this repository, given as `URL[#TAG]`")
	cmd.Flags().Uint64Var(&flags.setup.Seed, "seed", 0, "grade every submission on this first seed (default: one drawn at random)")
	cmd.Flags().DurationVar(&flags.setup.Deadline, "deadline", 8*time.Minute, "for gradescope and classroom50, how `long` to grade; leave 2m of the site's limit")
	return cmd
}

// content returns a bundle that will be saved in folder.
func (f bundleFlags) content(cmd *cobra.Command, kind, folder string) (content []byte, err error) {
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
	case "actions":
		return actions(cmd, setup)
	case "classroom50":
		return classroom50(cmd, setup, folder)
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

func actions(cmd *cobra.Command, setup bundle.Setup) ([]byte, error) {
	if setup.Git == "" && setup.Binary == "" {
		setup.Binary = ".github/raftlab"
		cmd.PrintErrf("raftlab: note: commit a raftlab for Linux on amd64 as %s in your private repository, or give --git or --binary\n", setup.Binary)
	}
	return setup.Actions(), setup.CheckSource()
}

func classroom50(cmd *cobra.Command, setup bundle.Setup, folder string) ([]byte, error) {
	err := setup.CheckPublic(cmd.Context(), folder)
	if errors.Is(err, bundle.ErrUnchecked) {
		cmd.PrintErrf("raftlab: note: %v\nPut there only a raftlab from `make dist`. The autograder refuses any other.\n", err)
		err = nil
	}
	return setup.Classroom50(), err
}
