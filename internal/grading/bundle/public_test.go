package bundle

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClassroom50GetsNoSourceAndNothingTooLarge(t *testing.T) {
	reference, err := os.ReadFile("../../../raft/raft.go")
	require.NoError(t, err)
	noise := make([]byte, maxClassroom50)
	_, _ = rand.Read(noise)
	folder := t.TempDir()
	for name, content := range map[string][]byte{"clone": reference, "release": noise, "small": make([]byte, 2*maxClassroom50)} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()

	for binary, refusal := range map[string]string{
		"small": "", server.URL + "/release": "",
		"":                     "must download raftlab",
		"release":              "too large",
		"clone":                "holds the reference's source",
		server.URL + "/clone":  "holds the reference's source",
		"absent":               "must be there",
		server.URL + "/absent": ErrUnchecked.Error(),
	} {
		if err := (Setup{Binary: binary}).CheckPublic(t.Context(), folder); refusal == "" {
			assert.NoError(t, err, binary)
		} else {
			assert.ErrorContains(t, err, refusal, binary)
		}
	}
	assert.ErrorContains(t, setup.CheckPublic(t.Context(), folder), "--git would copy the reference's source")
}
