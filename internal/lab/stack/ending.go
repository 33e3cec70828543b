package stack

import (
	"strings"

	"github.com/raftlab/raftlab/internal/lab/lazy"
)

var (
	deathLine  = lazy.Regexp(`(?m)(^panic|fatal error|^raftlab: exit after): (.{0,300})`) // the overlay writes the last
	raceAccess = lazy.Regexp(`(?i)^(?:previous )?((?:atomic )?(?:read|write)) at `)
)

// Death is why a process says that it ends.
type Death struct {
	// Kind is "panic" or "fatal error", or empty for a call of os.Exit.
	Kind string
	// Message is the panic's, or else the last thing that was printed before the exit.
	Message string
	Traces  []Trace
}

// ReadDeath finds the first death in what a process wrote to standard error.
func ReadDeath(stderr string) (d Death, found bool) {
	match := deathLine().FindStringSubmatchIndex(stderr)
	if match == nil {
		return d, false
	}
	if kind := stderr[match[2]:match[3]]; !strings.HasPrefix(kind, "raftlab") {
		d.Kind = kind
	}
	d.Message = strings.TrimSuffix(strings.ToValidUTF8(stderr[match[4]:match[5]], ""), " [recovered, repanicked]")
	d.Traces = Parse(stderr[match[1]:])
	return d, true
}

// ReadRaces finds the race detector's reports. Each is its two accesses, with a heading such as "read".
func ReadRaces(stderr string) (races [][]Trace) {
	for _, report := range strings.Split(stderr, "WARNING: DATA RACE")[1:] {
		var accesses []Trace
		for _, trace := range Parse(report) {
			if match := raceAccess().FindStringSubmatch(trace.Heading); match != nil && len(accesses) < 2 {
				accesses = append(accesses, Trace{strings.ToLower(match[1]), trace.Frames})
			}
		}
		races = append(races, accesses)
	}
	return races
}
