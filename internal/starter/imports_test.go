package starter_test

import (
	"go/parser"
	"go/token"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
)

// A package that only the raftlab command needs belongs outside the folders of raftlab.Sources.
func TestAStarterHoldsOnlyThePackagesThatItImports(t *testing.T) {
	files, err := starter.New()
	require.NoError(t, err)
	imports := map[string][]string{} // by folder
	roots := []string{"lab/adapter"}
	for name, source := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		folder := path.Dir(name)
		imported := imports[folder]
		for _, spec := range file.Imports {
			if own, isOwn := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/raftlab/raftlab/"); isOwn {
				imported = append(imported, own)
			}
		}
		if imports[folder] = imported; strings.HasSuffix(name, "_test.go") {
			roots = append(roots, folder)
		}
	}

	for len(roots) > 0 {
		folder := roots[0]
		roots = append(roots[1:], imports[folder]...)
		delete(imports, folder)
	}
	assert.Empty(t, imports, "nothing imports these")
}
