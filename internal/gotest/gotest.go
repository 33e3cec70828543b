// Package gotest runs anyone's Go tests, unmodified, in virtual time. Each test
// and seed has a process of its own, built with the same overlay as the lab's workers.
package gotest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/grading/report"
	"github.com/raftlab/raftlab/internal/lab/overlay"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// Options say which tests to run, and how.
type Options struct {
	// Dir is the folder in which the patterns of Packages are read.
	Dir      string
	Packages []string
	// Run is as go test's -run.
	Run string

	Seed        uint64
	Seeds, Jobs int
	Shard       report.Shard
	Race, Debug bool
	// Timeout is for each test, in virtual time.
	Timeout time.Duration

	// Prints gets all that the test prints, if there is only one run.
	Prints io.Writer
}

// Session has the tests built.
type Session struct {
	Options
	scratch string
	tools   *suite.Toolchain
	mode    mode
	// own has the folder of each of the user's packages, by its import path.
	own   map[string]string
	tests []test
}

type test struct {
	name string
	// pkg is its package as a command names it: "./raft".
	pkg, dir, binary string
}

// BuildError is a package that the compiler refused.
type BuildError struct{ Package, Output string }

func (e *BuildError) Error() string { return e.Package + " does not build:\n" + e.Output }

// Build compiles the tests. It keeps files in scratch, and writes nothing in the user's folder.
func Build(ctx context.Context, o Options, scratch string) (s *Session, err error) {
	s = &Session{Options: o, scratch: scratch, own: map[string]string{}}
	pattern, _, _ := strings.Cut(o.Run, "/")
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	// An overlay names files as the go command sees them, and that is past any link.
	if s.Dir, err = filepath.EvalSymlinks(o.Dir); err != nil {
		return nil, err
	}
	if s.tools, err = suite.FindToolchain(ctx, scratch); err != nil {
		return nil, err
	}
	packages, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	index, err := s.writeOverlay(packages)
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		switch {
		case p.DepOnly || p.ForTest != "":
		case len(p.TestGoFiles)+len(p.XTestGoFiles) > 0:
			if err := s.compile(ctx, p, index); err != nil {
				return nil, err
			}
		case p.Error != nil && !strings.HasSuffix(p.ImportPath, ".test"):
			return nil, errors.New(p.Error.Err)
		}
	}
	if len(s.tests) == 0 {
		return nil, fmt.Errorf("there is no test in %s; name a package that has some, such as ./raft", strings.Join(o.Packages, " "))
	}
	example := s.tests[0].name
	if s.tests = slices.DeleteFunc(s.tests, func(t test) bool { return !wanted.MatchString(t.name) }); len(s.tests) == 0 {
		return nil, fmt.Errorf("no test matches --run %q; the names are like %s", o.Run, example)
	}
	return s, nil
}

// writeOverlay covers Go's library, and the loops of every other package.
func (s *Session) writeOverlay(packages []listed) (index string, err error) {
	dir, err := os.MkdirTemp(s.scratch, "overlay")
	if err != nil {
		return "", err
	}
	index, err = overlay.WriteForTests(s.tools.GoRoot(), dir)
	done := map[string]bool{"": true}
	for _, p := range packages {
		importPath, _, _ := strings.Cut(p.ImportPath, " ")
		if p.Dir != "" && p.isOwn(packages) && !strings.HasSuffix(importPath, ".test") {
			s.own[importPath] = p.Dir
		}
		if err == nil && !p.Standard && !done[p.Dir] {
			done[p.Dir] = true
			index, err = overlay.Extend(index, p.Dir, func(name string) bool { return !strings.Contains(name, "/") }, nil, nil, dir)
		}
	}
	return index, err
}

func (s *Session) compile(ctx context.Context, p listed, index string) error {
	built := test{pkg: s.shown(p.Dir), dir: p.Dir, binary: filepath.Join(s.scratch, fmt.Sprint(len(s.tests), "-", filepath.Base(p.Dir), ".exe"))}
	if !strings.HasPrefix(built.pkg, ".") {
		built.pkg = "./" + built.pkg
	}
	// These are the flags of the lab's workers, so that both find Go's library in the build cache.
	flags := []string{"-trimpath", "-buildvcs=false", "-vet=off", fmt.Sprint("-race=", s.Race), "-overlay", index, "-gcflags=all=-dwarf=false", "-ldflags=-s -w"}
	if s.Debug {
		flags = flags[:len(flags)-2]
		for importPath := range s.own {
			flags = append(flags, "-gcflags="+importPath+"=-N -l")
		}
	}
	cmd := s.goCommand(ctx, s.mode, slices.Concat([]string{"test", "-c", "-o", built.binary}, flags, s.mode.flags, []string{built.pkg})...)
	if !s.Race {
		cmd.Env = append(cmd.Env, "CGO_ENABLED=0")
	}
	output, err := cmd.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil {
		return &BuildError{built.pkg, strings.TrimSpace(string(output))}
	} else if err != nil {
		return errors.Join(ctx.Err(), err)
	}

	listing, err := s.start(ctx, built, 1, nil, "-test.list", "^(Test|Example|Fuzz)")
	if err != nil {
		return err
	}
	if listing.status != 0 {
		return &BuildError{built.pkg, "it dies before its first test: " + s.judge(listing).Message}
	}
	for _, built.name = range listing.said {
		s.tests = append(s.tests, built)
	}
	return nil
}

// shown gives a path from the folder in which the user stands.
func (s *Session) shown(path string) string {
	relative, err := filepath.Rel(s.Dir, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}
