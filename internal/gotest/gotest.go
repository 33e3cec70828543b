// Package gotest runs anyone's Go tests, unmodified, in virtual time. Each test
// and seed has a process of its own, built with the same overlay as the lab's workers.
package gotest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	// Tap builds the tests so that [Session.Record] can be used.
	Tap bool
	// Timeout is for each test, in virtual time.
	Timeout time.Duration

	// Prints gets all that the test prints, if there is only one run.
	Prints io.Writer
	// OnSlowBuild is as for [suite.Toolchain.OnSlowBuild].
	OnSlowBuild func(line string)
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
	// tapped says that the course's labrpc is among them, and can report its messages.
	tapped bool
}

type test struct {
	name string
	// pkg is its package as a command names it: "./raft".
	pkg, dir, binary string
}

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
	if o.OnSlowBuild != nil {
		s.tools.OnSlowBuild(o.OnSlowBuild)
	}
	defer s.tools.Building()()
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
			index, err = overlay.Extend(index, p.Dir, func(name string) bool { return !strings.Contains(name, "/") }, s.tap(p.Dir), nil, dir)
		}
	}
	return index, err
}

// tap returns the edits to a package that is the course's labrpc.
func (s *Session) tap(dir string) map[string][]overlay.Edit {
	const name = "labrpc.go"
	source, _ := os.ReadFile(filepath.Join(dir, name)) // most packages have none
	edits := overlay.Tap(source)
	if edits == nil || !s.Tap {
		return nil
	}
	s.tapped = true
	return map[string][]overlay.Edit{name: edits}
}

func (s *Session) compile(ctx context.Context, p listed, index string) error {
	built := test{pkg: s.shown(p.Dir), dir: p.Dir, binary: filepath.Join(s.scratch, fmt.Sprint(len(s.tests), "-", filepath.Base(p.Dir), ".exe"))}
	if !strings.HasPrefix(built.pkg, ".") {
		built.pkg = "./" + built.pkg
	}
	var debugged []string
	if s.Debug {
		debugged = slices.Sorted(maps.Keys(s.own))
	}
	flags := append(suite.BuildFlags(s.Race, debugged), "-vet=off", "-overlay", index)
	cmd := s.goCommand(ctx, s.mode, slices.Concat([]string{"test", "-c", "-o", built.binary}, flags, s.mode.flags, []string{built.pkg})...)
	if !s.Race {
		cmd.Env = append(cmd.Env, "CGO_ENABLED=0")
	}
	output, err := cmd.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil {
		return &suite.BuildError{Output: built.pkg + " does not build:\n" + strings.TrimSpace(string(output))}
	} else if err != nil {
		return errors.Join(ctx.Err(), err)
	}

	listing := new(ending)
	if err := s.start(ctx, job{built, 1}, listing, "-test.list", "^(Test|Example|Fuzz)"); err != nil {
		return err
	}
	if listing.status != 0 {
		return &suite.BuildError{Output: built.pkg + " dies before its first test: " + s.judge(listing).Message}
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
