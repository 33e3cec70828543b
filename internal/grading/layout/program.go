package layout

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/version"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab"
)

// A program's folder holds the student's module and these.
const (
	// WorkerFolder is the main module. It has the lab's go line, as virtual
	// time does not work under an old one.
	WorkerFolder = "worker"
	// carriedFolder holds the modules that the submission vendors or replaces.
	carriedFolder = "carried"
)

// Program is the source of one worker.
type Program struct {
	Code lab.Code
	// Flags is what a person should look at, such as a way to forge a verdict.
	Flags []string
	// Downloads is the packages that the go command will have to fetch.
	Downloads []string
	// Unvendored says why some of those are fetched although the submission has a copy.
	Unvendored []string
	// Edits is for [suite.Build].
	Edits map[string][]suite.Edit

	files        starter.Files
	origins      map[string]string // where each Go file was in the submission
	dependencies []dependency
}

func newProgram() *Program {
	return &Program{Code: lab.Code{Root: studentModule}, Edits: map[string][]suite.Edit{}, files: starter.Files{}, origins: map[string]string{}}
}

// Write puts the program into an empty folder.
func (p *Program) Write(folder string) error { return p.files.Write(folder) }

// Fingerprint changes if anything does that the student wrote and the program uses.
func (p *Program) Fingerprint() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if path.Dir(name) != WorkerFolder { // which names a scratch folder
			fmt.Fprintf(hash, "%q %q %x\n", name, p.origins[name], sha256.Sum256(p.files[name]))
		}
	}
	for _, dep := range p.dependencies {
		fmt.Fprintln(hash, dep.Version, dep.replacement)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

var builtPath = regexp.MustCompile(`(?:\.\.[/\\])?(?:` + studentModule + `(?:@v0\.0\.0)?[/\\])?([^\s:()"]+\.go)(:[\d:]* ?)`)

// Origin gives a file of the program its path in the submission, if it has one.
func (p *Program) Origin(file string) string {
	return cmp.Or(p.origins[path.Join(studentModule, file)], p.origins[file], file)
}

// Localize gives the files that the compiler's message names their paths in the submission.
// It leaves out the places in our own files, which the student cannot see, and reports whether the message begins in one.
func (p *Program) Localize(message string) (localized string, isOurs bool) {
	isFirst := true
	localized = builtPath.ReplaceAllStringFunc(message, func(match string) string {
		parts := builtPath.FindStringSubmatch(match)
		file, position := filepath.ToSlash(parts[1]), parts[2]
		origin := cmp.Or(p.origins[path.Join(studentModule, file)], p.origins[file])
		isAdapters := strings.HasPrefix(origin, ourPrefix) || origin == "" && p.files[path.Join(WorkerFolder, file)] != nil
		isOurs, isFirst = isOurs || isFirst && isAdapters, false
		switch {
		case isAdapters:
			return ""
		case origin != "":
			return origin + position
		}
		return match
	})
	return localized, isOurs
}

// IsNamedIn reports whether a message that has been localized names a file of the submission's.
func (p *Program) IsNamedIn(message string) bool {
	for _, origin := range p.origins {
		if strings.Contains(message, origin+":") {
			return true
		}
	}
	return false
}

// addGoMods writes a go.mod for each module. Only the worker's has requirements.
func (a *assembly) addGoMods() error {
	worker, err := a.newGoMod("raftlab-worker", labGo)
	if err != nil {
		return err
	}
	require := func(needed, replacement module.Version) error {
		if err := worker.AddRequire(needed.Path, needed.Version); err != nil || replacement.Path == "" {
			return err
		}
		return worker.AddReplace(needed.Path, "", replacement.Path, replacement.Version)
	}
	if err := require(module.Version{Path: LabModule, Version: "v0.0.0"}, module.Version{Path: a.host.LabFolder}); err != nil {
		return err
	}

	needed := slices.Concat([]dependency{{Version: module.Version{Path: studentModule, Version: "v0.0.0"}, folder: a.mod.folder, goVersion: a.mod.goVersion}},
		a.program.dependencies, a.pinned())
	for _, dep := range needed {
		if dep.Path == "" {
			continue // the go command will choose a version
		}
		if dep.folder != "" {
			folder := studentModule
			if dep.Path != studentModule {
				folder = path.Join(carriedFolder, dep.Path)
			}
			local, err := a.newGoMod(dep.Path, dep.goVersion)
			if err != nil {
				return err
			}
			a.program.files[path.Join(folder, "go.mod")] = modfile.Format(local.Syntax)
			dep.replacement = module.Version{Path: "../" + folder}
		}
		if err := require(dep.Version, dep.replacement); err != nil {
			return err
		}
	}
	a.program.files[path.Join(WorkerFolder, "go.mod")] = modfile.Format(worker.Syntax)
	a.program.files[path.Join(WorkerFolder, "go.sum")] = a.host.Lab["go.sum"]
	return nil
}

// pinned returns the versions that the student chose for what their downloads need.
func (a *assembly) pinned() []dependency {
	if len(a.program.Downloads) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.mod.dependencies), func(d dependency) bool {
		return !d.indirect || d.folder != "" || d.refusal != nil
	})
}

// genericGo is the first Go that can compile the edits to package variables. It changes the meaning of no older code.
const genericGo = "1.18"

// newGoMod lowers a go line that is past the toolchain's, which is never switched.
func (a *assembly) newGoMod(modulePath, goVersion string) (*modfile.File, error) {
	if version.Compare("go"+goVersion, "go"+labGo) > 0 {
		goVersion = strings.TrimPrefix(version.Lang(a.host.GoVersion), "go") + ".0"
	}
	if a.Processes && version.Compare("go"+goVersion, "go"+genericGo) < 0 {
		goVersion = genericGo
	}
	file := new(modfile.File)
	if err := file.AddModuleStmt(modulePath); err != nil {
		return nil, err
	}
	return file, file.AddGoStmt(goVersion)
}
