package bundle

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// maxClassroom50 is the most that the site takes for an autograder's folder, once compressed.
	maxClassroom50 = 10 << 20
	maxBinary      = 200 << 20
	downloadLimit  = 2 * time.Minute

	useARelease = "Put a raftlab for Linux on amd64 from the archives of `make dist` on a web server, and give its URL with --binary"
)

// ErrUnchecked means that the binary could not be downloaded. The site's script checks it before each use.
var ErrUnchecked = errors.New("could not check that the binary is free of the reference's source")

// sourceMark is text that only the reference's source has: the end of the line by which it imports
// its core. It is put together as the program runs, or else every raftlab would have it.
func sourceMark() string { return fmt.Sprintf("%s%c", "/raft/internal/core", '"') }

// CheckPublic refuses to get raftlab in a way that would show students the
// reference, or that Classroom 50 has no room for. A path starts in folder.
func (s Setup) CheckPublic(ctx context.Context, folder string) error {
	switch {
	case s.Git != "":
		return errors.New("--git would copy the reference's source to a machine that the student controls. " + useARelease)
	case s.Binary == "":
		return errors.New("the autograder must download raftlab, which is too large for Classroom 50's 10 MiB. " + useARelease)
	}
	if err := s.CheckSource(); err != nil {
		return err
	}
	binary, err := s.readBinary(ctx, folder)
	switch {
	case err != nil:
		return err
	case bytes.Contains(binary, []byte(sourceMark())):
		return fmt.Errorf("%s holds the reference's source, and students can read whatever Classroom 50 runs. %s", s.Binary, useARelease)
	case !s.downloads() && compressedSize(binary, s.Classroom50()) > maxClassroom50:
		return fmt.Errorf("%s is too large: Classroom 50 takes 10 MiB, once compressed. %s", s.Binary, useARelease)
	}
	return nil
}

func (s Setup) downloads() bool { return strings.Contains(s.Binary, "://") }

func (s Setup) readBinary(ctx context.Context, folder string) ([]byte, error) {
	if s.downloads() {
		binary, err := download(ctx, s.Binary)
		if err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("%w: %w", ErrUnchecked, err)
		}
		return binary, err
	}
	file := s.Binary
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder, file)
	}
	binary, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("the path of --binary starts beside autograder.py, and the file must be there to be checked: %w", err)
	}
	return binary, nil
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: downloadLimit}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBinary))
}

func compressedSize(files ...[]byte) int {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write(bytes.Join(files, nil)) // a buffer does not fail
	_ = zipper.Close()
	return packed.Len()
}
