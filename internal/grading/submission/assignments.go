package submission

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Some students keep a folder for each assignment, and each assignment begins from
// a copy of the last one's Raft. A class has the same lab by different people.

const (
	// inherited is the least share of a Raft's lines that a later state of it keeps.
	// Two people's Rafts share little but the course's skeleton.
	inherited = 2.0 / 3
	// leastWork is how many new lines make another assignment, and not a copy with a slip in it.
	leastWork = 20
)

// code is the different lines of some Go files, without comments and spacing.
type code map[string]bool

// readCode takes the files of a folder, and of those below it. It leaves out the course's
// tester, which all students have. What cannot be read is reported if the build needs it.
func readCode(tree fs.FS, folder string) code {
	lines := code{}
	below, _ := fs.Sub(tree, folder)
	found, _ := readContents(below)
	for _, name := range found.sources {
		text, _ := ReadText(below, name)
		if isTester.Match(text) && !funcMake.Match(text) {
			continue
		}
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "//")
			lines[strings.Join(strings.Fields(line), "")] = true
		}
	}
	delete(lines, "")
	return lines
}

var isTester = regexp.MustCompile(`"testing"|type Persister struct`)

// beyond counts the lines that other lacks.
func (c code) beyond(other code) (n int) {
	for line := range c {
		if !other[line] {
			n++
		}
	}
	return n
}

// bySize reads some folders, and puts the one with the least code first.
func bySize(tree fs.FS, folders []string) (states []code) {
	for _, folder := range folders {
		states = append(states, readCode(tree, folder))
	}
	slices.SortStableFunc(states, func(a, b code) int { return cmp.Compare(len(a), len(b)) })
	return states
}

// areOnePersons reports whether each Raft grew out of the next smaller one.
func areOnePersons(tree fs.FS, rafts []string) bool {
	states := bySize(tree, rafts)
	for i := 1; i < len(states); i++ {
		if earlier := states[i-1]; float64(earlier.beyond(states[i])) > (1-inherited)*float64(len(earlier)) {
			return false
		}
	}
	return true
}

// steps counts the folders that have work which the next smaller one lacks.
func steps(tree fs.FS, folders []string) (n int) {
	states := bySize(tree, folders)
	for i := 1; i < len(states); i++ {
		if states[i].beyond(states[i-1]) >= leastWork {
			n++
		}
	}
	return n
}

// numbered has few digits, so that a folder named after a student's number does not match.
var numbered = regexp.MustCompile(`^(\D*)\d{1,2}(?:\D.*)?$`)

// areAssignments reports whether the folders of a tree that has no mark of a repository are one
// student's. A class that is taken for one student loses grades, so all the signs must agree:
// the folders are one numbered series, none is a repository, each has work of its own, and
// their Rafts are one person's.
func areAssignments(tree fs.FS, folders []string) bool {
	var withCode, rafts []string
	stems := map[string]bool{}
	for _, folder := range folders {
		below, _ := fs.Sub(tree, folder)
		found, err := readContents(below)
		if err == nil && len(found.sources) == 0 && len(found.archives(below)) == 0 {
			continue
		}
		match := numbered.FindStringSubmatch(strings.ToLower(folder))
		if _, noMark := fs.Stat(below, ".git"); noMark == nil || err != nil || len(found.sources) == 0 || match == nil {
			return false
		}
		stems[match[1]], withCode = true, append(withCode, folder)
		for _, raft := range found.rafts {
			rafts = append(rafts, path.Join(folder, raft))
		}
	}
	return len(stems) == 1 && len(withCode) > 1 && len(rafts) > 0 && areOnePersons(tree, rafts) && steps(tree, withCode) == len(withCode)-1
}

// areLabs tells the folders of assignments from a backup beside the real thing:
// they hold different packages, or their paths part at a numbered folder.
func areLabs(tree fs.FS, roots []string) bool {
	packages, isSeries := map[string]bool{}, true
	for i, root := range roots {
		entries, _ := fs.ReadDir(tree, root) // it has been walked
		packages[fmt.Sprint(slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || isClutter(e.Name()) }))] = true
		own, other := strings.Split(root, "/"), strings.Split(roots[(i+1)%len(roots)], "/")
		for len(own) > 1 && len(other) > 1 && own[0] == other[0] {
			own, other = own[1:], other[1:]
		}
		isSeries = isSeries && numbered.MatchString(own[0])
	}
	return isSeries || len(packages) > 1
}

// furthest returns the one of a submission's Rafts that has the most code, or "" if they are not
// of one person's assignments. The last assignment may be no more than the course's skeleton.
func furthest(tree fs.FS, rafts []string) string {
	var roots []string
	for _, raft := range rafts {
		roots = append(roots, path.Dir(raft))
	}
	if !areLabs(tree, roots) || !areOnePersons(tree, rafts) || steps(tree, roots) == 0 {
		return ""
	}
	latestFirst := slices.Clone(rafts)
	slices.Reverse(latestFirst)
	work := func(raft string) int {
		return len(readCode(tree, raft)) + len(readCode(tree, path.Join(path.Dir(raft), "kvraft")))
	}
	return slices.MaxFunc(latestFirst, func(a, b string) int { return cmp.Compare(work(a), work(b)) })
}
