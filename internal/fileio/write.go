package fileio

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the content that fill writes. If anything fails, path is
// left as it was, and nothing is left beside it. A file that is already there
// keeps its permissions, and a symbolic link is followed.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		// The name of the temporary file would only puzzle the user.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && filepath.Ext(pathErr.Path) == draftSuffix {
			err = pathErr.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// WriteBytes is Write for content that is already at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

const draftSuffix = ".draft"

func write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, fill)
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a directory")
	}

	// Opening it also honours a read-only file, which a rename would not.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if !old.Mode().IsRegular() { // a pipe or a device is written to, never replaced
		return errors.Join(buffered(file, fill), file.Close())
	}
	if err := file.Close(); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, old, fill)
}

func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	name := filepath.Join(filepath.Dir(path), "."+rand.Text()+draftSuffix)
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = draft.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = buffered(draft, fill)
	}
	// Windows cannot rename or remove a file that is open.
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
