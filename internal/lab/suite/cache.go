package suite

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
)

// buildCache is shared, as the go command's own cache is, by all builds of this process.
var buildCache struct {
	inUse    sync.RWMutex // read-locked by each build
	mu       sync.Mutex
	unwanted []string
}

// usingCache runs a build. Two students may have a package in common, so what
// is unwanted goes only once no build is under way.
func usingCache(build func() error) error {
	buildCache.inUse.RLock()
	err := build()
	buildCache.inUse.RUnlock()
	if buildCache.inUse.TryLock() {
		defer buildCache.inUse.Unlock()
		for _, file := range buildCache.unwanted {
			_ = os.Remove(file) // if it stays, Go trims it in a few days
		}
		buildCache.unwanted = nil
	}
	return err
}

// markUnwanted notes where the cache holds a build's own packages.
func (t *Toolchain) markUnwanted(ctx context.Context, b Build, flags []string) {
	own := fmt.Sprintf(`-f={{if and .Module (or .Module.Main (eq .Module.Path %q))}}{{.Export}}{{end}}`, b.Code.Root)
	files, _ := t.commandFor(ctx, b, flags, "list", "-e", "-export", "-deps", own).Output() // tidiness is no reason to fail
	buildCache.mu.Lock()
	defer buildCache.mu.Unlock()
	for file := range strings.Lines(string(files)) {
		buildCache.unwanted = append(buildCache.unwanted, strings.TrimSpace(file))
	}
}
