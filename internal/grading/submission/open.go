package submission

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxArchives is how many of one submission's are opened. It also ends an archive that holds itself.
const maxArchives = 12

// opener finds the one tree to grade among what a student handed in.
type opener struct {
	scratch  string
	unpacked int
}

// Open finds the Raft in a submission. Archives are unpacked below scratch.
func (s Source) Open(scratch string) (*Tree, error) {
	o := &opener{scratch: scratch}
	var loose, candidates []upload
	for _, u := range s.uploads {
		if u.isLoose && u.refusal == nil {
			loose = append(loose, u)
		} else {
			candidates = append(candidates, u)
		}
	}
	if candidates == nil || slices.ContainsFunc(loose, func(u upload) bool { return IsSource(u.name) }) {
		folder, notes, err := o.gather(loose)
		if err != nil {
			return nil, err
		}
		tree, err := o.openOneOf(append(candidates, upload{name: "the loose files", location: folder}), true)
		if err == nil {
			tree.Notes = append(tree.Notes, notes...)
		}
		return tree, err
	}
	return o.openOneOf(candidates, true)
}

// copyNumber is what a site or a browser adds to a name that it has seen before.
var copyNumber = regexp.MustCompile(`(?:-(\d+)| ?\((\d+)\))(\.\w+)$`)

// gather puts loose files into one folder, under the names that they first had.
func (o *opener) gather(loose []upload) (folder string, notes []string, err error) {
	if folder, err = os.MkdirTemp(o.scratch, "gathered"); err != nil {
		return "", nil, err
	}
	clauses := map[string]string{} // of the files so far, by name
	for i, u := range loose {
		name := copyNumber.ReplaceAllString(u.name, "$3")
		if path.Ext(name) != ".go" && name != "go.mod" {
			continue
		}
		text, err := ReadText(os.DirFS(filepath.Dir(u.location)), filepath.Base(u.location))
		if err != nil {
			return "", nil, withoutPath(u.name, err)
		}
		// Two packages may each have a server.go.
		clause := string(packageClause.Find(text))
		if _, seen := clauses[name+clause]; seen {
			notes = append(notes, u.name+" was not graded: there is a later upload of it")
			continue
		}
		clauses[name+clause] = name
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			name = fmt.Sprint(i, "-", name)
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			return "", nil, err
		}
	}
	return folder, notes, nil
}

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

// openOneOf opens the upload that has a Raft. Between two that have, it chooses
// only if they are in order, the one to prefer first.
func (o *opener) openOneOf(uploads []upload, isInOrder bool) (*Tree, error) {
	if len(uploads) == 1 {
		return o.open(uploads[0])
	}
	var (
		chosen          *Tree
		holding, faults []string
	)
	for _, u := range uploads {
		tree, err := o.open(u)
		switch {
		case isDiskFull(err):
			return nil, err
		case errors.Is(err, errNoRaft):
		case err != nil:
			faults = append(faults, err.Error())
		case chosen == nil:
			chosen, holding = tree, append(holding, u.name)
		default:
			holding = append(holding, u.name)
			_ = tree.Close() // it was only read
		}
	}
	switch {
	case chosen == nil && faults == nil:
		return nil, errNoRaft
	case chosen == nil:
		return nil, errors.New(strings.Join(faults, "; "))
	case len(holding) > 1 && !isInOrder:
		return nil, errors.Join(fmt.Errorf("%d archives hold a Raft (%s): %s", len(holding), strings.Join(holding, ", "), oneOrClass), chosen.Close())
	case len(holding) > 1:
		chosen.Notes = append(chosen.Notes, fmt.Sprintf("%s was graded, and not %s", holding[0], strings.Join(holding[1:], " or ")))
	}
	chosen.Notes = append(chosen.Notes, faults...)
	return chosen, nil
}

func (o *opener) open(u upload) (*Tree, error) {
	folder, err := o.asFolder(u)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, withoutPath(u.name, err)
	}
	tree := &Tree{FS: rootFS{root}, root: root}
	found, err := readContents(tree.FS)
	if err == nil && len(found.rafts) == 1 {
		tree.Raft, tree.Notes = found.rafts[0], unopened(found.others)
		return tree, nil
	}
	if err == nil && len(found.rafts) > 1 {
		if tree.Raft = furthest(tree.FS, found.rafts); tree.Raft != "" {
			others := slices.DeleteFunc(found.rafts, func(raft string) bool { return raft == tree.Raft })
			tree.Notes = []string{fmt.Sprintf("it has a folder for each assignment; %s has the most code and was graded, and not %s", tree.Raft, strings.Join(others, " or "))}
			return tree, nil
		}
	}
	defer tree.Close()
	if err != nil {
		return nil, err
	}
	if len(found.rafts) > 1 {
		return nil, fmt.Errorf("%d candidate roots (%s): %s", len(found.rafts), strings.Join(found.rafts, ", "), oneOrClass)
	}

	// Upload forms wrap a student's archive in a folder or in another archive.
	var inner []upload
	for _, name := range found.archives(tree.FS) {
		inner = append(inner, upload{name: name, location: filepath.Join(folder, name)})
	}
	if len(inner) > maxArchives {
		return nil, fmt.Errorf("no Raft, but %d archives: %s", len(inner), oneOrClass)
	}
	return o.openOneOf(inner, sortCopies(inner))
}

// unopened notes the archives beside a Raft, but for those that the course's Makefile leaves.
func unopened(files []string) []string {
	names := slices.DeleteFunc(files, func(name string) bool {
		return !archiveName.MatchString(path.Base(name)) || strings.Count(name, "/") > 1 || strings.Contains(name, "handin")
	})
	if len(names) == 0 {
		return nil
	}
	return []string{"these archives lie beside the code that was graded, and were not opened: " + strings.Join(names, ", ")}
}

// sortCopies puts the latest copy first, and reports whether all are copies of one file.
func sortCopies(uploads []upload) bool {
	stems := map[string]bool{}
	number := func(u upload) int {
		match := copyNumber.FindStringSubmatch(u.name)
		if match == nil {
			return 0
		}
		n, _ := strconv.Atoi(cmp.Or(match[1], match[2])) // too many digits are as good as the greatest number
		return n
	}
	hasOriginal := false
	for _, u := range uploads {
		stems[copyNumber.ReplaceAllString(u.name, "$3")], hasOriginal = true, hasOriginal || number(u) == 0
	}
	slices.SortStableFunc(uploads, func(a, b upload) int { return cmp.Compare(number(b), number(a)) })
	// Without the original, student-1.zip and student-2.zip may be two people.
	return len(stems) == 1 && hasOriginal
}

// asFolder returns the upload itself, or the folder into which it was unpacked.
func (o *opener) asFolder(u upload) (string, error) {
	if u.refusal != nil {
		return "", fmt.Errorf("refused %s: %w", u.name, u.refusal)
	}
	info, err := os.Stat(u.location)
	if err != nil || info.IsDir() {
		return u.location, withoutPath(u.name, err)
	}
	if o.unpacked++; o.unpacked > maxArchives {
		return "", fmt.Errorf("refused %s: the submission has more than %d archives", u.name, maxArchives)
	}
	folder, err := os.MkdirTemp(o.scratch, "unpacked")
	if err != nil {
		return "", err
	}
	if err := unpack(u.location, folder); err != nil {
		return "", withoutPath("refused "+u.name, err)
	}
	return folder, nil
}

// withoutPath keeps this machine's folders out of what a student may be shown.
func withoutPath(name string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
