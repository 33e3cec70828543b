package suite

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

func TestOnlyAStallIsDiagnosedByItsBeginning(t *testing.T) {
	for _, c := range []struct {
		rule     record.Rule
		lastStep time.Duration
		until    time.Duration
		watched  int
		enough   bool
	}{
		{record.ElectionSafety, 40 * time.Second, 0, 3, true},
		{record.ElectionSafety, 20 * time.Second, 20 * time.Second, 1, false},
		{record.Liveness, 20 * time.Second, 20 * time.Second, 1, true},
		{record.Liveness, 5 * time.Second, 20 * time.Second, 1, false}, // the stall had not begun
	} {
		run := Outcome{
			Record: &record.Record{Events: []record.Event{{}, {}, {At: 40 * time.Second}}},
			steps:  []diagnose.Step{{Step: probe.Step{At: c.lastStep}, Events: 1}},
		}
		run.Cause, run.Events = &record.Check{Rule: c.rule}, maxDiagnosed+1
		watched, enough := run.watchedEvents(c.until)
		assert.Equal(t, c.watched, watched, c)
		assert.Equal(t, c.enough, enough, c)
		assert.Equal(t, c.rule == record.Liveness, run.CanBeDiagnosed(), c)
	}
}
