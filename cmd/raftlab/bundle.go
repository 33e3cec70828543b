package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/semver"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/bundle"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/rubric"
)

type bundleFlags struct{ rubric, binary string }

func bundleCommand() *cobra.Command {
	var flags bundleFlags
	cmd := &cobra.Command{
		Use:   "bundle rubric|gradescope|classroom|actions FILE",
		Short: "Write the default rubric, or what a course site needs to run the grader",
		Long: `Write the default rubric, or what a course site needs to run the grader.

  rubric      the default rubric, to edit
  gradescope  an autograder's zip, ready to upload
  classroom   a workflow that grades a student's repository for GitHub Classroom
  actions     a workflow that grades a class in shards, and merges the reports

Each carries the rubric, and pins the Go on this machine. FILE must not exist.`,
		Example: `  raftlab bundle rubric rubric.toml
  raftlab bundle gradescope autograder.zip --rubric rubric.toml`,
		ValidArgs: []string{"rubric", "gradescope", "classroom", "actions"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("bundle takes one of rubric, gradescope, classroom and actions, and a FILE to write")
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
	cmd.Flags().StringVar(&flags.binary, "binary", "", "for gradescope, a raftlab `file` for Linux on amd64 (default: this one)")
	return cmd
}

func (f bundleFlags) content(cmd *cobra.Command, kind string) (content []byte, err error) {
	setup := bundle.Setup{Rubric: rubric.DefaultText(), Raftlab: installableVersion()}
	if f.rubric != "" {
		if _, err := rubric.Load(f.rubric); err != nil {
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
		return setup.Classroom(), nil
	case "actions":
		return setup.Actions(), nil
	case "gradescope":
		return f.gradescope(setup)
	}
	return nil, fmt.Errorf("there is no bundle %q; there are %s", kind, strings.Join(cmd.ValidArgs, ", "))
}

func (f bundleFlags) gradescope(setup bundle.Setup) ([]byte, error) {
	self, _ := os.Executable() // if that is unknown, reading "" fails below
	binary, err := os.ReadFile(cmp.Or(f.binary, self))
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = setup.Gradescope(&archive, binary)
	return archive.Bytes(), err
}

// installableVersion is this binary's version, if go install could fetch that.
func installableVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && semver.IsValid(info.Main.Version) && semver.Build(info.Main.Version) == "" {
		return info.Main.Version
	}
	return "latest"
}
