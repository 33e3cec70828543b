package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by "make dist". Otherwise Go knows the module's version.
var release string

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(info.Main.Version, module)
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(release, module), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
