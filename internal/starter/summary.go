package starter

import (
	"fmt"
	"maps"
	"slices"
)

// Lines says what was done, and what is left for the student to do.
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
	list(u.Edited, "You had changed these files of the lab, and the update has replaced or removed them. Your versions are in %s", u.KeptIn)
	list(u.Strays, "These files of yours were left in the lab's folders. A grader replaces those folders, so move the files if your code needs them:")
	list(u.OldImports, "These files of yours will not build yet. In their imports, change %s to %s, which is the name in go.mod:", u.OldModule, u.Module)
	for _, folder := range slices.Sorted(maps.Keys(u.MissingTests)) {
		list(u.MissingTests[folder], "The test files in %s are your own, and were not changed. They do not have these tests of the lab. Copy the lines into the file that has TestMain:", folder)
	}
	if u.CommitsRecords {
		list([]string{"/records/"}, "The tests write large files that do not belong in Git. Add this line to your own %s:", ignoreFile)
	}
	return lines
}
