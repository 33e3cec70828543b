package submission

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// entry is one member of an archive, whatever its format.
type entry struct {
	name   string
	mode   fs.FileMode
	size   uint64
	target string // of a link, from the link's own folder
	open   func() (io.ReadCloser, error)
}

// format is a kind of archive.
type format struct {
	suffix string
	walk   func(file string, visit func(entry) error) error
}

var formats = []format{
	{".zip", walkZip},
	{".tar.gz", walkTarGz},
	{".tgz", walkTarGz},
	{".tar", walkTar},
	// Named here so that a student who uses one gets a message, not silence.
	{".rar", unsupported},
	{".7z", unsupported},
	{".tar.xz", unsupported},
	{".tar.bz2", unsupported},
}

func formatOf(name string) *format {
	for i, f := range formats {
		if strings.HasSuffix(strings.ToLower(name), f.suffix) {
			return &formats[i]
		}
	}
	return nil
}

func unsupported(string, func(entry) error) error {
	return errors.New("only folders, .zip, .tar.gz and .tar can be read")
}

// list vets every entry of an archive, writing nothing, and returns the names of its files.
func list(file string) ([]string, error) {
	var (
		names []string
		count int
		total uint64
	)
	err := walk(file, func(e entry) error {
		count++
		switch {
		case count > maxFiles:
			return errTooManyFiles
		case e.size > maxUnpacked-total:
			return fmt.Errorf("it unpacks to more than the limit of %d MB", maxUnpacked>>20)
		case !isInside(e.name) || slices.Contains(strings.Split(e.name, "/"), ".."):
			return fmt.Errorf("the entry %q leads outside the archive", e.name)
		case e.mode&fs.ModeSymlink != 0 && (path.IsAbs(e.target) || !isInside(path.Join(path.Dir(e.name), e.target))):
			return fmt.Errorf("the link %q points outside the archive, to %q", e.name, e.target)
		}
		total += e.size
		if e.isWanted() {
			names = append(names, path.Clean(e.name))
		}
		return nil
	})
	return names, err
}

func isInside(name string) bool {
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	return !hasDrive && filepath.IsLocal(filepath.FromSlash(path.Clean(name)))
}

// isWanted leaves out folders, which are made as needed, devices and clutter.
func (e entry) isWanted() bool {
	return e.mode.Type()&^fs.ModeSymlink == 0 && !slices.ContainsFunc(strings.Split(path.Clean(e.name), "/"), isClutter)
}

// unpack writes an archive into an empty folder, if the whole of it is acceptable.
func unpack(file, folder string) error {
	if _, err := list(file); err != nil {
		return err
	}
	// A chain of links that each look harmless cannot get past an os.Root.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	err = walk(file, func(e entry) error {
		if !e.isWanted() {
			return nil
		}
		err := e.writeTo(root)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("it holds %q twice", e.name)
		}
		return err
	})
	return errors.Join(err, root.Close())
}

func (e entry) writeTo(root *os.Root) error {
	if err := root.MkdirAll(path.Dir(e.name), 0o700); err != nil {
		return err
	}
	if e.mode&fs.ModeSymlink != 0 {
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

func walk(file string, visit func(entry) error) error {
	walk := unsupported
	if f := formatOf(file); f != nil {
		walk = f.walk
	}
	if err := walk(file, visit); err != nil {
		return fmt.Errorf("refused %s: %w", filepath.Base(file), err)
	}
	return nil
}

func walkZip(file string, visit func(entry) error) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, member := range archive.File {
		const encrypted = 1
		if member.Flags&encrypted != 0 {
			return errors.New("it needs a password")
		}
		// Some Windows tools write their own separator.
		e := entry{name: strings.ReplaceAll(member.Name, `\`, "/"), mode: member.Mode(), size: member.UncompressedSize64, open: member.Open}
		if strings.HasSuffix(e.name, "/") {
			e.mode = fs.ModeDir
		}
		if e.mode&fs.ModeSymlink != 0 {
			if e.target, err = zipLinkTarget(member); err != nil {
				return err
			}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

func zipLinkTarget(link *zip.File) (string, error) {
	const longestPath = 4096
	content, err := link.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	target, err := io.ReadAll(io.LimitReader(content, longestPath))
	return string(target), err
}

func walkTar(file string, visit func(entry) error) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	return walkTarStream(in, visit)
}

func walkTarGz(file string, visit func(entry) error) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	stream, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	// Headers have no declared size, so the stream as a whole is bounded too.
	return walkTarStream(io.LimitReader(stream, 2*maxUnpacked), visit)
}

func walkTarStream(stream io.Reader, visit func(entry) error) error {
	archive := tar.NewReader(stream)
	content := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		e := entry{name: header.Name, mode: header.FileInfo().Mode(), size: uint64(header.Size), target: header.Linkname, open: content}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeLink:
			// A hard link names its target from the top of the archive.
			e.mode = fs.ModeSymlink
			if !path.IsAbs(e.target) {
				e.target = strings.Repeat("../", strings.Count(path.Clean(e.name), "/")) + e.target
			}
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}
