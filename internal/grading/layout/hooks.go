package layout

import (
	"fmt"
	"go/ast"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

// A worker's runtime has hooks with which the lab steers a run. Go code cannot
// name most of them at all. These ways to them are left, and each is refused:
//
//   - the few that are exported, for the calls that the grader puts into the student's files;
//   - the lab's packages;
//   - go:linkname and assembly, which can name any symbol.

// workersSymbol matches the linker's name of what the overlay adds, or of anything in the lab.
var workersSymbol = regexp.MustCompile(`[.*][sS]im([A-Z]|$)|^main\.|^` + studentModule + `/|^` + regexp.QuoteMeta(LabModule))

// refuseHooks returns the first place at which the checked packages reach for the hooks.
func (c *checker) refuseHooks() error {
	for _, checked := range c.done {
		for _, file := range checked.files {
			if node, what := c.hookIn(checked, file); node != nil && !file.ours {
				return fmt.Errorf("%s: %s is refused: it is for the tests, and not for the code that they test", file.at(node.Pos()), what)
			}
		}
	}
	return nil
}

func (c *checker) hookIn(checked checkedPackage, file *source) (at ast.Node, what string) {
	seesRuntime := false
	for _, spec := range file.syntax.Imports {
		for _, folder := range []string{"lab", "internal/lab"} {
			rest, isLab := within(LabModule+"/"+folder, importPath(spec))
			if name := path.Join(folder, rest); isLab && name != "lab/record" { // a record is only data
				return spec, "the package " + name
			}
		}
		seesRuntime = seesRuntime || importPath(spec) == "runtime" && file.qualifier(spec) == "."
	}
	for _, group := range file.syntax.Comments {
		for _, comment := range group.List {
			if words := strings.Fields(comment.Text); words[0] == "//go:linkname" && len(words) > 2 && workersSymbol.MatchString(words[2]) {
				return comment, "the go:linkname to " + words[2]
			}
		}
	}
	for use := range c.usesIn(checked, file) {
		isRuntimes := use.from == "runtime" || seesRuntime && use.isUndeclared()
		isGraders := use.isUndeclared() || use.object != nil && c.isOurs(use.object)
		if isRuntimes && strings.HasPrefix(use.name, "Sim") || isGraders && strings.HasPrefix(strings.ToLower(use.name), "raftlab") {
			return use.Expr, types.ExprString(use.Expr)
		}
	}
	return nil, ""
}

// isOurs reports whether a template declares an object.
func (c *checker) isOurs(object types.Object) bool {
	return slices.ContainsFunc(c.done, func(checked checkedPackage) bool {
		file := checked.fileAt(object.Pos())
		return file != nil && file.ours
	})
}

// assemblyIn returns the first line of assembly in a folder for which such is true, or "".
func (r *reader) assemblyIn(folder string, such func(line string) bool) (at string, err error) {
	entries, _ := fs.ReadDir(r.tree, folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if entry.IsDir() || path.Ext(name) != ".s" {
			continue
		}
		text, err := r.read(name, submission.ReadFile)
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(strings.Split(string(text), "\n"), such); i >= 0 && isBuilt(entry.Name(), text) {
			return fmt.Sprintf("%s:%d", name, i+1), nil
		}
	}
	return "", nil
}

func isInstruction(line string) bool {
	code, _, _ := strings.Cut(line, "//")
	return strings.TrimSpace(code) != ""
}

// namesWorkersSymbol reads a line of assembly, which has signs of its own for a symbol's dots and slashes.
func namesWorkersSymbol(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r,;$()<+", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(word, "·") && workersSymbol.MatchString(strings.NewReplacer("·", ".", "∕", "/").Replace(word))
	})
}

// VetDownload refuses a package that the go command has fetched, if it reaches
// for the hooks. Many published packages have assembly, so that alone is allowed.
func VetDownload(imported string, folder fs.FS) error {
	r := newReader(folder)
	files, err := r.sources(".")
	if err != nil {
		return fmt.Errorf("%s/%w", imported, err)
	}
	c := newChecker(r.positions, findsNothing)
	c.check(imported, files)
	if err := c.refuseHooks(); err != nil {
		return fmt.Errorf("%s/%w", imported, err)
	}
	at, err := r.assemblyIn(".", namesWorkersSymbol)
	if at != "" {
		return fmt.Errorf("%s/%s: assembly that names a symbol of the tests is refused", imported, at)
	}
	return err
}
