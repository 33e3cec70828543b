// Command sweep runs the lab's scenarios on the gallery. Run it from the top
// of the checkout, or through the Makefile:
//
//	sweep [flags] bugs        which scenario catches which bug
//	sweep [flags] causes      whether each bug's first finding names its function
//	sweep [flags] silence     that no step rule fires on the reference or a variation
//	sweep [flags] names       that each bug's findings are the same when all in it is renamed
//	sweep [flags] slips       that each harmless mistake gets its warning
//	sweep [flags] variations  that no correct variation fails
//	sweep [flags] reference   that the reference does not
//	sweep [flags] hunt        that a hunt finds nothing in the reference or a variation
//	sweep [flags] find        how soon a hunt finds each bug
//	sweep write DIR           each bug as a student's submission
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/scenario"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the suite")
	seeds     = flag.Uint64("seeds", 1, "how many seeds")
	only      = flag.String("only", "", "a `pattern` for the exhibits")
	sample    = flag.Int("sample", 0, "take only this `many` of the exhibits")
	tests     = flag.Int("tests", 0, "have silence take only this `many` of each exhibit's scenarios, and one run of each")
	draw      = flag.String("draw", "", "a `text`, such as a commit's hash, that decides which ones -sample and -tests take")
	run       = flag.String("run", "", "a `pattern` for the scenarios")
	quick     = flag.Bool("quick", false, "stop at the first scenario that catches a bug, on the first seed too")
	records   = flag.String("records", "", "a `folder` for the record of each bug's first failure")
	huntTime  = flag.Duration("time", 10*time.Minute, "how `long` each hunt may take")
	verbose   = flag.Bool("v", false, "tell each bug's story and its first failure")
)

var checkout = os.DirFS(".")

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := sweep(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

// sweeper builds exhibits and runs scenarios on them.
type sweeper struct {
	toolchain *suite.Toolchain
	scratch   string
	scenarios []scenario.Scenario
}

func sweep(ctx context.Context) error {
	exhibits, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scenarios, err := regexp.Compile(*run)
	if err != nil {
		return err
	}
	chosen := func(list ...gallery.Exhibit) []gallery.Exhibit {
		return drawn(slices.DeleteFunc(list, func(e gallery.Exhibit) bool { return !exhibits.MatchString(e.Name) }), *sample)
	}

	s := sweeper{scenarios: slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool {
		return !scenarios.MatchString(s.Name) || !s.Stage.In(scenario.StarterContract())
	})}
	if len(s.scenarios) == 0 || len(chosen(slices.Concat(gallery.Bugs(), gallery.StyleBugs(), gallery.Slips(), gallery.Variations(), []gallery.Exhibit{gallery.Reference()})...)) == 0 {
		return errors.New("-run or -only matches nothing")
	}
	if s.scratch, err = os.MkdirTemp("", "raftlab-gallery-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if s.toolchain, err = suite.FindToolchain(ctx, s.scratch); err != nil {
		return err
	}

	graded := slices.DeleteFunc(gallery.Bugs(), func(e gallery.Exhibit) bool { return e.NeedsHunt })
	switch flag.Arg(0) {
	case "bugs":
		return s.catch(ctx, chosen(graded...))
	case "causes":
		return s.diagnose(ctx, chosen(graded...))
	case "silence":
		return s.listen(ctx, chosen(append(gallery.Variations(), gallery.Reference())...))
	case "names":
		return s.compareNames(ctx, chosen(append(graded, gallery.StyleBugs()...)...))
	case "slips":
		return s.warn(ctx, chosen(gallery.Slips()...))
	case "variations":
		return s.pass(ctx, chosen(gallery.Variations()...))
	case "reference":
		return s.pass(ctx, chosen(gallery.Reference()))
	case "hunt":
		return s.huntCorrect(ctx, chosen(append(gallery.Variations(), gallery.Reference())...))
	case "find":
		return s.huntBugs(ctx, chosen(gallery.Bugs()...))
	case "write":
		return write(chosen(gallery.Bugs()...), flag.Arg(1))
	}
	return errors.New("say bugs, causes, silence, names, slips, variations, reference, hunt, find or write DIR")
}

// drawn returns a sample of this size, or for 0 the whole list.
func drawn[T any](list []T, size int) []T {
	if size <= 0 || size >= len(list) {
		return list
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(*draw)))) //nolint:gosec // it must repeat
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list[:size]
}

func (s sweeper) build(ctx context.Context, e gallery.Exhibit) (*suite.Program, error) {
	dir, err := s.emptied("exhibit")
	if err != nil {
		return nil, err
	}
	return e.Program(ctx, s.toolchain, checkout, dir)
}

// emptied returns a scratch folder, without the files of the exhibit that was in it.
func (s sweeper) emptied(name string) (string, error) {
	dir := filepath.Join(s.scratch, name)
	return dir, os.RemoveAll(dir)
}

func write(exhibits []gallery.Exhibit, dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	for _, e := range exhibits {
		files, err := e.Starter(checkout)
		if err != nil {
			return err
		}
		if err := files.Write(filepath.Join(dir, e.Name)); err != nil {
			return err
		}
	}
	return nil
}
