package play

import (
	"maps"
	"slices"
	"time"

	"github.com/raftlab/raftlab/internal/lesson/flawed"
	"github.com/raftlab/raftlab/lab/script"
)

// usual has a value for each option that takes one.
var usual = map[script.Option]script.With{
	script.Lease: {Time: 300 * time.Millisecond}, script.IdleLimit: {Time: 2 * time.Second}, script.MaxLogBytes: {Number: 1000}, script.Seed: {Number: 1},
}

// Switches returns a line of setup for each flaw, and for each option that changes what the reference does.
func Switches() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(flawed.ByName)) {
		lines = append(lines, script.Flaw(name).String())
	}
	for _, option := range slices.Sorted(slices.Values(append(script.DesignOptions(), script.Timers, script.Polls, script.MaxLogBytes, script.Seed))) {
		with := usual[option]
		with.Option = option
		lines = append(lines, with.String())
	}
	return lines
}
