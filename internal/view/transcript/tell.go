package transcript

import (
	"io"
	"reflect"
	"slices"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/traces"
)

// Tell narrates a script by its lines. Any other run, and one of which some events are chosen, is told event by event.
func Tell(out io.Writer, played *record.Record, chosen Options) error {
	isScripted := slices.ContainsFunc(played.Events, func(e record.Event) bool { return e.Kind == record.Step && e.Line > 0 })
	if isScripted && reflect.ValueOf(chosen).IsZero() {
		_, err := io.WriteString(out, traces.Narrate(played))
		return err
	}
	return Write(out, timeline.New(played), chosen)
}
