package mutate

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// lister collects the mutants of one file.
type lister struct {
	source   []byte
	file     *token.File
	reads    reads
	function string
	mutants  []Mutant
}

func (l *lister) walk(signature *ast.FuncType, body *ast.BlockStmt) {
	ast.Inspect(body, func(node ast.Node) bool {
		if isDebugging(node) {
			return false
		}
		switch node := node.(type) {
		case *ast.FuncLit:
			l.walk(node.Type, node.Body)
			return false
		case *ast.BlockStmt:
			l.dropStatements(node.List, signature, body)
		case *ast.CaseClause:
			l.dropStatements(node.Body, signature, body)
		case *ast.CommClause:
			l.dropStatements(node.Body, signature, body)
		case *ast.IfStmt:
			l.dropCondition(node)
		case *ast.BinaryExpr:
			l.changeOperation(node)
		}
		return true
	})
}

func (l *lister) dropStatements(list []ast.Stmt, signature *ast.FuncType, body *ast.BlockStmt) {
	for _, statement := range list {
		if isDebugging(statement) {
			continue
		}
		switch s := statement.(type) {
		case *ast.AssignStmt:
			if s.Tok != token.DEFINE {
				l.add(DropAssignment, s, nil, "")
			}
		case *ast.IncDecStmt:
			l.add(DropAssignment, s, nil, "")
		case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt:
			if strings.HasSuffix(strings.ToLower(l.text(s)), "lock()") {
				l.add(DropLock, s, nil, "")
			} else {
				l.add(DropCall, s, nil, "")
			}
		case *ast.BranchStmt:
			if s.Label == nil {
				l.add(DropJump, s, nil, "")
			}
		case *ast.ReturnStmt:
			if canDo := signature.Results == nil || endsInJump(body); canDo && s != body.List[len(body.List)-1] {
				l.add(DropJump, s, nil, "")
			}
		}
	}
}

// dropCondition has an early way out never taken, and any other branch always.
func (l *lister) dropCondition(s *ast.IfStmt) {
	if s.Else == nil && endsInJump(s.Body) {
		l.add(DropCondition, s.Cond, nil, "false")
	} else {
		l.add(DropCondition, s.Cond, nil, "true")
	}
}

func endsInJump(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}

var otherBoundary = map[token.Token]token.Token{token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR}

func (l *lister) changeOperation(e *ast.BinaryExpr) {
	switch e.Op {
	case token.LAND, token.LOR:
		// In a && b && c, the inner operation drops a and b.
		if inner, ok := e.X.(*ast.BinaryExpr); !ok || inner.Op != e.Op {
			l.add(DropOperand, e, e.Y, l.text(e.Y))
		}
		l.add(DropOperand, e, e.X, l.text(e.X))
	case token.ADD, token.SUB:
		if l.text(e.Y) == "1" {
			l.add(DropOne, e, e.X, l.text(e.X))
		}
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		l.add(MoveBoundary, e, e, l.text(e.X)+" "+otherBoundary[e.Op].String()+" "+l.text(e.Y))
	}
}

// add puts text in the place of old, of which it keeps the part kept, if any.
func (l *lister) add(kind Kind, old, kept ast.Node, text string) {
	if l.reads.leftUnused(old, kept) {
		return
	}
	m := Mutant{
		Kind: kind, File: l.file.Name(), Line: l.file.Line(old.Pos()), Function: l.function,
		Old: l.text(old), New: text, offset: l.file.Offset(old.Pos()),
	}
	if m.Old != m.New {
		place, _ := slices.BinarySearchFunc(l.mutants, m.offset+1, func(m Mutant, offset int) int { return m.offset - offset })
		l.mutants = slices.Insert(l.mutants, place, m)
	}
}

func (l *lister) text(node ast.Node) string {
	return string(l.source[l.file.Offset(node.Pos()):l.file.Offset(node.End())])
}
