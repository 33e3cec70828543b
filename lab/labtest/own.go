package labtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// ownSeeds is how many seeds a student's own scenario gets, unless -seeds says.
const ownSeeds = 5

// OwnMain is the TestMain of a package of the student's own scenarios. They run
// only under -own. It takes the lab's other flags too, so that "go test ./..." can be given any.
func OwnMain(m *testing.M) {
	session.settings.declare(flag.CommandLine)
	own := flag.Bool("own", false, "run your own scenarios")
	flag.Parse()
	switch {
	case *own && isAlone() && !namesTestIn(".", flag.Lookup("test.run").Value.String()):
		exit(nothingRun("-run matches no test of this package."))
	case *own || flag.Lookup("test.list").Value.String() != "":
		m.Run()
	case isAlone():
		exit(nothingRun("your own scenarios are off. Add -own to run them, once your Raft passes the replication stage."))
	default:
		fmt.Println(noTests)
	}
}

// Play runs a student's own scenario on a few seeds, in the test's own process.
// It stops at the first seed that fails, and saves the record of that run.
func Play(t *testing.T, config lab.Config, scenario func(*lab.Cluster)) {
	t.Helper()
	first, count := uint64(1), uint64(ownSeeds)
	flag.Visit(func(given *flag.Flag) {
		if given.Name == "seed" || given.Name == "seeds" {
			first, count = session.settings.seed, session.settings.seeds
		}
	})
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	name, sink := filepath.Base(here)+"/"+t.Name(), config.Sink
	for config.Seed = first; config.Seed < first+count; config.Seed++ {
		run := &record.Record{Header: record.Header{Name: name, Seed: config.Seed, Go: runtime.Version()}}
		config.Sink = func(e record.Event) {
			if run.Events = append(run.Events, e); sink != nil {
				sink(e)
			}
		}
		result := lab.Run(config, scenario)
		if result.Status == record.Pass {
			_ = os.Remove(filepath.Join(moduleRoot, recordsFolder, recordName(name, config.Seed))) // most runs have none
			continue
		}
		run.Header.Replay = fmt.Sprintf("go test ./%s -run %s -seed %d -own", filepath.Base(here), quoted("^"+t.Name()+"$"), config.Seed)
		t.Fatal(suite.Printable(fmt.Sprintf("seed %d: %v\nrecord: %s\nreplay: %s", config.Seed, result.Cause, save(run), run.Header.Replay)))
	}
}
