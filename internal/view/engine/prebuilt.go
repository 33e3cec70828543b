//go:build dist

package engine

import (
	"context"
	_ "embed"
)

// Prebuilt says whether [Build] has nothing to do.
const Prebuilt = true

//go:embed prebuilt.js
var prebuilt []byte

// Build returns the engine that "make dist" has built.
func Build(context.Context) ([]byte, error) { return prebuilt, nil }
