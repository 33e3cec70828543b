package main

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var packedData = regexp.MustCompile(`<div id="data" hidden>(.*?)</div>`)

// unpacked returns a page with the data that it carries.
func unpacked(t *testing.T, page string) string {
	t.Helper()
	data, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packedData.FindStringSubmatch(page)[1])))
	require.NoError(t, err)
	text, err := io.ReadAll(data)
	require.NoError(t, err)
	return packedData.ReplaceAllLiteralString(page, string(text))
}

func TestWhatIsForOneStudentHasNoPathNoScriptAndNobodyElse(t *testing.T) {
	// Her code tells all that it can see: its folders, and the job with the script in it.
	nosy := strings.NewReplacer(`"fmt";`, `"fmt"; "os";`,
		`fmt.Println("\x1b[2JPASS", me)`, `fmt.Println(os.TempDir(), os.Args); if me == 2 { panic(fmt.Sprint(os.TempDir(), os.Args)) }`).Replace(unwritten)
	raftlab := inClassroom(t, map[string]string{
		"rubric.toml":                      "version = 2\nscripts = 'CLASSIFIED'\n[weights]\nelections = 10\nscripts = 10",
		"CLASSIFIED/classified-name.trace": "version 2\ncluster 3\nelect n1\npropose CLASSIFIED\nexpect all has-applied CLASSIFIED",
		"class/ann/raft/raft.go":           nosy,
		"class/zacharias.zip":              "PK\x03\x04 cut short",
		"class/zebedee/raft/raft.go":       "package raft\nfunc Make(",
	})
	here, err := os.Getwd()
	require.NoError(t, err)
	status, _, stderr := raftlab("grade", filepath.Join(here, "class"), "--rubric", "rubric.toml",
		"--html", "pages", "--records", "records", "--feedback", "feedback", "--format", "json", "-o", "class.json")
	require.Equal(t, 1, status, stderr)
	assert.Contains(t, contentOf(t, "pages/index.html"), "classified-name", "the staff see it all")

	pages, err := filepath.Glob("pages/ann-*.html")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	hers := map[string]string{"feedback": contentOf(t, "feedback/ann.txt")}
	for _, page := range pages {
		hers[page] = unpacked(t, contentOf(t, page))
		assert.Contains(t, hers[page], "raftlab replay . --test elections/")
	}
	status, _, stderr = raftlab("grade", "class/ann", "--rubric", "rubric.toml", "--format", "json", "-o", "ann.json")
	require.Equal(t, 1, status, stderr)
	for _, format := range []string{"gradescope", "classroom50", "moodle"} {
		_, hers[format], _ = raftlab("merge", "ann.json", "--format", format)
	}
	assert.Contains(t, hers["gradescope"], `"name": "scripts/1"`)
	assert.Contains(t, hers["gradescope"], "Panic. The course staff wrote this test")

	machine := filepath.Base(filepath.Dir(here)) // which the scratch folder is in too
	for name, text := range hers {
		for _, secret := range []string{"classified", strings.ToLower(machine), "index.html", "zacharias", "zebedee"} {
			assert.False(t, strings.Contains(strings.ToLower(text), secret), "%s holds %q", name, secret) //nolint:testifylint // a page is too long to print
		}
	}
	assert.NotContains(t, contentOf(t, "feedback/zacharias.txt")+contentOf(t, "feedback/zebedee.txt"), machine)
}

func TestEachBundleDrawsASeed(t *testing.T) {
	raftlab := inClassroom(t, nil)
	var seeds []string
	for _, file := range []string{"first.yml", "second.yml"} {
		status, _, stderr := raftlab("bundle", "actions", file)
		require.Zero(t, status, stderr)
		seed := regexp.MustCompile(`--seed \d{7,}`).FindString(contentOf(t, file))
		require.NotEmpty(t, seed)
		assert.Contains(t, stderr, seed)
		seeds = append(seeds, seed)
	}
	assert.NotEqual(t, seeds[0], seeds[1])
}
