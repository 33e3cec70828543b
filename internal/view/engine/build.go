//go:build !dist

package engine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/raftlab/raftlab"
)

// Prebuilt says whether [Build] has nothing to do.
const Prebuilt = false

const mainPackage = "./internal/view/engine/wasm"

//go:embed worker.js
var worker string

// Build compiles the engine with the Go on the PATH, and returns it as one
// script, since a page that was opened from a file may load nothing else. The
// script sets raftlabEngine to the worker's program and the engine itself.
func Build(ctx context.Context) ([]byte, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("building it needs Go 1.26 or later on the PATH (see https://go.dev/dl)")
	}
	module, err := os.MkdirTemp("", "raftlab-engine-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(module)
	if err := os.CopyFS(module, raftlab.EngineSources); err != nil {
		return nil, err
	}

	goroot, err := runGo(ctx, module, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	glue, err := os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, fmt.Errorf("this Go lacks its support for WebAssembly: %w", err)
	}
	output := filepath.Join(module, "engine.wasm")
	_, err = runGo(ctx, module, "build", "-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-o", output, mainPackage)
	if err != nil {
		return nil, err
	}
	code, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	return pack(string(glue)+worker, code)
}

func runGo(ctx context.Context, module string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = module, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-mod=readonly", "PWD=")
	output, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("go %s failed: %s", args[0], bytes.TrimSpace(failed.Stderr))
	}
	return strings.TrimSpace(string(output)), cmp.Or(ctx.Err(), err)
}

func pack(program string, code []byte) ([]byte, error) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(code); err != nil {
		return nil, err
	}
	if err := zipper.Close(); err != nil {
		return nil, err
	}
	parts, err := json.Marshal(struct {
		Worker string `json:"worker"`
		Code   []byte `json:"code"` // in base 64
	}{program, zipped.Bytes()})
	return fmt.Appendf(nil, "%s\nglobalThis.raftlabEngine = %s;\n", Signature, parts), err
}
