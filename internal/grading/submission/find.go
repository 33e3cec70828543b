package submission

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/report"
)

// Kind says what a path holds.
type Kind string

// The kinds of path.
const (
	Auto  Kind = "auto" // tell from its content
	One   Kind = "submission"
	Class Kind = "class" // each folder, archive or Go file in it is a submission
)

// Found is the submissions at some paths, sorted by name, and what lay among them.
type Found struct {
	Sources    []Source
	PassedOver []report.PassedOver
	// HasClass says that one of the paths is a whole class.
	HasClass bool
}

// Find lists the submissions at paths. The archive of a whole class is unpacked
// below scratch. A fault in one submission is left for [Source.Open] to report,
// so that it does not hold up the others.
func Find(paths []string, kind Kind, scratch string) (*Found, error) {
	all := new(Found)
	for _, p := range paths {
		found, err := find(p, kind, scratch)
		if err != nil {
			return nil, err
		}
		all.Sources, all.PassedOver = append(all.Sources, found.Sources...), append(all.PassedOver, found.PassedOver...)
		all.HasClass = all.HasClass || found.HasClass
	}
	slices.SortStableFunc(all.Sources, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(all.Sources); i++ {
		if a, b := all.Sources[i-1], all.Sources[i]; a.Name == b.Name {
			return nil, fmt.Errorf("two submissions are named %q (%s and %s): rename or remove one", a.Name, a.shown(), b.shown())
		}
	}
	return all, nil
}

func (s Source) shown() string {
	if s.Member {
		return s.uploads[0].name + " in " + s.Path
	}
	return s.Path
}

func find(at string, kind Kind, scratch string) (*Found, error) {
	info, err := os.Stat(at)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && (!info.Mode().IsRegular() || !isArchiveFile(at)) {
		return nil, fmt.Errorf("%s is not a folder, a .zip or a .tar.gz", at)
	}
	switch {
	case kind == One:
	case info.IsDir():
		if class := unwrapDownload(at); kind == Class || class != at || isClassFolder(at) {
			return members(class, nil)
		}
	default:
		top, err := readTop(at)
		if err != nil && kind == Class {
			return nil, fmt.Errorf("refused %s: %w", at, err)
		}
		if err == nil && (kind == Class || top.isClass()) {
			return archivedMembers(at, top.wrapper, scratch)
		}
	}
	absolute, err := filepath.Abs(at)
	if err != nil {
		return nil, err
	}
	name := validName(filepath.Base(absolute))
	return &Found{Sources: []Source{{Name: nameOf(name, info.IsDir()), Path: at, uploads: []upload{{name: name, location: at}}}}}, nil
}

// unwrapDownload steps into the one folder that unpacking a download may have made.
func unwrapDownload(folder string) string {
	names, _ := namesIn(folder) // what cannot be read is reported when it is opened
	if names = slices.DeleteFunc(names, isClutter); len(names) == 1 && !isDownload(names) {
		if inner, _ := namesIn(filepath.Join(folder, names[0])); isDownload(inner) {
			return filepath.Join(folder, names[0])
		}
	}
	return folder
}

func archivedMembers(archive, wrapper, scratch string) (*Found, error) {
	folder, err := os.MkdirTemp(scratch, "class")
	if err != nil {
		return nil, err
	}
	class := filepath.Join(folder, wrapper)
	if err := os.MkdirAll(class, 0o700); err != nil {
		return nil, err
	}
	refusals, err := unpackClass(archive, wrapper, folder)
	if err != nil {
		return nil, fmt.Errorf("cannot unpack %s: %w", archive, err)
	}
	found, err := members(class, refusals)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", archive, err)
	}
	for i := range found.Sources {
		found.Sources[i].Path, found.Sources[i].Member = archive, true
	}
	return found, nil
}

// isStudentsFolder is true of what lies at the top of one student's tree, and of no class.
func isStudentsFolder(name string) bool {
	return name == "src" || IsRaftFolder(name) || isDependencies(name)
}

// isClassFolder tells a folder of submissions from one student's tree.
func isClassFolder(folder string) bool {
	names, _ := namesIn(folder)
	if isDownload(names) {
		return true
	}
	if slices.ContainsFunc(names, func(name string) bool { return name == ".git" || name == "go.mod" || isStudentsFolder(name) }) {
		return false
	}
	found, err := members(folder, nil)
	if err != nil || len(found.Sources) < 2 {
		return false
	}
	var holding, folders []string
	hasFiles := slices.ContainsFunc(found.PassedOver, func(entry report.PassedOver) bool { return !isClutter(entry.Name) && entry.Reason != isOutput })
	for _, candidate := range found.Sources {
		u := candidate.uploads[0]
		hasFiles = hasFiles || u.isLoose || !u.isFolder()
		if len(holding) < 2 && u.mayHoldRaft() {
			holding = append(holding, candidate.Name)
		}
		if !u.isLoose {
			folders = append(folders, filepath.Base(u.location))
		}
	}
	if root, err := os.OpenRoot(folder); err == nil {
		defer root.Close()
		if areAssignments(rootFS{root}, folders) {
			return false
		}
	}
	// With one Raft among several folders it could be either. A README, or a
	// folder named after the course, speaks for one student's work.
	return len(holding) >= 2 || !hasFiles && (len(holding) == 0 || !coursework.MatchString(holding[0]))
}

var coursework = regexp.MustCompile(`(?i)6\.?(824|5840)|^labs?(\b|\d|_)`)

func (u upload) isFolder() bool {
	info, err := os.Stat(u.location)
	return err != nil || info.IsDir()
}

func (u upload) mayHoldRaft() bool {
	if !u.isFolder() {
		return !u.isLoose
	}
	root, err := os.OpenRoot(u.location)
	if err != nil {
		return true
	}
	defer root.Close()
	found, err := readContents(rootFS{root})
	return err != nil || len(found.rafts) > 0 || len(found.archives(rootFS{root})) > 0
}

// archiveTop is what lies at the top of an archive, inside the folder that may wrap it all.
type archiveTop struct {
	wrapper string // "export/", or ""
	// holdsArchive has each name, and whether it is an archive or has one directly in it.
	holdsArchive map[string]bool
}

func readTop(archive string) (archiveTop, error) {
	// Each name at the top, and each just below, for if that is a wrapper.
	outer, inner := map[string]bool{}, map[string]bool{}
	var total tally
	err := walk(archive, maxClassUnpacked, func(e entry) error {
		parts := strings.Split(path.Clean(e.name), "/")
		if isInside(e.name) && !slices.ContainsFunc(parts, isClutter) {
			holds := len(parts) <= 3 && e.mode.IsRegular() && !IsSource(path.Base(e.name)) && isArchive(e.name, e.open)
			outer[parts[0]] = outer[parts[0]] || holds && len(parts) <= 2
			if len(parts) > 1 {
				inner[parts[1]] = inner[parts[1]] || holds
			}
		}
		return total.add(e, maxClassFiles, maxClassUnpacked)
	})
	if names := slices.Collect(maps.Keys(outer)); len(names) == 1 && len(inner) > 0 && !isDownload(names) {
		return archiveTop{names[0] + "/", inner}, err
	}
	return archiveTop{"", outer}, err
}

// isClass knows the downloads of course sites, and an archive of archives. Two
// trees in any other archive might be two versions by one student.
func (t archiveTop) isClass() bool {
	names := slices.Collect(maps.Keys(t.holdsArchive))
	withArchives := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.holdsArchive[name] })
	return isDownload(names) || len(withArchives) > 1 && !slices.ContainsFunc(names, func(name string) bool { return name == "go.mod" || isStudentsFolder(name) })
}
