//go:build !windows

package suite

import (
	"os"
	"path/filepath"
)

// outsideModuleCache returns a link to a toolchain.
func outsideModuleCache(goroot, scratch string) (string, error) {
	link := filepath.Join(scratch, filepath.Base(goroot))
	_ = os.Remove(link) // from an earlier look at the same toolchain
	return link, os.Symlink(goroot, link)
}
