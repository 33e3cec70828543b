package play

import (
	"maps"
	"slices"

	"github.com/raftlab/raftlab/internal/lesson/flawed"
)

// usualValues has one for each option that takes a value and may be switched.
var usualValues = map[string]string{"lease": " 300ms", "idle-limit": " 2s", "max-log-bytes": " 1000", "seed": " 1"}

// Switches returns a line of setup for each flaw and each option of the design.
func Switches() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(flawed.ByName)) {
		lines = append(lines, "flaw "+name)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(options)), maps.Keys(laterOptions))
	slices.Sort(names)
	for _, name := range names {
		if name != "soft-expects" {
			lines = append(lines, "with "+name+usualValues[name])
		}
	}
	return lines
}
