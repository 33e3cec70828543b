package layout

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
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
