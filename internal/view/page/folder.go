package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/internal/view/engine"
)

const (
	indexFile = "index.html"
	// signature is in the head of every page that this package writes.
	signature = `<meta name="generator" content="raftlab">`
)

// claim makes a folder ready for pages. Since the user names only the folder,
// it refuses one where these files exist and are someone else's work.
func claim(folder string, files ...string) error {
	for _, name := range files {
		file := filepath.Join(folder, name)
		switch head, err := readHead(file); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("cannot write pages in %s: %w", folder, err)
		case !bytes.Contains(head, []byte(signature)) && !bytes.HasPrefix(head, []byte(engine.Signature)):
			return fmt.Errorf("%s was not written by raftlab, and would be overwritten; choose another folder", file)
		}
	}
	return os.MkdirAll(folder, 0o755) //nolint:gosec // a web server must be able to read it
}

func readHead(file string) ([]byte, error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return io.ReadAll(io.LimitReader(in, 1024))
}
