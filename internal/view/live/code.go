package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/internal/view/whatif"
	"github.com/raftlab/raftlab/lab/script"
)

// Code says whose code is served.
type Code struct {
	Grader *grade.Grader
	Source submission.Source
	// Env is variables for it, as NAME=value.
	Env []string
}

// version changes when a source file is saved, added or removed, or when the archive is.
func (c Code) version() string {
	hash := sha256.New()
	note := func(name string, info fs.FileInfo, err error) {
		if err == nil { // an editor may be replacing the file
			fmt.Fprintln(hash, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	if info, err := os.Stat(c.Source.Path); err == nil && !info.IsDir() {
		note(".", info, nil)
	}
	tree := os.DirFS(c.Source.Path)
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error { // the build reports what cannot be read
		switch base := path.Base(name); {
		case entry != nil && entry.IsDir() && name != "." && strings.HasPrefix(base, "."):
			return fs.SkipDir
		case submission.IsSource(base), base == "go.mod":
			info, err := fs.Stat(tree, name)
			note(name, info, err)
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// build is one version of the code.
type build struct {
	*grade.Workbench
	// follow runs under the server's context, since a build outlives the request that began it.
	follow  func(suite.Job) (*grade.Followed, error)
	version string
	env     []string
	answers whatif.Server
	// unbuilt is set if the latest script could not be played for a fault of the code's.
	unbuilt *grade.UnbuiltError
}

// builds keeps the latest build, and lends it to one request at a time.
type builds struct {
	Code
	mu     sync.Mutex
	latest *build
}

// use hands work the code as it is on the disk.
func (b *builds) use(ctx context.Context, work func(*build) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if version := b.version(); b.latest == nil || b.latest.version != version {
		bench, err := b.Grader.Open(b.Source)
		if err != nil {
			return err
		}
		if b.latest != nil {
			_ = b.latest.Close() // what stays goes with the grader's folder
		}
		next := &build{Workbench: bench, version: version, env: b.Env}
		next.follow = func(job suite.Job) (*grade.Followed, error) { return bench.Follow(ctx, job) }
		next.answers.Player = next.play
		b.latest = next
	}
	b.latest.unbuilt = nil
	return work(b.latest)
}

func (b *build) job(name, text string) (suite.Job, error) {
	job, err := suite.ScriptJob(name, []byte(text))
	job.Scenario, job.Env = name, b.env
	return job, err
}

func (b *build) play(name, text string) (*whatif.Run, error) {
	var followed *grade.Followed
	job, err := b.job(name, text)
	if err == nil {
		followed, err = b.follow(job)
	}
	if fault, isScripts := errors.AsType[*script.Error](err); isScripts {
		return nil, fault // the page has no file to name
	} else if err != nil {
		b.unbuilt, _ = errors.AsType[*grade.UnbuiltError](err)
		return nil, err
	}
	t := timeline.New(followed.Record)
	t.AddCode(followed.Statements, followed.Work, followed.Source)
	return &whatif.Run{Timeline: t, Record: followed.Record, Script: text}, nil
}
