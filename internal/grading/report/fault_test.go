package report

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A rule that is added to the lab, and not here, would be charged as a safety fault.
func TestEveryRuleOfTheLabHasASeverity(t *testing.T) {
	declared := regexp.MustCompile(`Rule\{(?:Name: )?"([^"]+)"`)
	lab, found := os.DirFS("../../../lab"), 0
	require.NoError(t, fs.WalkDir(lab, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(lab, name)
		for _, match := range declared.FindAllSubmatch(text, -1) {
			if rule := string(match[1]); rule != "Fault Did Not Fire" { // only ever a warning
				assert.NotEmpty(t, SeverityOf(rule), "%s in %s", rule, name)
				found++
			}
		}
		return err
	}))
	assert.Greater(t, found, len(severities)/2)
}
