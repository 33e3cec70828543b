package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
)

// listed is what "go list" says of a package.
type listed struct {
	ImportPath, Dir, ForTest  string
	Standard, DepOnly         bool
	Module                    *module
	TestGoFiles, XTestGoFiles []string
	Error                     *struct{ Err string }
}

type module struct {
	Path, Dir string
	Main      bool
	Replace   *struct{ Version string }
}

// isDownloaded is true of a module in Go's module cache, where no overlay may reach.
func (m *module) isDownloaded() bool {
	return m != nil && !m.Main && m.Dir != "" && (m.Replace == nil || m.Replace.Version != "")
}

// isOwn is true of the user's packages and of the course's, and false of Go's library and of dependencies.
// In a GOPATH, a dependency is named after a host, and does not lie beside a package that is tested.
func (p listed) isOwn(all []listed) bool {
	if p.Standard || p.Module != nil {
		return !p.Standard && p.Module.Main
	}
	host, _, _ := strings.Cut(p.ImportPath, "/")
	isBeside := func(tested listed) bool {
		return !tested.DepOnly && strings.HasPrefix(p.ImportPath, path.Dir(tested.ImportPath)+"/")
	}
	return !strings.Contains(p.ImportPath, "vendor/") && (!strings.Contains(host, ".") || slices.ContainsFunc(all, isBeside))
}

// mode is a way for the go command to find packages.
type mode struct{ env, flags []string }

// modes lists the ways that may fit the folder: as a module, in the user's GOPATH or with
// relative imports, or in the GOPATH that the nearest folder src makes.
func (s *Session) modes(ctx context.Context) ([]mode, error) {
	var modes []mode
	output, err := s.goCommand(ctx, mode{env: []string{"GO111MODULE=on"}}, "env", "GOMOD", "GOPATH").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	goMod, goPath, _ := strings.Cut(strings.TrimRight(string(output), "\n"), "\n")
	if goMod != "" && goMod != os.DevNull {
		module, err := s.moduleMode(goMod)
		if err != nil {
			return nil, err
		}
		modes = append(modes, module)
	}
	modes = append(modes, mode{env: []string{"GO111MODULE=off"}})
	for folder := filepath.Join(s.Dir, "src"); ; folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() && filepath.Base(folder) == "src" {
			goPath = filepath.Dir(folder) + string(filepath.ListSeparator) + goPath
			return append(modes, mode{env: []string{"GO111MODULE=off", "GOPATH=" + goPath}}), nil
		}
		if folder == filepath.Dir(folder) {
			return modes, nil
		}
	}
}

// moduleMode lets the go command complete a copy of go.mod and go.sum, so that the real ones do not change.
func (s *Session) moduleMode(goMod string) (mode, error) {
	module, root := mode{env: []string{"GO111MODULE=on"}}, filepath.Dir(goMod)
	if _, err := os.Stat(filepath.Join(root, "vendor", "modules.txt")); err == nil {
		return module, nil
	}
	for _, ending := range []string{".mod", ".sum"} {
		text, err := os.ReadFile(filepath.Join(root, "go"+ending))
		if err == nil {
			err = os.WriteFile(filepath.Join(s.scratch, "copy"+ending), text, 0o600)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return module, err
		}
	}
	module.flags = []string{"-mod=mod", "-modfile=" + filepath.Join(s.scratch, "copy.mod")}
	return module, nil
}

// find lists the packages that the patterns name, with all that their tests import.
// It takes the first mode in which the fewest packages are missing.
func (s *Session) find(ctx context.Context) (best []listed, err error) {
	modes, err := s.modes(ctx)
	if err != nil {
		return nil, err
	}
	var refusals error
	fewest := -1
	for _, m := range modes {
		packages, err := s.list(ctx, m)
		if err != nil {
			refusals = cmp.Or(refusals, err)
			continue
		}
		missing := len(slices.DeleteFunc(slices.Clone(packages), func(p listed) bool { return p.Error == nil }))
		if fewest < 0 || missing < fewest {
			best, fewest, s.mode = packages, missing, m
		}
		if missing == 0 {
			break
		}
	}
	if fewest < 0 {
		return nil, refusals
	}
	return s.copyDownloads(ctx, best)
}

// copyDownloads has the build use a copy of each downloaded module, so that loops there
// can be made to take time too. Porcupine, for one, searches until a timer stops it.
func (s *Session) copyDownloads(ctx context.Context, packages []listed) ([]listed, error) {
	var replacements []string
	for _, p := range packages {
		if !p.Module.isDownloaded() {
			continue
		}
		copied := filepath.Join(s.scratch, "modules", fileio.FileName(p.Module.Path))
		replacement := "-replace=" + p.Module.Path + "=" + copied
		if slices.Contains(replacements, replacement) {
			continue
		}
		if err := os.CopyFS(copied, os.DirFS(p.Module.Dir)); err != nil {
			return nil, err
		}
		// A module from before Go had modules has no go.mod, and its copy needs one.
		if _, err := os.Stat(filepath.Join(copied, "go.mod")); err != nil {
			if err := os.WriteFile(filepath.Join(copied, "go.mod"), []byte("module "+p.Module.Path+"\n"), 0o600); err != nil {
				return nil, err
			}
		}
		replacements = append(replacements, replacement)
	}
	if replacements == nil {
		return packages, nil
	}
	edit := slices.Concat([]string{"mod", "edit"}, replacements, []string{filepath.Join(s.scratch, "copy.mod")})
	if output, err := s.goCommand(ctx, s.mode, edit...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go mod edit: %w: %s", err, output)
	}
	return s.list(ctx, s.mode)
}

func (s *Session) list(ctx context.Context, m mode) (packages []listed, err error) {
	args := slices.Concat([]string{"list", "-e", "-test", "-deps", "-json=ImportPath,Dir,ForTest,Standard,DepOnly,Module,TestGoFiles,XTestGoFiles,Error"}, m.flags, []string{"--"}, s.Packages)
	output, err := s.goCommand(ctx, m, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(strings.TrimSpace(string(failed.Stderr)))
	} else if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		var p listed
		if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
}

func (s *Session) goCommand(ctx context.Context, m mode, args ...string) *exec.Cmd {
	cmd := s.tools.Command(ctx, args...)
	cmd.Dir, cmd.Env = s.Dir, slices.Concat(cmd.Env, []string{"PWD="}, m.env)
	return cmd
}
