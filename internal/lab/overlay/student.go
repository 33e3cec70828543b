package overlay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Extend adds to an overlay the files below source that edits names, and the
// student's own. Those get the calls that [instrument] puts in, and probes
// unless that is nil. It returns the file to pass to -overlay.
func Extend(overlay, source string, isStudents func(name string) bool, edits map[string][]Edit, probes *Probes, dir string) (string, error) {
	var index struct{ Replace map[string]string }
	text, err := os.ReadFile(overlay)
	if err == nil {
		err = json.Unmarshal(text, &index)
	}
	if err != nil {
		return "", err
	}
	students := filesOf(os.DirFS(source), isStudents)
	if probes != nil {
		probes.symbols = newSymbols(os.DirFS(source), students)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(students), maps.Keys(edits))))) {
		// What cannot be read is left for the compiler to report, if the build needs it.
		original, err := os.ReadFile(filepath.Join(source, name))
		if err != nil {
			continue
		}
		wanted, isOwn := edits[name], slices.Contains(students, name)
		if isOwn && probes != nil {
			wanted = slices.Concat(wanted, probes.add(name, original))
		}
		changed := ApplyEdits(original, wanted)
		if isOwn {
			changed = ApplyEdits(changed, instrument(changed))
		}
		if bytes.Equal(changed, original) {
			continue
		}
		stored := filepath.Join(dir, fmt.Sprint(len(index.Replace), ".txt"))
		index.Replace[filepath.Join(source, name)] = stored
		if err := os.WriteFile(stored, changed, 0o600); err != nil {
			return "", err
		}
	}
	return writeIndex(dir, index.Replace)
}

// filesOf lists the student's Go files, without their tests.
func filesOf(tree fs.FS, isStudents func(name string) bool) (names []string) {
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && isStudents(name) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// instrument returns the edits for the two things that no edit to the runtime can do
// repeatably: it preempts a loop that waits by spinning, and it makes two
// readings of the clock in nanoseconds differ. Every line keeps its number.
// It returns nil if the file needs neither, or does not parse.
func instrument(source []byte) []Edit {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	var added []Edit
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			added = append(added, preemptions(node.Body)...)
		case *ast.FuncLit:
			added = append(added, preemptions(node.Body)...)
		case *ast.CallExpr:
			if readsClock(node, "UnixNano") {
				added = append(added, insertion(node.Pos(), "raftlabRuntime.SimDistinct("), insertion(node.End(), ")"))
			} else if readsClock(node, "Nanosecond") {
				added = append(added, insertion(node.Pos(), "int(raftlabRuntime.SimDistinct(int64("), insertion(node.End(), ")))"))
			}
		}
		return true
	})
	if added == nil {
		return nil
	}
	return append(added, insertion(file.Name.End(), `; import raftlabRuntime "runtime"`))
}

// preemptions has a function count the turns of its loops.
func preemptions(body *ast.BlockStmt) []Edit {
	if body == nil {
		return nil
	}
	const turn = "raftlabLoops.Turn();"
	var added []Edit
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false // it keeps its own count
		case *ast.ForStmt:
			if !isCounted(node) {
				added = append(added, insertion(node.Body.Lbrace+1, turn))
			}
		case *ast.BranchStmt:
			if node.Tok == token.GOTO {
				added = append(added, insertion(node.Pos(), turn))
			}
		}
		return true
	})
	if added == nil {
		return nil
	}
	return slices.Insert(added, 0, insertion(body.Lbrace+1, "var raftlabLoops raftlabRuntime.SimLoops;"))
}

// isCounted is true of "for i := 0; i < n; i++", which is work and not a wait.
func isCounted(loop *ast.ForStmt) bool {
	var stepped ast.Expr
	switch post := loop.Post.(type) {
	case *ast.IncDecStmt:
		stepped = post.X
	case *ast.AssignStmt:
		stepped = post.Lhs[0]
	}
	counter, isNamed := stepped.(*ast.Ident)
	test, isBinary := loop.Cond.(*ast.BinaryExpr)
	if !isNamed || !isBinary {
		return false
	}
	return slices.ContainsFunc([]ast.Expr{test.X, test.Y}, func(side ast.Expr) bool {
		name, ok := side.(*ast.Ident)
		return ok && name.Name == counter.Name
	})
}

// readsClock is true of time.Now().Method(), in any zone.
func readsClock(call *ast.CallExpr, method string) bool {
	receiver := receiverOf(call, method)
	if zoned := receiverOf(receiver, "UTC", "Local"); zoned != nil {
		receiver = zoned
	}
	name, ok := receiverOf(receiver, "Now").(*ast.Ident)
	return ok && name.Name == "time"
}

// receiverOf returns x for the call x.Method(), or else nil.
func receiverOf(expr ast.Expr, methods ...string) ast.Expr {
	if call, ok := expr.(*ast.CallExpr); ok {
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok && slices.Contains(methods, selector.Sel.Name) {
			return selector.X
		}
	}
	return nil
}
