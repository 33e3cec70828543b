package submission

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/grading/report"
)

// members accounts for each entry of a class's folder: it is part of a
// submission, or is passed over with a reason. An entry with a refusal could
// not be unpacked, and may not be there.
func members(class string, refusals map[string]error) (*Found, error) {
	names, err := namesIn(class)
	if err != nil {
		return nil, err
	}
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(refusals)))))

	found, isSites := &Found{HasClass: true}, isDownload(names)
	passOver := func(name, reason string) {
		found.PassedOver = append(found.PassedOver, report.PassedOver{Name: validName(name), Reason: reason})
	}
	uploads := map[report.Student][]siteUpload{}
	for _, name := range names {
		u := upload{name: validName(name), location: filepath.Join(class, name), refusal: refusals[name]}
		// The TA may have gathered the class by links. A broken one is a member too.
		info, err := os.Stat(u.location)
		isFolder := err != nil || info.IsDir()
		u.isLoose = !isFolder && (!info.Mode().IsRegular() || !isArchiveFile(u.location))

		site, isNamed := readSiteName(u.name)
		switch {
		case name == gradescopeIndex || name == ".DS_Store" || name == "__MACOSX":
		case u.refusal != nil && !isInside(name):
			passOver(name, u.refusal.Error())
		case isSites && site.isTestStudent():
			passOver(name, "it is from Canvas's test student")
		case isFolder && fileio.HoldsOutput(u.location) && !u.mayHoldRaft():
			passOver(name, isOutput)
		case isSites && isNamed:
			u.name = site.file
			uploads[site.student] = append(uploads[site.student], siteUpload{u, site})
		case isClutter(name):
			passOver(name, "it is hidden, or a tool's")
		case u.isLoose && !IsSource(name):
			passOver(name, "it is not a folder, an archive or a Go file")
		default:
			source := Source{Name: nameOf(u.name, isFolder), Path: u.location, uploads: []upload{u}}
			// By itself, a loose file is no PATH.
			if source.Member = u.isLoose; source.Member {
				source.Path = class
			}
			found.Sources = append(found.Sources, source)
		}
	}
	for student, own := range uploads {
		found.Sources = append(found.Sources, siteSource(class, student, own))
	}
	if slices.Contains(names, gradescopeIndex) {
		if err := found.readGradescope(class); err != nil {
			return nil, err
		}
	}
	if len(found.Sources) == 0 {
		return nil, errors.New("the class holds no folder, archive or Go file")
	}
	found.tellNamesakesApart()
	return found, nil
}

const isOutput = "it holds the grader's own files, and no code"

// PassOver takes out of a class the folders that hold one of the grader's own
// files, such as its output or a rubric's scripts, and no student's code.
// It reports whether there were any.
func (f *Found) PassOver(own ...string) bool {
	before := len(f.Sources)
	f.Sources = slices.DeleteFunc(f.Sources, func(s Source) bool {
		u := s.uploads[0]
		holds := func(file string) bool { return file != "" && fileio.IsWithin(file, u.location) }
		if !f.HasClass || s.Students != nil || !slices.ContainsFunc(own, holds) || !u.isFolder() || u.mayHoldRaft() {
			return false
		}
		f.PassedOver = append(f.PassedOver, report.PassedOver{Name: u.name, Reason: isOutput})
		return true
	})
	return len(f.Sources) < before
}

// Places lists the files and folders that were handed in.
func (s Source) Places() (places []string) {
	for _, u := range s.uploads {
		places = append(places, u.location)
	}
	return places
}

func namesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

type siteUpload struct {
	upload
	site siteName
}

func siteSource(class string, student report.Student, own []siteUpload) Source {
	source := Source{Name: student.Name, Path: class, Member: true, Students: []report.Student{student}, Site: own[0].site.site}
	slices.SortStableFunc(own, func(a, b siteUpload) int { return cmp.Compare(b.site.serial, a.site.serial) })
	for _, u := range own {
		source.uploads, source.Late = append(source.uploads, u.upload), source.Late || u.site.late
	}
	return source
}

func (f *Found) readGradescope(class string) error {
	index, err := readGradescopeIndex(filepath.Join(class, gradescopeIndex))
	if err != nil {
		return err
	}
	for i := range f.Sources {
		source := &f.Sources[i]
		if entry, ok := index[source.Name]; ok {
			delete(index, source.Name)
			entry.describe(source)
		}
	}
	// An export has no folder for a submission with no files.
	for folder, entry := range index {
		source := Source{Name: folder, Path: class, Member: true, uploads: []upload{{name: folder, refusal: errors.New("the export does not have it")}}}
		entry.describe(&source)
		f.Sources = append(f.Sources, source)
	}
	return nil
}

// tellNamesakesApart adds the site's number to a name that two students have.
func (f *Found) tellNamesakesApart() {
	counts := map[string]int{}
	for _, source := range f.Sources {
		counts[source.Name]++
	}
	for i, source := range f.Sources {
		if counts[source.Name] > 1 && source.Students != nil {
			f.Sources[i].Name += " (" + cmp.Or(source.Students[0].ID, source.uploads[0].name) + ")"
		}
	}
}

// nameOf names a submission after its folder or file: "lab3.tar-1.gz" is "lab3-1".
func nameOf(base string, isFolder bool) string {
	if match := archiveName.FindStringSubmatch(base); match != nil && !isFolder {
		return match[1] + match[2]
	}
	return base
}
