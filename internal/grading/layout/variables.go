package layout

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/lab/suite"
)

// In 2026 each server is a process, so it has package variables of its own, and
// they die with it. A worker is one process. These edits make up for that:
//
//	as written        as compiled
//
//	var n = f()       var n = f()
//	func init() {…}   func init() { SimStep(1, func() {…})() }
//	n++               (*SimVariable(0, &n))++
//	                  var _ = SimDeclare(0, &n)
//	                  var _ = SimStep(0, func() { (*SimVariable(0, &n)) = f() })
//
// The variables as they are declared are those of the tester's process, where
// the clerks live. A server that starts gets a zero copy of each, and repeats the
// steps of initialisation in their order. Every line keeps its number.

// hooks is the edited files' name for package runtime.
const hooks = "raftlabProcess"

// separator makes the edits.
type separator struct {
	*checker
	numbers map[types.Object]int
	steps   int
	edits   map[*source][]suite.Edit
	// appendix is the declarations to add at each file's end.
	appendix map[*source][]string
}

// separateVariables returns the edits that give each server its own variables
// of the packages for which isOwn is true. If they have none, there is no edit.
func (c *checker) separateVariables(isOwn func(id string) bool) map[*source][]suite.Edit {
	s := separator{checker: c, numbers: map[types.Object]int{}, edits: map[*source][]suite.Edit{}, appendix: map[*source][]string{}}
	own := slices.DeleteFunc(slices.Clone(c.done), func(checked checkedPackage) bool { return !isOwn(checked.Path()) })
	for _, checked := range own {
		s.declare(checked)
	}
	if len(s.numbers) == 0 {
		return nil
	}
	for _, checked := range own {
		s.redirect(checked)
		s.repeatInitializers(checked)
		s.repeatInits(checked)
		for _, file := range checked.files {
			if len(s.edits[file])+len(s.appendix[file]) > 0 {
				s.replace(file, file.syntax.Name.End(), file.syntax.Name.End(), "; import "+hooks+` "runtime"`)
				s.replace(file, file.syntax.FileEnd, file.syntax.FileEnd, "\n"+strings.Join(s.appendix[file], "\n")+"\n")
			}
		}
	}
	return s.edits
}

func (s *separator) replace(file *source, from, to token.Pos, text string) {
	s.edits[file] = append(s.edits[file], suite.Edit{From: file.file.Offset(from), To: file.file.Offset(to), Text: text})
}

// declare numbers a package's variables. Files for different build tags may each declare one name.
func (s *separator) declare(checked checkedPackage) {
	linked := filledByLinker(checked)
	for _, file := range checked.files {
		for _, name := range slices.Sorted(maps.Keys(declarationsOf(file))) {
			variable, ok := checked.Scope().Lookup(name).(*types.Var)
			if !ok || linked[name] {
				continue
			}
			if _, known := s.numbers[variable]; !known {
				s.numbers[variable] = len(s.numbers)
			}
			s.appendix[file] = append(s.appendix[file], fmt.Sprintf("var _ = %s.SimDeclare(%d, &%s)", hooks, s.numbers[variable], name))
		}
	}
}

// filledByLinker names the variables that go:embed or go:linkname gives a value. No step could fill a copy.
func filledByLinker(checked checkedPackage) map[string]bool {
	linked := map[string]bool{}
	for _, file := range checked.files {
		for _, group := range file.syntax.Comments {
			for _, comment := range group.List {
				if words := strings.Fields(comment.Text); words[0] == "//go:linkname" && len(words) > 1 {
					linked[words[1]] = true
				} else if words[0] == "//go:embed" {
					linked[variableAfter(file, comment.Pos())] = true
				}
			}
		}
	}
	return linked
}

func variableAfter(file *source, pos token.Pos) string {
	for node := range ast.Preorder(file.syntax) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Pos() > pos {
			return spec.Names[0].Name
		}
	}
	return ""
}

// own returns the expression for the calling server's copy of a variable, which the code calls name.
func (s *separator) own(variable types.Object, name string) string {
	if number, ok := s.numbers[variable]; ok {
		return fmt.Sprintf("(*%s.SimVariable(%d, &%s))", hooks, number, name)
	}
	return name
}

// redirect has every use of a variable go to the calling server's copy.
func (s *separator) redirect(checked checkedPackage) {
	for _, file := range checked.files {
		for use := range s.usesIn(checked, file) {
			if _, isVariable := s.numbers[use.object]; isVariable && !use.mustBeConstant() {
				s.replace(file, use.Pos(), use.End(), s.own(use.object, string(file.textOf(use))))
			}
		}
	}
}

// mustBeConstant is true of the array in "const n = len(array)", which is not read.
func (u use) mustBeConstant() bool {
	return slices.ContainsFunc(u.around, func(node ast.Node) bool {
		declaration, isDeclaration := node.(*ast.GenDecl)
		_, isArray := node.(*ast.ArrayType)
		return isArray || isDeclaration && declaration.Tok == token.CONST
	})
}

// repeatInitializers makes a step of each. It is a copy, as only the original can give the variable its type.
func (s *separator) repeatInitializers(checked checkedPackage) {
	for _, initializer := range checked.initializers {
		var targets []string
		for _, variable := range initializer.Lhs {
			targets = append(targets, s.own(checked.Scope().Lookup(variable.Name()), variable.Name()))
		}
		value, file := initializer.Rhs, checked.fileAt(initializer.Rhs.Pos())
		if slices.Equal(targets, []string{"_"}) && !hasCall(value) { // it only has the compiler check a type
			continue
		}
		at := file.file.PositionFor(value.Pos(), false)
		s.appendix[file] = append(s.appendix[file], fmt.Sprintf("var _ = %s { /*line :%d:1*/%s = %s })",
			s.nextStep(), at.Line, strings.Join(targets, ", "), s.edited(file, value)))
	}
}

// repeatInits makes a step of each init function, which still runs at once too.
func (s *separator) repeatInits(checked checkedPackage) {
	for _, file := range checked.files {
		for _, decl := range file.syntax.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "init" && f.Body != nil && f.Body.Rbrace.IsValid() {
				s.replace(file, f.Body.Lbrace, f.Body.Lbrace+1, "{ "+s.nextStep()+" {")
				s.replace(file, f.Body.Rbrace, f.Body.Rbrace+1, "})() }")
			}
		}
	}
}

// nextStep begins the call that notes a step, up to its function's body.
func (s *separator) nextStep() string {
	s.steps++
	return fmt.Sprintf("%s.SimStep(%d, func()", hooks, s.steps-1)
}

// edited returns the text of a node, with the edits that have been made in it.
func (s *separator) edited(file *source, node ast.Node) []byte {
	from, to := file.file.Offset(node.Pos()), file.file.Offset(node.End())
	var inside []suite.Edit
	for _, edit := range s.edits[file] {
		if from <= edit.From && edit.To <= to {
			inside = append(inside, suite.Edit{From: edit.From - from, To: edit.To - from, Text: edit.Text})
		}
	}
	return suite.ApplyEdits(file.textOf(node), inside)
}
