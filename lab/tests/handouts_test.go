package tests_test

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/starter"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/traces"
)

func starterFiles(t *testing.T) starter.Files {
	t.Helper()
	files, err := starter.New()
	require.NoError(t, err)
	return files
}

func TestAHandoutHasEachStepWithItsTestsAndItsLesson(t *testing.T) {
	files := starterFiles(t)
	for _, stage := range scenario.Stages() {
		sections := strings.Split(string(files[stage.Handout()]), "\n## Step ")[1:]
		require.Len(t, sections, len(stage.Steps()), stage)
		for i, step := range stage.Steps() {
			opening := `^%s: %s\n\n    go test \./\w+ -run %[1]s\n    raftlab trace run %[3]s\n`
			assert.Regexp(t, fmt.Sprintf(opening, step.Name, regexp.QuoteMeta(step.Title), step.Lesson), sections[i])
			assert.Contains(t, string(files["HANDOUT.md"]), "("+stage.Handout()+")")
		}
	}
}

func TestTheHandoutsAndSkeletonsNameOnlyWhatExists(t *testing.T) {
	files := starterFiles(t)
	var steps []string
	for _, stage := range scenario.Stages() {
		for _, step := range stage.Steps() {
			steps = append(steps, step.Name)
		}
	}
	link := regexp.MustCompile(`\]\(([\w./-]+\.md)`)
	lesson := regexp.MustCompile("lessons?\\s`([a-z0-9-]+)`")
	todo := regexp.MustCompile(`TODO\(([a-z0-9-]+)\)`)
	for name, content := range files {
		for _, match := range todo.FindAllStringSubmatch(string(content), -1) {
			assert.Contains(t, steps, match[1], name)
		}
		if path.Ext(name) != ".md" {
			continue
		}
		for _, match := range link.FindAllStringSubmatch(string(content), -1) {
			assert.NotEmpty(t, files[path.Join(path.Dir(name), match[1])], "%s links to %s", name, match[1])
		}
		for _, match := range lesson.FindAllStringSubmatch(string(content), -1) {
			_, err := traces.Find(match[1])
			assert.NoError(t, err, name)
		}
	}
}
