package submission

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/grading/report"
)

const noRaft = "found no Raft: no folder holds a package raft with one func Make"

// everyForm gives a class as a folder and as archives, bare and wrapped.
func (f files) everyForm(t *testing.T) []string {
	t.Helper()
	wrapped := files{}
	for name, content := range f {
		wrapped["Lab 3/"+name] = content
	}
	return []string{f.folder(t, "class"), save(t, "class.zip", f.zip(t)), save(t, "download", wrapped.tarGz(t))}
}

func findAll(t *testing.T, kind Kind, at string) *Found {
	t.Helper()
	found, err := Find([]string{at}, kind, t.TempDir())
	require.NoError(t, err)
	return found
}

func TestACanvasDownload(t *testing.T) {
	in := func(folder string) files { return files{folder + "/raft/raft.go": aRaft} }
	download := files{
		"leeann_11_901_lab3.tar.gz":        in("old").tarGz(t),
		"leeann_11_1002_lab3.tar-1.gz":     in("new").tarGz(t),
		"leeann_11_1003_report.pdf":        "%PDF-1.4",
		"leeann_12_903_lab3.tar (1).gz":    in("namesake").tarGz(t),
		"o_neilbo_LATE_13_904_raft-2.go":   aRaft,
		"o_neilbo_LATE_13_905_server.go":   "package raft",
		"o_neilbo_LATE_13_906_server-1.go": "package kvraft",
		"o_neilbo_LATE_13_800_raft.go":     aRaft,
		"_14_907_12_34_notes.txt":          "",
		"wudi_15_link.html":                "",
		"notes.txt":                        "",
	}
	for _, at := range download.everyForm(t) {
		assert.Equal(t, []string{"14: " + noRaft, "leeann (11): new/raft", "leeann (12): namesake/raft", "o_neilbo: .", "wudi: " + noRaft}, opened(t, Auto, at), at)
		found := findAll(t, Auto, at)
		assert.Equal(t, []report.PassedOver{{Name: "notes.txt", Reason: "it is not a folder, an archive or a Go file"}}, found.PassedOver)

		ann, err := found.Sources[1].Open(t.TempDir())
		require.NoError(t, err)
		assert.Equal(t, []string{"lab3.tar-1.gz was graded, and not lab3.tar.gz"}, ann.Notes)

		bo := found.Sources[3]
		assert.Equal(t, []report.Student{{Name: "o_neilbo", ID: "13"}}, bo.Students)
		assert.Equal(t, []bool{false, true}, []bool{found.Sources[1].Late, bo.Late})
		loose, err := bo.Open(t.TempDir())
		require.NoError(t, err)
		names, err := fs.Glob(loose, "*")
		require.NoError(t, err)
		assert.Equal(t, []string{"1-server.go", "raft.go", "server.go"}, names)
		assert.Equal(t, []string{"raft.go was not graded: there is a later upload of it"}, loose.Notes)
	}
}

func TestTeamsAndAnonymousStudentsInADownload(t *testing.T) {
	for name, want := range map[string]string{
		"team1_101_9001_raft.go":                   "canvas team1 101 false",
		"4musketeers_LATE_103_9002_raft.go":        "canvas 4musketeers 103 true",
		"7_104_9003_raft.go":                       "canvas 7 104 false",
		"team_2b_105_9004_raft.go":                 "canvas team_2b 105 false",
		"anon_12345_9005_raft.go":                  "canvas-anonymous anon_12345  false",
		"LATE_anon_qW3rt_9006_raft.go":             "canvas-anonymous anon_qW3rt  true",
		"Team Red_12_assignsubmission_file/a.go":   "moodle Team Red 12 false",
		"Default group_assignsubmission_file/a.go": "moodle Default group  false",
	} {
		found := findAll(t, Auto, files{name: aRaft, "studenttest_9_9_raft.go": aRaft}.folder(t, "class"))
		require.Len(t, found.Sources, 1, name)
		source := found.Sources[0]
		assert.Equal(t, want, fmt.Sprint(source.Site, " ", source.Name, " ", source.Students[0].ID, " ", source.Late))
	}
}

