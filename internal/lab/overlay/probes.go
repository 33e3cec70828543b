package overlay

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// Site is a statement of the student's. Package probe knows it by its place in a list.
type Site struct {
	File         string
	Line, Column int
	Function     string // "(*Raft).Start"; a function literal counts as the function around it
	Source       string // its first line
	Decides      bool   // it is a branch or a loop, or computes a condition
	Sends        bool   // on a channel
	Prints       bool   // it is a call that is given words for people
	Returns      bool
	IsEmpty      bool // it stands for the body of a function that has no statement
	// Uses names the fields that it reads or writes and the functions that it calls,
	// apart from those in its blocks: "Raft.log", "min", or ".Lock" if the type is not the student's.
	Uses []string
}

// Probes puts a call of the probe before every statement, and after those that
// may change a field. It is for the second run of a failure.
type Probes struct {
	// Sites gathers the statements of all files. The first is a blank, so that 0 is no site.
	Sites []Site

	*symbols
}

// add returns the edits that put the probes into a file.
func (p *Probes) add(name string, source []byte) []Edit {
	file, positions := p.files[name], p.positions
	if file == nil {
		return nil
	}
	offset := positions.File(file.Pos()).Offset
	insertion := func(at token.Pos, text string) Edit { return Edit{offset(at), offset(at), text} }
	if p.Sites == nil {
		p.Sites = []Site{{}}
	}
	firstLine := func(node ast.Node) string {
		text, _, _ := strings.Cut(string(source[offset(node.Pos()):offset(node.End())]), "\n")
		return strings.TrimSpace(text)
	}
	var added []Edit
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok {
			continue
		}
		if body := function.Body; body != nil && len(body.List) == 0 && !isVariadic(function) {
			at := positions.PositionFor(function.Pos(), false)
			added = append(added, insertion(body.Lbrace+1, fmt.Sprintf("raftlabProbe.SimPass(%d);", len(p.Sites))))
			p.Sites = append(p.Sites, Site{File: name, Line: at.Line, Column: at.Column, Function: nameOf(function), Source: firstLine(function), IsEmpty: true})
		}
		ast.Inspect(function, func(node ast.Node) bool {
			for _, statement := range statementsOf(node) {
				at := positions.PositionFor(statement.Pos(), false)
				site := Site{File: name, Line: at.Line, Column: at.Column, Function: nameOf(function), Source: firstLine(statement)}
				site.describe(statement, p.symbols)
				added = append(added, insertion(statement.Pos(), fmt.Sprintf("raftlabProbe.SimPass(%d);", len(p.Sites))))
				if items, may := mayWrite(statement); may {
					added = append(added, insertion(statement.End(), fmt.Sprintf(";raftlabProbe.SimWrote(%d,%q)", len(p.Sites), items)))
				}
				p.Sites = append(p.Sites, site)
			}
			return true
		})
	}
	if added == nil {
		return nil
	}
	return append(added, insertion(file.Name.End(), `; import raftlabProbe "runtime"`))
}

// isVariadic tells a print that has been turned off from a function whose work has been left out.
func isVariadic(function *ast.FuncDecl) bool {
	return slices.ContainsFunc(function.Type.Params.List, func(parameter *ast.Field) bool {
		_, is := parameter.Type.(*ast.Ellipsis)
		return is
	})
}

func statementsOf(node ast.Node) []ast.Stmt {
	var list []ast.Stmt
	switch node := node.(type) {
	case *ast.BlockStmt:
		list = node.List
	case *ast.CaseClause:
		list = node.Body
	case *ast.CommClause:
		list = node.Body
	}
	return slices.DeleteFunc(slices.Clone(list), func(statement ast.Stmt) bool {
		switch statement.(type) {
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
			return true
		}
		return false
	})
}

func nameOf(function *ast.FuncDecl) string {
	if function.Recv == nil || len(function.Recv.List) == 0 {
		return function.Name.Name
	}
	receiver := LastName(function.Recv.List[0].Type)
	if _, isPointer := function.Recv.List[0].Type.(*ast.StarExpr); isPointer {
		receiver = "(*" + receiver + ")"
	}
	return receiver + "." + function.Name.Name
}

