package submission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Kind says what a path holds.
type Kind string

// The kinds of path.
const (
	Auto  Kind = "auto" // tell from its content
	One   Kind = "submission"
	Class Kind = "class" // each folder or archive in it is a submission
)

// Find lists the submissions at paths, sorted by name. The archive of a whole
// class is unpacked below scratch. A fault in one submission is left for
// [Source.Open] to report, so that it does not hold up the others.
func Find(paths []string, kind Kind, scratch string) ([]Source, error) {
	var sources []Source
	for _, p := range paths {
		found, err := find(p, kind, scratch)
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(sources); i++ {
		if a, b := sources[i-1], sources[i]; a.Name == b.Name {
			return nil, fmt.Errorf("two submissions are named %q (%s and %s): rename or remove one", a.Name, a.shown(), b.shown())
		}
	}
	return sources, nil
}

func (s Source) shown() string {
	if s.Member {
		return filepath.Base(s.location) + " in " + s.Path
	}
	return s.Path
}

func find(at string, kind Kind, scratch string) ([]Source, error) {
	info, err := os.Stat(at)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && (!info.Mode().IsRegular() || formatOf(at) == nil) {
		return nil, fmt.Errorf("%s is not a folder, a .zip or a .tar.gz", at)
	}
	absolute, err := filepath.Abs(at)
	if err != nil {
		return nil, err
	}
	switch {
	case info.IsDir() && (kind == Class || kind == Auto && isClassFolder(at)):
		return members(at)
	case !info.IsDir() && (kind == Class || kind == Auto && isClassArchive(at)):
		return archivedMembers(at, scratch)
	}
	return []Source{{Name: nameOf(filepath.Base(absolute), info.IsDir()), Path: at, location: at}}, nil
}

func nameOf(base string, isFolder bool) string {
	if f := formatOf(base); f != nil && !isFolder {
		return base[:len(base)-len(f.suffix)]
	}
	return base
}

// members lists the folders and archives in a class's folder.
func members(class string) ([]Source, error) {
	entries, err := os.ReadDir(class)
	if err != nil {
		return nil, err
	}
	var sources []Source
	for _, entry := range entries {
		at := filepath.Join(class, entry.Name())
		// The TA may have gathered the class by links. A broken one is a member too.
		info, err := os.Stat(at)
		isFolder := err != nil || info.IsDir()
		if !isClutter(entry.Name()) && (isFolder || info.Mode().IsRegular() && formatOf(at) != nil) {
			sources = append(sources, Source{Name: nameOf(entry.Name(), isFolder), Path: at, location: at})
		}
	}
	if len(sources) == 0 {
		return nil, errors.New("the class holds no folder or archive")
	}
	return sources, nil
}

func archivedMembers(archive, scratch string) ([]Source, error) {
	class, err := asFolder(archive, scratch)
	if err != nil {
		return nil, err
	}
	// An export wraps the class in one folder, named after the assignment.
	if entries, _ := os.ReadDir(class); len(entries) == 1 && entries[0].IsDir() {
		class = filepath.Join(class, entries[0].Name())
	}
	sources, err := members(class)
	for i := range sources {
		if info, err := os.Lstat(sources[i].location); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("refused %s: the submission %q is a link", archive, sources[i].Name)
		}
		sources[i].Path, sources[i].Member = archive, true
	}
	return sources, err
}

// isClassFolder tells a folder of submissions from one student's tree.
func isClassFolder(folder string) bool {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return false
	}
	hasFiles := false
	for _, entry := range entries {
		name := entry.Name()
		if name == ".git" || name == "go.mod" || name == "src" || IsRaftFolder(name) || IsSource(name) || isDependencies(name) {
			return false
		}
		hasFiles = hasFiles || entry.Type().IsRegular() && !isClutter(name)
	}
	candidates, err := members(folder)
	if err != nil || len(candidates) < 2 {
		return false
	}
	var holding []string
	for _, candidate := range candidates {
		if len(holding) < 2 && candidate.mayHoldRaft() {
			holding = append(holding, candidate.Name)
		}
	}
	// With one Raft among several folders it could be either. A README, or a
	// folder named after the course, speaks for one student's work.
	return len(holding) == 2 || !hasFiles && (len(holding) == 0 || !coursework.MatchString(holding[0]))
}

var coursework = regexp.MustCompile(`(?i)6\.?(824|5840)|^labs?(\b|\d|_)`)

func (s Source) mayHoldRaft() bool {
	if formatOf(s.location) != nil {
		return true
	}
	found, err := readContents(os.DirFS(s.location))
	return err != nil || len(found.rafts)+len(found.archives) > 0
}

// isClassArchive knows the two kinds of download that course sites offer: an
// archive of archives, and Gradescope's export. Two trees in any other archive
// might be two versions by one student.
func isClassArchive(archive string) bool {
	names, err := list(archive)
	if err != nil {
		return false
	}
	archives, sources := 0, 0
	for _, name := range names {
		switch {
		case path.Base(name) == "submission_metadata.yml":
			return true
		case formatOf(name) != nil:
			archives++
		case IsSource(path.Base(name)):
			sources++
		}
	}
	return archives > 1 && sources == 0
}
