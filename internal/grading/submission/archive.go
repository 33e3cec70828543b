package submission

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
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

// isArchive goes by whether a file opens as one. A name counts too, so that a
// damaged archive gets a message and not silence.
func isArchive(name string, open func() (io.ReadCloser, error)) bool {
	if archiveName.MatchString(path.Base(name)) {
		return true
	}
	file, err := open()
	if err != nil {
		return false
	}
	defer file.Close()
	content, err := randomAccess(file)
	if err != nil {
		return false
	}
	// A spreadsheet or a report may be a zip too. A file whose name says that it is
	// something else counts only if it holds something to grade.
	found := errors.New("found")
	err = walkContent(content, maxUnpacked, func(e entry) error {
		if base := path.Base(e.name); path.Ext(name) == "" || IsSource(base) || archiveName.MatchString(base) {
			return found
		}
		return nil
	})
	return errors.Is(err, found) || errors.Is(err, errPassword) || errors.Is(err, errOtherArchive)
}

func isArchiveFile(file string) bool {
	return isArchive(filepath.ToSlash(file), func() (io.ReadCloser, error) { return os.Open(file) })
}

// randomAccess is what a zip needs, since its list of members is at its end.
// A member of another archive is read into memory for that.
func randomAccess(file io.Reader) (*io.SectionReader, error) {
	if onDisk, ok := file.(*os.File); ok {
		size, err := onDisk.Seek(0, io.SeekEnd)
		return io.NewSectionReader(onDisk, 0, size), err
	}
	const maxInMemory = 64 << 20
	data, err := io.ReadAll(io.LimitReader(file, maxInMemory))
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// walk visits the entries of an archive. Headers have no declared size, so a
// stream is cut off at limit bytes.
func walk(file string, limit int64, visit func(entry) error) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	content, err := randomAccess(in)
	if err != nil {
		return err
	}
	return walkContent(content, limit, visit)
}

// walkContent tries to open each format, because first bytes prove nothing: a
// tar's are the name of a file, and a zip may begin with anything. A tar comes
// first, since one that ends with a zip would open as that zip too.
func walkContent(content *io.SectionReader, limit int64, visit func(entry) error) error {
	stream, isTar, damage := decompress(io.NewSectionReader(content, 0, content.Size()))
	if isTar {
		return walkTar(io.LimitReader(stream, limit), visit)
	}
	archive, err := zip.NewReader(content, content.Size())
	if err == nil {
		return walkZip(archive, visit)
	}
	return cmp.Or(damage, whyUnreadable(stream))
}

// decompress takes off layers of gzip and bzip2 until a tar shows, or none is left.
func decompress(in io.Reader) (stream *bufio.Reader, isTar bool, err error) {
	// A web server may compress what is compressed already.
	const maxLayers = 3
	for range maxLayers {
		stream = bufio.NewReaderSize(in, headSize)
		head, err := stream.Peek(headSize)
		if _, notTar := tar.NewReader(bytes.NewReader(head)).Next(); notTar == nil {
			return stream, true, nil
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return stream, false, err
		case bytes.HasPrefix(head, []byte("BZh")):
			in = bzip2.NewReader(stream)
		case bytes.HasPrefix(head, []byte("\x1f\x8b")):
			if in, err = gzip.NewReader(stream); err != nil {
				return stream, false, err
			}
		default:
			return stream, false, nil
		}
	}
	return stream, false, errors.New("it is compressed over and over")
}

// headSize holds a tar's first header, with a long name and the attributes that macOS adds.
const headSize = 64 << 10

var (
	errPassword     = errors.New("it needs a password")
	errOtherArchive = errors.New(readableFormats)
)

const readableFormats = "only folders, .zip, .tar, .tar.gz and .tar.bz2 can be read"

// whyUnreadable guesses the type of what did not open, for the message.
func whyUnreadable(stream *bufio.Reader) error {
	head, _ := stream.Peek(headSize) // decompress has read as much
	kind := mimetype.Detect(head)
	mediaType, _, _ := strings.Cut(kind.String(), ";")
	switch extension := kind.Extension(); {
	case len(head) == 0:
		return errors.New("it is empty")
	case extension == ".zip" || extension == ".tar":
		return fmt.Errorf("it begins as a %s does, but it is cut off, damaged or compressed again", extension)
	case slices.Contains([]string{".xz", ".zst", ".rar", ".7z"}, extension):
		return fmt.Errorf("it holds %s, and %w", mediaType, errOtherArchive)
	default:
		return fmt.Errorf("it holds %s, and %s", mediaType, readableFormats)
	}
}

func walkZip(archive *zip.Reader, visit func(entry) error) (err error) {
	for _, member := range archive.File {
		const encrypted = 1
		if member.Flags&encrypted != 0 {
			return errPassword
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
