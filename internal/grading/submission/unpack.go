package submission

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// The limits on a class's archive. Each of its members has those on a submission.
const (
	maxClassFiles    = 2_000_000
	maxClassUnpacked = 16 << 30
	// Clutter is never written, so a submission may have this many times its limits of it.
	clutterAllowance = 8
)

// tally holds the entries of one submission, or of a whole class, to its limits.
type tally struct{ files, bytes uint64 }

func (t *tally) add(e entry, maxFiles, maxBytes uint64) error {
	switch t.files++; {
	case t.files > maxFiles:
		return fmt.Errorf("it holds more than the limit of %d files", maxFiles)
	case e.size > maxBytes-t.bytes:
		return fmt.Errorf("it unpacks to more than the limit of %d MB", maxBytes>>20)
	}
	t.bytes += e.size
	return nil
}

// vet checks an entry whose name is given from the top of its own submission.
func (t *tally) vet(e entry) error {
	switch {
	case !isInside(e.name) || slices.Contains(strings.Split(e.name, "/"), ".."):
		return fmt.Errorf("the entry %q leads outside the archive", e.name)
	case !e.isWanted():
		return nil
	case e.leadsOut() && IsSource(path.Base(e.name)):
		return fmt.Errorf("the link %q points outside the archive, to %q", e.name, e.target)
	}
	return t.add(e, maxFiles, maxUnpacked)
}

func isInside(name string) bool {
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	return !hasDrive && filepath.IsLocal(filepath.FromSlash(path.Clean(name)))
}

func (e entry) isLink() bool { return e.mode&fs.ModeSymlink != 0 }

// leadsOut is true of a link such as a Python environment has. It is left out.
func (e entry) leadsOut() bool {
	return e.isLink() && (path.IsAbs(e.target) || !isInside(path.Join(path.Dir(e.name), e.target)))
}

// isWanted leaves out folders, which are made as needed, devices and clutter.
func (e entry) isWanted() bool {
	return e.mode.Type()&^fs.ModeSymlink == 0 && !slices.ContainsFunc(strings.Split(path.Clean(e.name), "/"), isClutter)
}

// unpack writes a submission's archive into an empty folder, if the whole of it is acceptable.
func unpack(file, folder string) error {
	const limit = clutterAllowance * maxUnpacked
	var all, wanted tally
	err := walk(file, limit, func(e entry) error {
		if err := wanted.vet(e); err != nil {
			return err
		}
		return all.add(e, clutterAllowance*maxFiles, limit)
	})
	if err != nil {
		return err
	}
	return writeEntries(file, limit, folder, func(e entry) bool { return e.isWanted() && !e.leadsOut() }, func(_ entry, err error) error { return err })
}

// unpackClass writes the members of a class's archive, which lie in the folder
// wrapper. What is wrong with one member is returned under its name, and holds up no other.
func unpackClass(file, wrapper, folder string) (refusals map[string]error, err error) {
	refusals = map[string]error{}
	split := func(e entry) (member string, within entry) {
		member, e.name, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(e.name, "./"), wrapper), "/")
		return member, e
	}
	tallies := map[string]*tally{}
	err = walk(file, maxClassUnpacked, func(e entry) error {
		member, within := split(e)
		if !isInside(member) {
			refusals[e.name] = errors.New("it leads outside the archive")
			return nil
		}
		if tallies[member] == nil {
			tallies[member] = new(tally)
		}
		if within.name == "" && e.isLink() {
			refusals[member] = errors.New("it is a link")
		} else if err := tallies[member].vet(within); err != nil && refusals[member] == nil {
			refusals[member] = err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	isWanted := func(e entry) bool {
		member, within := split(e)
		// An empty folder is a student too.
		return refusals[member] == nil && refusals[e.name] == nil && (e.isWanted() && !within.leadsOut() || e.mode.IsDir() && within.name == "")
	}
	return refusals, writeEntries(file, maxClassUnpacked, folder, isWanted, func(e entry, err error) error {
		if isDiskFull(err) {
			return err
		}
		member, _ := split(e)
		refusals[member] = err
		return nil
	})
}

// writeEntries stops at an entry that cannot be written, unless failed lets it go on.
func writeEntries(file string, limit int64, folder string, isWanted func(entry) bool, failed func(entry, error) error) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	write := func(e entry) error {
		err := e.writeTo(root)
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("it holds %q twice", e.name)
		}
		if err != nil {
			return failed(e, err)
		}
		return nil
	}
	var links []entry
	err = walk(file, limit, func(e entry) error {
		switch {
		case !isWanted(e):
		case e.isLink():
			links = append(links, e)
		default:
			return write(e)
		}
		return nil
	})
	// Last, and the deepest first, so that nothing is written through a link.
	slices.SortStableFunc(links, func(a, b entry) int { return len(path.Clean(b.name)) - len(path.Clean(a.name)) })
	for _, link := range links {
		if err == nil {
			err = write(link)
		}
	}
	return err
}

func (e entry) writeTo(root *os.Root) error {
	if e.mode.IsDir() {
		return root.MkdirAll(e.name, 0o700)
	}
	if err := root.MkdirAll(path.Dir(e.name), 0o700); err != nil {
		return err
	}
	if e.isLink() {
		return root.Symlink(e.target, e.name)
	}
	content, err := e.open()
	if err != nil {
		return err
	}
	defer content.Close()
	out, err := root.OpenFile(e.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// Both readers stop at the size that the entry declared.
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
