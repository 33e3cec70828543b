package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
)

var debuggingName = regexp.MustCompile(`(?i)print|debug|verbose|^trace|^d?log(f|ln)$|^(info|warn|error|fatal|panic)(f|ln)?$|^assert|^(to)?string$`)

func isForDebugging(function *ast.FuncDecl) bool {
	return debuggingName.MatchString(function.Name.Name)
}

// isDebugging reports whether a node is a print or an assertion, or guards nothing else.
func isDebugging(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ExprStmt:
		call, ok := node.X.(*ast.CallExpr)
		return ok && isPrint(call)
	case *ast.DeferStmt:
		return isPrint(node.Call)
	case *ast.IfStmt:
		doesMore := slices.ContainsFunc(node.Body.List, func(s ast.Stmt) bool { return !isDebugging(s) })
		return node.Else == nil && (!doesMore || debuggingName.MatchString(types.ExprString(node.Cond)))
	}
	return false
}

// isPrint goes by the function's name, or by an argument that is text for people.
func isPrint(call *ast.CallExpr) bool {
	callee := types.ExprString(call.Fun)
	if _, isLiteral := call.Fun.(*ast.FuncLit); isLiteral {
		return false
	}
	return debuggingName.MatchString(callee[strings.LastIndexByte(callee, '.')+1:]) || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		text, ok := arg.(*ast.BasicLit)
		return ok && text.Kind == token.STRING && strings.ContainsAny(text.Value, " %")
	})
}

// reads has where each name is read that Go forbids to go unread: local variables and imports.
type reads map[types.Object][]token.Pos

// readsOf checks the file alone, which is enough to resolve those names.
func readsOf(files *token.FileSet, file *ast.File) reads {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Error: func(error) {}, Importer: emptyPackages{}}
	checked, _ := config.Check("", files, []*ast.File{file}, info) // errors are sure, with no imports

	written, parameters := map[ast.Expr]bool{}, map[token.Pos]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				written[target] = node.Tok == token.ASSIGN || node.Tok == token.DEFINE
			}
		case *ast.Field:
			for _, name := range node.Names {
				parameters[name.Pos()] = true
			}
		}
	}
	found := reads{}
	for name, object := range info.Uses {
		_, isImport := object.(*types.PkgName)
		_, isVariable := object.(*types.Var)
		if isImport || isVariable && object.Parent() != checked.Scope() && !parameters[object.Pos()] && !written[name] {
			found[object] = append(found[object], name.Pos())
		}
	}
	return found
}

type emptyPackages struct{}

func (emptyPackages) Import(name string) (*types.Package, error) {
	imported := types.NewPackage(name, path.Base(strings.TrimSuffix(name, "/v2")))
	imported.MarkComplete()
	return imported, nil
}

// leftUnused reports whether some name is read only in what old has besides kept.
func (r reads) leftUnused(old, kept ast.Node) bool {
	holds := func(node ast.Node, at token.Pos) bool { return node != nil && node.Pos() <= at && at < node.End() }
	stays := func(at token.Pos) bool { return !holds(old, at) || holds(kept, at) }
	for object, places := range r {
		if stays(object.Pos()) && !slices.ContainsFunc(places, stays) {
			return true
		}
	}
	return false
}
