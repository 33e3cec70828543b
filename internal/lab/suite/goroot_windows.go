package suite

import (
	"os"
	"path/filepath"
)

// outsideModuleCache returns a copy of a toolchain, which is kept for the next
// time. A link would do, but Windows lets only an administrator make one.
func outsideModuleCache(goroot, _ string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	kept := filepath.Join(cache, "raftlab", filepath.Base(goroot))
	if _, err := os.Stat(kept); err == nil {
		return kept, nil
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(filepath.Dir(kept), "partial")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := os.CopyFS(partial, os.DirFS(goroot)); err != nil {
		return "", err
	}
	err = os.Rename(partial, kept)
	if _, missing := os.Stat(kept); missing == nil { // another process may have been first
		return kept, nil
	}
	return "", err
}
