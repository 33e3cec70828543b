package scenario

import (
	"slices"

	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
)

// opening returns the test or the search that a script opens with, set to hand over to the script's other lines.
func (d Definition) opening(s *script.Script, reach drive.Reach) (chosen Scenario, fault *script.Error) {
	opening, rest := s.Parts()
	if s.Has(script.Search) {
		chosen, fault = d.search(opening)
	} else {
		chosen, fault = testOf(s)
	}
	if rest != nil || s.Test.Name != "" {
		chosen.readsMessages = true
		chosen.around = func(r *drive.Run, play func()) { drive.TakeOver(r, s, reach, play) }
	}
	return chosen, fault
}

func testOf(s *script.Script) (Scenario, *script.Error) {
	var names []string
	for _, test := range WithPractice() {
		if names = append(names, test.Name); test.Name == s.Test.Name {
			return test, nil
		}
	}
	line := s.Lines[slices.IndexFunc(s.Lines, func(line script.Line) bool { return line.Step == s.Test })]
	return Scenario{}, line.Errorf("%s", script.Unknown("test", s.Test.Name, names))
}
