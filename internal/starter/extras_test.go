package starter_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/raftlab/raftlab/internal/starter"
)

const workflow = ".github/workflows/test.yml"

// released returns a starter with no list of its files, and only the .gitignore of the first releases.
func released(t *testing.T) starter.Files {
	t.Helper()
	files := created(t)
	for _, name := range []string{"README.md", "GLOSSARY.md", workflow, ".raftlab-files"} {
		delete(files, name)
	}
	files[".gitignore"] = []byte("# Records of failed runs.\n/records/\n")
	return files
}

func TestAnUpdateMakesAnOlderStarterARepository(t *testing.T) {
	done, got := updated(t, released(t))
	assert.Empty(t, done.Edited)
	assert.True(t, maps.EqualFunc(created(t), got, bytes.Equal))
}

func TestAnUpdateKeepsTheStudentsOwnExtras(t *testing.T) {
	older := released(t)
	own := starter.Files{"Readme.txt": []byte("mine"), "GLOSSARY.md": []byte("mine"), workflow: []byte("mine"), ".gitignore": []byte("*.log\r\n")}
	maps.Copy(older, own)
	done, got := updated(t, older)
	for name, content := range own {
		assert.Equal(t, content, got[name], name)
	}
	assert.Nil(t, got["README.md"])
	assert.True(t, done.CommitsRecords)

	older = created(t)
	delete(older, workflow)
	older[".gitignore"] = []byte("*.log\r\nrecords\r\n")
	done, got = updated(t, older)
	assert.Nil(t, got[workflow], "the student has deleted it")
	assert.False(t, done.CommitsRecords)
}

func TestActionlintPassesTheStartersWorkflow(t *testing.T) {
	linter := os.Getenv("RAFTLAB_ACTIONLINT")
	if linter == "" {
		t.Skip("RAFTLAB_ACTIONLINT does not name the linter")
	}
	output, err := exec.CommandContext(t.Context(), linter, "files/"+workflow).CombinedOutput()
	assert.NoError(t, err, string(output))
}
