package progress_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/lab/progress"
	"github.com/raftlab/raftlab/lab/scenario"
	_ "github.com/raftlab/raftlab/lab/tests"
)

type results = map[string]progress.Result

var (
	passes      = progress.Result{Passed: true}
	fails       = progress.Result{}
	passedOnce  = progress.Result{Passed: true, Age: progress.OlderCode}
	failedOnce  = progress.Result{Age: progress.SameCode}
	coreStages  = "elections replication persistence snapshots kv kv-snapshots sessions"
	failsOnSeed = progress.Result{Replay: "replay seed 7"}
)

// board gives each result to all the tests of some stages or steps.
func board(given results) *progress.Board {
	b := &progress.Board{Results: results{}, Everything: "everything", Command: func(step scenario.Step) string { return step.Name }}
	for _, stage := range progress.InOrder() {
		for _, step := range stage.Steps() {
			for names, result := range given {
				if named := strings.Fields(names); slices.Contains(named, step.Name) || slices.Contains(named, string(stage)) {
					for _, test := range step.Tests {
						b.Results[test] = result
					}
				}
			}
		}
		if steps := stage.Steps(); len(steps) > 0 {
			_, hasRun := b.Results[steps[0].Tests[0]]
			b.Stages = append(b.Stages, progress.Stage{Stage: stage, Steps: steps, Off: !hasRun && (!stage.Core() || progress.IsOptional(stage))})
		}
	}
	return b
}

func TestTheNextCommand(t *testing.T) {
	for name, c := range map[string]struct {
		given results
		next  string
	}{
		"a pass leads to the next step":             {results{"elections-1": passes}, "elections-2"},
		"and then to the next stage":                {results{"elections": passes}, "replication-1"},
		"stages that were not run are not repeated": {results{"snapshots": passes}, "kv-1"},
		"an old failure further on waits":           {results{"elections-1": passes, "kv-1": failedOnce}, "elections-2"},
		"a failure underneath comes first":          {results{"replication-2": failedOnce, "kv-1": fails}, "replication-2"},
		"Raft does not need the warm-up":            {results{"kvsrv": failedOnce, "elections-1": fails}, "elections-1"},
		"the warm-up does not need Raft":            {results{"kvsrv": fails, "elections-1": failedOnce}, "kvsrv-1"},
		"membership does not need the service":      {results{"membership": fails, "kv-1": failedOnce}, "membership-1"},
		"a rare failure keeps its seed":             {results{"elections-3": failsOnSeed}, "replay seed 7"},
		"old passes are checked at the end":         {results{coreStages: passedOnce, "kvsrv": passes}, "everything"},
		"a lab that is off is not done":             {results{coreStages: passes}, "controller-1"},
		"all done":                                  {results{coreStages + " kvsrv controller shardkv": passes}, "everything --seeds 20"},
	} {
		text := board(c.given).String()
		assert.True(t, strings.HasSuffix(text, "Next, run:\n  "+c.next+"\n"), "%s:\n%s", name, text)
	}
}

func TestEachStageIsListedByWhatIsKnownOfIt(t *testing.T) {
	text := board(results{"elections": passedOnce, "persistence": passes, "snapshots-1": passes, "snapshots-2": fails}).String()
	for _, line := range []string{
		`2 of 10 stages done`, `done +persistence`, `done earlier +elections \(not run since your last edit\)`, `not run +replication`,
		`current +snapshots, step 2 of \d.*`, `to come +kv, kv-snapshots, sessions`, `not begun +kvsrv \(the warm-up\), controller, shardkv`,
	} {
		assert.Regexp(t, line+"\n", text)
	}
}
