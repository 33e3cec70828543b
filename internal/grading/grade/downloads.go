package grade

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/layout"
	"github.com/raftlab/raftlab/internal/lab/suite"
)

// vetDownloads refuses a dependency with C in it, which -race would compile, and
// one that reaches for the worker's hooks. Anyone can publish a module.
func (g *Grader) vetDownloads(ctx context.Context, build suite.Build, program *layout.Program) error {
	for _, setting := range [][2]string{{"-race=false", "CGO_ENABLED=0"}, {"-race", "CGO_ENABLED=1"}} { // each may import other packages
		cmd := g.toolchain.Command(ctx, "list", "-mod=mod", setting[0], "-deps", "-json=ImportPath,Dir,Standard,CgoFiles,SwigFiles,SwigCXXFiles,SysoFiles", build.Package)
		cmd.Dir, cmd.Env = build.Dir, slices.Concat(cmd.Env, build.Env, setting[1:])
		output, err := cmd.Output()
		if failed, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
			return &suite.BuildError{Output: strings.Join(append(slices.Clip(program.Unvendored), string(failed.Stderr)), "\n")}
		} else if err != nil {
			return err
		}
		for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
			var listed listedPackage
			if err := packages.Decode(&listed); err != nil {
				return err
			}
			if err := g.vet(listed); err != nil {
				return refusal{err.Error()}
			}
		}
	}
	return nil
}

// listedPackage is what go list says of one.
type listedPackage struct {
	ImportPath, Dir                              string
	Standard                                     bool
	CgoFiles, SwigFiles, SwigCXXFiles, SysoFiles []string
}

func (g *Grader) vet(p listedPackage) error {
	switch {
	case p.Standard:
		return nil
	case len(slices.Concat(p.CgoFiles, p.SwigFiles, p.SwigCXXFiles, p.SysoFiles)) > 0:
		return fmt.Errorf("the dependency %s is refused: the grader compiles no C", p.ImportPath)
	case strings.HasPrefix(p.Dir, g.env.GOMODCACHE):
		return layout.VetDownload(p.ImportPath, os.DirFS(p.Dir))
	}
	return nil
}
