package drive

import (
	"github.com/raftlab/raftlab/lab/script"
)

// TakeOver plays a script that opens with a test or a search, which is what open plays. Up to the time of the
// line "take-over", the run is the same as without the script. Then the faults stay, and the lines are steered.
func TakeOver(r *Run, steps *script.Script, reach Reach, open func()) {
	opening, rest := steps.Parts()
	if steps.Test.Name != "" { // a search puts its own lines into the record
		d := &Driver{Run: r}
		for _, line := range opening.Lines {
			d.begin(line)
		}
		d.Require(reach.FaultsOnly || len(r.Servers) == steps.Voters, "with this seed the test has %d servers, so the script needs the line \"cluster %[1]d\"", len(r.Servers))
	}
	if rest == nil {
		open()
		return
	}
	s := newSteering(r, rest, reach) // which is to see the rules that the opening breaks
	r.Interrupt(rest.Lines[0].Step.(script.TakeOver).At-r.Now(), open)
	s.timers = true
	s.interceptLines = make([]int, len(r.Moves().Interceptions()))
	s.takeCharge()
	s.Drive()
}
