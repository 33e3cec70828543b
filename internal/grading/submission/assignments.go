package submission

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Some courses give a student one repository with a folder for each assignment,
// and each assignment begins from a copy of the last one's Raft.

// assignmentFolder has few digits, so that a folder named after a student's number is not one.
var assignmentFolder = regexp.MustCompile(`(?i)^(?:assignment|lab|homework|hw|project)[-_ ]?(\d{1,2})(?:[-_.]?\d|[a-d])?$`)

// areAssignments reports whether there are several folders, and each is named after a different assignment.
func areAssignments(folders []string) bool {
	numbers := map[string]bool{}
	for _, folder := range folders {
		if match := assignmentFolder.FindStringSubmatch(folder); match != nil {
			numbers[match[1]] = true
		}
	}
	return len(folders) > 1 && len(numbers) == len(folders)
}

// furthest returns the Raft of the assignment that has the most code, or "" if the Rafts are not of assignments.
// The last assignment may be no more than the course's skeleton.
func furthest(tree fs.FS, rafts []string) string {
	for depth := range strings.Count(rafts[0], "/") {
		var folders []string
		for _, raft := range rafts {
			if parts := strings.Split(raft, "/"); depth < len(parts) && slices.Equal(parts[:depth], strings.Split(rafts[0], "/")[:depth]) {
				folders = append(folders, parts[depth])
			}
		}
		if len(folders) == len(rafts) && areAssignments(folders) {
			latestFirst := slices.Clone(rafts)
			slices.Reverse(latestFirst)
			return slices.MaxFunc(latestFirst, func(a, b string) int { return cmp.Compare(work(tree, a), work(tree, b)) })
		}
	}
	return ""
}

// work counts the bytes of Go in a Raft and in the service beside it, but for the course's tester.
func work(tree fs.FS, raft string) (size int64) {
	for _, folder := range []string{raft, path.Join(path.Dir(raft), "kvraft")} {
		entries, _ := fs.ReadDir(tree, folder) // there may be no service
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && IsSource(entry.Name()) && entry.Name() != "config.go" {
				size += info.Size()
			}
		}
	}
	return size
}
