package diagnose

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachKindHasItsMistakeAndItsLesson(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "kinds.go", nil, 0)
	require.NoError(t, err)
	checked := 0
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.CompositeLit); ok && len(literal.Elts) == 4 {
			lesson, err := strconv.Unquote(literal.Elts[3].(*ast.BasicLit).Value)
			require.NoError(t, err)
			name, err := strconv.Unquote(literal.Elts[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
			assert.NotEmpty(t, Mistake(name), name)
			if lesson != "" {
				files, _ := filepath.Glob("../../../traces/*/*/[0-9]*-" + lesson + ".trace")
				assert.NotEmpty(t, files, lesson)
				checked++
			}
		}
	}
	assert.Greater(t, checked, 40)
}