func TestAMoodleDownload(t *testing.T) {
	one := files{"src/raft/raft.go": aRaft}
	download := files{
		"Ann Lee_11_assignsubmission_file/lab3.tar.gz":       files{"old/raft/raft.go": aRaft}.tarGz(t),
		"Ann Lee_11_assignsubmission_file/lab3.tar (1).gz":   one.tarGz(t),
		"Ann Lee_11_assignsubmission_onlinetext/text.html":   "",
		"Bo O'Neil!_12_assignsubmission_file_/raft.go":       aRaft,
		"Cy_13_assignsubmission_file_lab3.zip":               one.zip(t),
		"Z\xf6e_14_assignsubmission_file/\xca\xb5/raft/x.go": aRaft,
	}
	for _, at := range download.everyForm(t) {
		lines := opened(t, Auto, at)
		assert.Equal(t, []string{"Ann Lee: src/raft", "Bo O'Neil!: .", "Cy: src/raft"}, lines[:3], at)
		assert.Regexp(t, `^Z%F6e: .+/raft$`, lines[3])
	}
}

func TestAGradescopeExport(t *testing.T) {
	export := files{"submission_1/raft.go": aRaft, gradescopeIndex: `---
submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: 7
    :email: ann@example.edu
  - :name: Bo
  :created_at: 2026-03-01 20:59:30.000000000 -08:00
  :results:
    output: "long,

      and folded"
  :history:
  - :created_at: 2026-01-01 00:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Cy
`}
	for _, at := range export.everyForm(t) {
		assert.Equal(t, []string{"Ann Lee & Bo: .", "Cy: refused submission_2: the export does not have it"}, opened(t, Auto, at), at)
		pair := findAll(t, Auto, at).Sources[0]
		assert.Equal(t, []report.Student{{Name: "Ann Lee", SID: "7", Email: "ann@example.edu"}, {Name: "Bo"}}, pair.Students)
		assert.Equal(t, "2026-03-02T04:59:30Z", pair.Submitted.UTC().Format(time.RFC3339))
	}
}

func TestEveryEntryOfAPlainClassIsAccountedFor(t *testing.T) {
	one := files{"src/raft/raft.go": aRaft}
	unzipped, err := gzip.NewReader(strings.NewReader(one.tarGz(t)))
	require.NoError(t, err)
	bare, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	var twice bytes.Buffer
	again := gzip.NewWriter(&twice)
	_, err = io.WriteString(again, one.tarGz(t))
	require.NoError(t, err)
	require.NoError(t, again.Close())

	class := files{
		"lab3.tar-1.gz": one.tarGz(t), "lab3.tar (1).gz": twice.String(), "a-tar.zip": string(bare), "no-suffix": one.zip(t),
		"loose.go": aRaft, "grades.xlsx": files{"[Content_Types].xml": "", "xl/workbook.xml": ""}.zip(t),
		"python.tgz": files{"raft/raft.go": aRaft, ".venv": "-> /home/ann/.venv", "venv/bin/python": "-> /usr/bin/python3"}.tarGz(t),
	}
	for _, at := range class.everyForm(t) {
		assert.Equal(t, []string{"a-tar: src/raft", "lab3 (1): src/raft", "lab3-1: src/raft", "loose.go: .", "no-suffix: src/raft", "python: raft"}, opened(t, Auto, at), at)
		assert.Equal(t, "grades.xlsx", findAll(t, Class, at).PassedOver[0].Name)
	}
}

func TestAClassHasLimitsOfItsOwnAndOneBadMemberStopsNoOther(t *testing.T) {
	class := files{"bad/raft/raft.go": "-> ../../s0/raft/raft.go", "link": "-> s0", "../escaped": "x"}
	for student := range 2 {
		class[fmt.Sprintf("s%d/raft/raft.go", student)] = aRaft
		for i := range maxFiles / 2 { // as clutter, so that they cost no time to write
			class[fmt.Sprintf("s%d/.git/%d", student, i)] = ""
		}
	}
	at := save(t, "class.zip", class.zip(t))
	assert.Equal(t, []string{
		`bad: refused bad: the link "raft/raft.go" points outside the archive, to "../../s0/raft/raft.go"`,
		"link: refused link: it is a link", "s0: raft", "s1: raft",
	}, opened(t, Class, at))
	assert.Equal(t, []report.PassedOver{{Name: "../escaped", Reason: "it leads outside the archive"}}, findAll(t, Class, at).PassedOver)
}

func TestAStudentsOwnTreeIsNoDownload(t *testing.T) {
	tree := files{"src/raft/raft.go": aRaft, "log_2026_01_run.txt": "", "lab3a-handin.tar.gz": "", "lab3b-handin.tar.gz": ""}
	for _, at := range tree.everyForm(t) {
		assert.Len(t, findAll(t, Auto, at).Sources, 1, at)
	}
}