// LastName gives "Raft" for *raft.Raft, and "Store" for rf.term.Store.
func LastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.StarExpr:
		return LastName(expr.X)
	case *ast.ParenExpr:
		return LastName(expr.X)
	case *ast.IndexExpr:
		return LastName(expr.X)
	case *ast.IndexListExpr:
		return LastName(expr.X)
	}
	return ""
}

// describe looks at a statement, and not at those inside it, which are sites of their own.
func (s *Site) describe(statement ast.Stmt, names *symbols) {
	inner := map[ast.Node]bool{}
	ast.Inspect(statement, func(node ast.Node) bool {
		if inner[node] {
			return false
		}
		for _, below := range statementsOf(node) {
			inner[below] = true
		}
		switch node := node.(type) {
		case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt, *ast.ForStmt:
			s.Decides = true
		case *ast.BinaryExpr:
			s.Decides = s.Decides || node.Op.Precedence() <= token.EQL.Precedence()
		case *ast.SendStmt:
			s.Sends = true
		case *ast.ReturnStmt:
			s.Returns = true
		case *ast.SelectorExpr:
			s.Uses = append(s.Uses, names.of(node.Sel))
		case *ast.KeyValueExpr:
			if key, isNamed := node.Key.(*ast.Ident); isNamed {
				s.Uses = append(s.Uses, names.of(key))
			}
		case *ast.CallExpr:
			if function, isNamed := node.Fun.(*ast.Ident); isNamed {
				s.Uses = append(s.Uses, names.of(function))
			}
		}
		return true
	})
	if call, ok := statement.(*ast.ExprStmt); ok {
		s.Prints = hasWords(call.X)
	} else if call, ok := statement.(*ast.DeferStmt); ok {
		s.Prints = hasWords(call.Call)
	}
}

// hasWords is true of a call that is given a text with a space or a verb of package fmt in it.
func hasWords(expr ast.Expr) bool {
	call, isCall := expr.(*ast.CallExpr)
	return isCall && slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		text, isLiteral := argument.(*ast.BasicLit)
		return isLiteral && text.Kind == token.STRING && strings.ContainsAny(text.Value, " %") || hasWords(argument)
	})
}

func targetsOf(statement ast.Stmt) []ast.Expr {
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		return statement.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{statement.X}
	}
	return nil
}

// writingCalls are Go's own functions and methods that change what they are given.
var writingCalls = []string{"delete", "copy", "clear", "Store", "Add", "Swap", "CompareAndSwap"}

// mayChangeItsArguments is true of those, and of a call that is given an address.
func mayChangeItsArguments(call *ast.CallExpr) bool {
	return slices.Contains(writingCalls, LastName(call.Fun)) || slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		address, isUnary := argument.(*ast.UnaryExpr)
		return isUnary && address.Op == token.AND
	})
}

// mayWrite tells whether a statement may change a field. Items is the field
// whose items it may change in place, or "*" if that could be any.
func mayWrite(statement ast.Stmt) (items string, may bool) {
	if call, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := call.X.(*ast.CallExpr); ok {
			return "*", mayChangeItsArguments(call)
		}
	}
	for _, target := range targetsOf(statement) {
		if _, local := target.(*ast.Ident); local {
			continue
		}
		name := containerOf(target)
		if may && name != items {
			name = "*"
		}
		items, may = name, true
	}
	return items, may
}

// containerOf gives "log" for rf.log, rf.log[i] and rf.log[i].Term.
func containerOf(target ast.Expr) string {
	name := "*"
	if selector, ok := target.(*ast.SelectorExpr); ok {
		name = selector.Sel.Name
	}
	ast.Inspect(target, func(node ast.Node) bool {
		index, ok := node.(*ast.IndexExpr)
		if ok {
			name = containerOf(index.X)
		}
		return !ok
	})
	return name
}
