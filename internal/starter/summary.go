package starter

import (
	"fmt"
	"maps"
	"slices"
)

// Lines tells the student what was done, and what is left for them to do.
func (u Updated) Lines() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	list := func(items []string, format string, args ...any) {
		if len(items) > 0 {
			say("")
			say(format, args...)
		}
		for _, item := range items {
			say("  %s", item)
		}
	}
	isChanged := len(u.Added)+len(u.Replaced)+len(u.Removed) > 0
	if isChanged {
		say("The starter is updated. Files added: %d, replaced: %d, removed: %d.", len(u.Added), len(u.Replaced), len(u.Removed))
	} else {
		say("The lab's files are up to date.")
	}
	if u.KeptIn != "" {
		say("The old files are in %s", u.KeptIn)
	}
	for _, lab := range u.Labs {
		say("Added the skeleton of %s. HANDOUT.md lists the labs.", lab)
	}
	if isChanged && len(u.Edited) == 0 {
		say("Your own files are as they were.")
	}
	list(u.Edited, "These files held work of yours, and had to make way for the lab's. Your versions are in %s", u.KeptIn)
	list(u.Strays, "These files of yours were left in the lab's folders. A grader replaces those folders, so move the files if your code needs them:")
	list(u.OldImports, "These files of yours will not build until their imports say %s, as go.mod does, in place of %s:", u.Module, u.OldModule)
	for _, folder := range slices.Sorted(maps.Keys(u.MissingTests)) {
		list(u.MissingTests[folder], "The test files in %s are your own, and were not changed. They lack these tests of the lab's, which you can add beside TestMain:", folder)
	}
	return lines
}
