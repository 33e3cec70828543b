package suite

import (
	"slices"

	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
)

// namesOf returns the names by which a student asks for a scenario.
func namesOf(s scenario.Scenario) []string {
	_, short := GoTest(s)
	if step, found := s.Step(); found {
		return []string{string(s.Stage), step.Name, s.Name, short}
	}
	return []string{string(s.Stage), s.Name, short}
}

// Nearest returns the name that a mistyped one was probably meant to be, and a
// scenario that it selects. The name is "" if none is near.
func Nearest(typed string, among []scenario.Scenario) (name string, named scenario.Scenario) {
	var names []string
	for _, s := range among {
		names = append(names, namesOf(s)...)
	}
	if names == nil {
		return "", named
	}
	name, edits := script.Nearest(typed, names)
	if edits > max(2, len(name)/3) {
		return "", named
	}
	return name, among[slices.IndexFunc(among, func(s scenario.Scenario) bool { return slices.Contains(namesOf(s), name) })]
}
