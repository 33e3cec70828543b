package labtest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// pursue goes on with a search that has passed, around the wrong steps that the probes see.
// No seed repeats such a failure, so it is always shrunk and saved as a script.
func pursue(t *testing.T, s scenario.Scenario) {
	for i := range session.settings.seeds {
		job := session.settings.job()
		job.Seed += i
		pursuit, err := session.program.Pursue(session.ctx, s, job, session.program.Jobs)
		if err != nil {
			t.Fatal(err)
		}
		if pursuit.Failure != nil {
			fail(t, s, job.Seed, *pursuit.Failure, true)
		}
		for _, warning := range pursuit.Warnings {
			session.wrongSteps.add(s, warning)
		}
	}
}

// wrongSteps gathers one warning for each kind of wrong step that did no harm.
type wrongSteps struct {
	mu    sync.Mutex
	kinds []record.Rule
	text  strings.Builder
}

func (w *wrongSteps) add(s scenario.Scenario, warning record.Check) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.kinds, warning.Rule) {
		w.kinds = append(w.kinds, warning.Rule)
		fmt.Fprintf(&w.text, "WARN %s: %s\n", s.Name, warning.Summary())
	}
}

func (w *wrongSteps) String() string { return suite.Printable(w.text.String()) }
