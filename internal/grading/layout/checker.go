package layout

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
)

// checker resolves the names in the student's packages. It reads no other
// package, so it meets many errors. Those are for the compiler to report.
type checker struct {
	types.Info
	positions *token.FileSet
	// find returns the package that an import means in a folder. It has no files if it is not the student's.
	find func(imported, from string) (id string, files []*source)

	byID map[string]*types.Package
	// done has each package after all that it imports.
	done []checkedPackage
}

type checkedPackage struct {
	*types.Package
	files []*source
	// initializers is those of its variables, in the order in which Go runs them.
	initializers []*types.Initializer
}

func newChecker(positions *token.FileSet, find func(imported, from string) (string, []*source)) *checker {
	return &checker{
		Info:      types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		positions: positions, find: find, byID: map[string]*types.Package{},
	}
}

// check returns nil for a package that is still being checked, in a cycle of imports.
func (c *checker) check(id string, files []*source) *types.Package {
	if known, ok := c.byID[id]; ok {
		return known
	}
	c.byID[id] = nil
	var syntax []*ast.File
	for _, file := range files {
		if file.clause() != "" {
			syntax = append(syntax, file.syntax)
		}
	}
	config, info := types.Config{Importer: c, Error: func(error) {}}, c.Info
	checked, _ := config.Check(id, c.positions, syntax, &info)
	c.byID[id], c.done = checked, append(c.done, checkedPackage{checked, files, info.InitOrder})
	return checked
}

func (c *checker) Import(imported string) (*types.Package, error) {
	return c.ImportFrom(imported, ".", 0)
}

func (c *checker) ImportFrom(imported, from string, _ types.ImportMode) (*types.Package, error) {
	if id, files := c.find(imported, from); len(files) > 0 {
		if checked := c.check(id, files); checked != nil {
			return checked, nil
		}
	}
	return nil, errors.New("not the student's")
}

func findsNothing(_, _ string) (string, []*source) { return "", nil }

// fileAt returns nil if the position is in another package.
func (p checkedPackage) fileAt(pos token.Pos) *source {
	for _, file := range p.files {
		if file.syntax.FileStart <= pos && pos <= file.syntax.FileEnd {
			return file
		}
	}
	return nil
}

// use is a name in an expression: x, pkg.X or the field of x.field.
type use struct {
	ast.Expr
	name   string
	object types.Object // nil if it is not the student's
	from   string       // for pkg.X, the package's path
	// around is the nodes that hold it, outermost first.
	around []ast.Node
}

// isUndeclared is true of a bare name that no scope of the student's has.
func (u use) isUndeclared() bool {
	_, isBare := u.Expr.(*ast.Ident)
	return isBare && u.object == nil
}

// usesIn lists the uses of names in a file.
func (c *checker) usesIn(checked checkedPackage, file *source) iter.Seq[use] {
	// The type checker passes over some expressions whose types it does not know.
	lookUp := func(name *ast.Ident) types.Object {
		object := c.Uses[name]
		if scope := checked.Scope().Innermost(name.Pos()); object == nil && scope != nil {
			_, object = scope.LookupParent(name.Name, name.Pos())
		}
		return object
	}
	return func(yield func(use) bool) {
		goesOn := true
		ast.PreorderStack(file.syntax, nil, func(node ast.Node, around []ast.Node) bool {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				found := use{node, node.Sel.Name, c.Uses[node.Sel], "", around}
				if left, ok := node.X.(*ast.Ident); ok {
					if imported, ok := lookUp(left).(*types.PkgName); ok {
						found.object, found.from = imported.Imported().Scope().Lookup(found.name), imported.Imported().Path()
					}
				}
				goesOn = goesOn && yield(found)
			case *ast.Ident:
				if _, declares := c.Defs[node]; !declares && (c.Uses[node] != nil || !mayBeNoVariable(node, around[len(around)-1])) && !isSelected(node, around[len(around)-1]) {
					goesOn = goesOn && yield(use{node, node.Name, lookUp(node), "", around})
				}
			}
			return goesOn
		})
	}
}

func isSelected(name *ast.Ident, parent ast.Node) bool {
	selector, ok := parent.(*ast.SelectorExpr)
	return ok && selector.Sel == name
}

// mayBeNoVariable is true of a name that scopes do not explain, such as the field in T{field: 1}.
func mayBeNoVariable(name *ast.Ident, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.KeyValueExpr:
		return parent.Key == name
	case *ast.Field:
		return parent.Type != name
	case *ast.BranchStmt, *ast.LabeledStmt, *ast.File:
		return true
	}
	return false
}
