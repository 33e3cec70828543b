package record

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A rule that is renamed in the lab, and not here, would be charged as a safety fault.
func TestEveryRuleOfLesserHarmIsOneOfTheLabs(t *testing.T) {
	declared := regexp.MustCompile(`Rule\{(?:Name: )?"([^"]+)"`)
	lab := os.DirFS("..")
	var rules []string
	require.NoError(t, fs.WalkDir(lab, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(lab, name)
		for _, match := range declared.FindAllSubmatch(text, -1) {
			rules = append(rules, string(match[1]))
		}
		return err
	}))
	assert.Subset(t, rules, slices.Collect(maps.Keys(lesserHarms)))
}
