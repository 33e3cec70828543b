package submission

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// entry is one member of an archive, whatever its format.
type entry struct {
	name   string
	mode   fs.FileMode
	size   uint64
	target string // of a link, from the link's own folder
	open   func() (io.ReadCloser, error)
}

// archiveName allows for what a second upload or download does to a name:
// "lab3.tar-1.gz", "lab3.tar (1).gz". It gives the stem, and the number.
var archiveName = regexp.MustCompile(`(?i)^(.+?)(?:\.tar)?((?:-\d+| ?\(\d+\))*)\.(?:zip|tar|t?gz|t?bz2|t?xz|zst|rar|7z)$`)

// isArchive goes by content. A name counts too, so that a damaged archive gets
// a message and not silence.
func isArchive(name string, open func() (io.ReadCloser, error)) bool {
	if archiveName.MatchString(path.Base(name)) {
		return true
	}
	content, err := open()
	if err != nil {
		return false
	}
	defer content.Close()
	kind, _ := mimetype.DetectReader(content) // what cannot be read is of no known kind
	return slices.Contains([]string{".zip", ".tar", ".gz", ".bz2", ".xz", ".zst", ".rar", ".7z"}, kind.Extension())
}

func isArchiveFile(file string) bool {
	return isArchive(filepath.ToSlash(file), func() (io.ReadCloser, error) { return os.Open(file) })
}

// walk visits the entries of an archive. Headers have no declared size, so a
// stream is cut off at limit bytes.
func walk(file string, limit int64, visit func(entry) error) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()

	// A web server may compress what is compressed already.
	const maxLayers, headSize = 3, 3072
	stream := io.Reader(in)
	for layer := range maxLayers {
		buffered := bufio.NewReader(stream)
		head, err := buffered.Peek(headSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		switch kind := mimetype.Detect(head); {
		case len(head) == 0:
			return errors.New("it is empty")
		case kind.Extension() == ".zip" && layer == 0:
			return walkZip(file, visit)
		case kind.Extension() == ".tar":
			return walkTar(io.LimitReader(buffered, limit), visit)
		case kind.Extension() == ".bz2":
			stream = bzip2.NewReader(buffered)
		case kind.Extension() == ".gz":
			if stream, err = gzip.NewReader(buffered); err != nil {
				return err
			}
		default:
			mediaType, _, _ := strings.Cut(kind.String(), ";")
			return fmt.Errorf("it holds %s, and only folders, .zip, .tar, .tar.gz and .tar.bz2 can be read", mediaType)
		}
	}
	return errors.New("it is compressed over and over")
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
		e := entry{name: validName(strings.ReplaceAll(member.Name, `\`, "/")), mode: member.Mode(), size: member.UncompressedSize64, open: member.Open}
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
	return validName(string(target)), err
}

func walkTar(stream io.Reader, visit func(entry) error) error {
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
		e := entry{name: validName(header.Name), mode: header.FileInfo().Mode(), size: uint64(header.Size), target: validName(header.Linkname), open: content}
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
