// Command measure grades mutants of a submission. It counts how many fail, and
// how often the first finding names the mutant's function:
//
//	measure [flags] FOLDER [STAGE...]
//
// Only the tests that the submission passes as it is are used. A row for each mutant goes to
// standard output, with tabs between its columns, and a summary to standard error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/dev/mutate"
	"github.com/raftlab/raftlab/internal/grading/grade"
	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab/scenario"
)

var (
	count    = flag.Int("n", 20, "how many mutants to draw")
	kills    = flag.Int("kills", 0, "stop once so `many` mutants have failed")
	seed     = flag.Uint64("seed", 1, "the seed of the draw")
	files    = flag.String("files", "", "a `pattern` for the paths to mutate")
	jobs     = flag.Int("jobs", 2, "how many builds and tests to run at once")
	failures = flag.Int("failures", 3, "how many tests of a mutant to let fail, before its findings are taken")
	keep     = flag.String("keep", "", "a `folder` in which to keep each mutant, under its number, with its grade")
	only     = flag.String("only", "", "try only the mutants with these `numbers`, such as 3,17")
	huntTime = flag.Duration("hunt", 0, "how `long` to hunt in each mutant that the grade passes")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "measure:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context) error {
	if flag.NArg() < 1 {
		return errors.New("give a submission's folder")
	}
	original, stages := os.DirFS(flag.Arg(0)), flag.Args()[1:]
	tests := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return len(stages) > 0 && !slices.Contains(stages, string(s.Stage)) })

	scratch, err := os.MkdirTemp("", "raftlab-mutants-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	grader, err := grade.New(ctx, *jobs)
	if err != nil {
		return err
	}
	defer grader.Close()
	b := bench{grader: grader, folder: filepath.Join(scratch, "mutant"), tests: tests}
	if err := os.CopyFS(b.folder, original); err != nil {
		return err
	}
	if err := b.gradeOriginal(ctx); err != nil {
		return err
	}

	mutants, err := draw(original, b.tests)
	if err != nil {
		return err
	}
	var results []result
	defer func() { summarize(os.Stderr, results) }()
	fmt.Println(header)
	for i, m := range mutants {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), strconv.Itoa(i+1)) {
			continue
		}
		r, err := b.try(ctx, i+1, m)
		if err != nil {
			return err
		}
		fmt.Println(r.row())
		results = append(results, r)
		if *kills > 0 && r.fate == killed {
			if *kills--; *kills == 0 {
				break
			}
		}
	}
	return nil
}

var (
	// packages gives the stages that are about the code in a folder of the course's.
	packages = map[*regexp.Regexp][]scenario.Stage{
		regexp.MustCompile(`(^|/)raft1?/`):               {scenario.Elections, scenario.Replication, scenario.Persistence, scenario.Snapshots, scenario.Membership},
		regexp.MustCompile(`(^|/)kvraft1?/`):             {scenario.RSM, scenario.KV, scenario.KVSnapshots, scenario.Sessions},
		regexp.MustCompile(`(^|/)kvsrv1?/`):              {scenario.KVServer, scenario.Lock},
		regexp.MustCompile(`(^|/)shard(ctrler|master)/`): {scenario.Controller},
		regexp.MustCompile(`(^|/)shardkv1?/`):            {scenario.ShardKV, scenario.Mover},
	}
	// courseFiles are the tester's, for which the grader has its own.
	courseFiles = regexp.MustCompile(`/(raftapi|kvapi|rpc|shardcfg)/|/(config|persister|test|proxy)\.go$|(^|/)raft1/server\.go$|/rsm/server\.go$`)
)

// draw shuffles all the mutants, so that a larger count extends a smaller.
func draw(tree fs.FS, tests []scenario.Scenario) ([]mutate.Mutant, error) {
	chosen, err := regexp.Compile(*files)
	if err != nil {
		return nil, err
	}
	var mutants []mutate.Mutant
	err = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !submission.IsSource(path.Base(name)) || !chosen.MatchString(name) {
			return err
		}
		if courseFiles.MatchString(name) || len(testsThatRun(name, tests)) == 0 {
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		listed, err := mutate.List(name, source)
		mutants = append(mutants, listed...)
		return err
	})
	if err == nil && len(mutants) == 0 {
		err = errors.New("found no code to mutate, of a stage that the submission passes")
	}
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	return mutants[:min(max(*count, 0), len(mutants))], err
}

func testsThatRun(file string, tests []scenario.Scenario) (chosen []scenario.Scenario) {
	for _, test := range tests {
		for folder, stages := range packages {
			if folder.MatchString(file) && slices.Contains(stages, test.Stage) {
				chosen = append(chosen, test)
				break
			}
		}
	}
	return chosen
}
