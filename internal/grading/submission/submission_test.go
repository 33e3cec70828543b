package submission

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const aRaft = "package raft\n\nfunc Make() {}\n"

// files maps names to content. "-> target" is a link.
type files map[string]string

func (f files) folder(t *testing.T, name string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Mkdir(root, 0o700))
	for name, content := range f {
		file := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, file))
		} else {
			require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
		}
	}
	return root
}

func (f files) zip(t *testing.T) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: name}
		content, isLink := strings.CutPrefix(f[name], "-> ")
		if isLink {
			header.SetMode(fs.ModeSymlink)
		}
		out, err := archive.CreateHeader(header)
		require.NoError(t, err)
		_, err = out.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

func (f files) tarGz(t *testing.T, more ...*tar.Header) string {
	t.Helper()
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if target, isLink := strings.CutPrefix(f[name], "-> "); isLink {
			require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))}))
		_, err := archive.Write([]byte(f[name]))
		require.NoError(t, err)
	}
	for _, header := range more {
		require.NoError(t, archive.WriteHeader(header))
	}
	_ = archive.Close() // a header in more may promise content that never comes
	require.NoError(t, compressed.Close())
	return data.String()
}

func save(t *testing.T, name, content string) string {
	t.Helper()
	return filepath.Join(files{name: content}.folder(t, "saved"), name)
}

// opened gives "name: raft folder" or "name: error" for each submission at a path.
func opened(t *testing.T, kind Kind, at string) []string {
	t.Helper()
	found, err := Find([]string{at}, kind, t.TempDir())
	require.NoError(t, err)
	var lines []string
	for _, source := range found.Sources {
		tree, err := source.Open(t.TempDir())
		if err != nil {
			lines = append(lines, fmt.Sprintf("%s: %v", source.Name, err))
			continue
		}
		lines = append(lines, source.Name+": "+tree.Raft)
		require.NoError(t, tree.Close())
	}
	return lines
}

func TestTheRaftIsFoundInAFolderOrAnyArchive(t *testing.T) {
	for want, tree := range map[string]files{
		"src/raft":       {"Makefile": "", "./src/raft/raft.go": aRaft, "src/raft_old/raft.go": aRaft},
		"6.5840/raft1":   {"6.5840/raft1/raft.go": aRaft, "results/out.txt": "", "__MACOSX/6.5840/raft1/raft.go": aRaft},
		".":              {"raft.go": aRaft, "._raft.go": "\x00\x05", "server.go": "package kvraft"},
		"Raft":           {"Raft/raft.go": "\ufeffpackage raft\r\nfunc Make(\r\n"},
		"consensus":      {"consensus/node.go": aRaft, "vendor/example.com/raft/raft.go": aRaft},
		"lab/src/raft":   {"README": "", "lab/src/raft/raft.go": aRaft, "drafts/a.go": aRaft, "drafts/b.go": aRaft},
		"unwritten/raft": {"unwritten/raft/raft.go": "package raft"},
	} {
		t.Run(want, func(t *testing.T) {
			for _, at := range []string{tree.folder(t, "ann"), save(t, "ann.ZIP", tree.zip(t)), save(t, "ann.tar.gz", tree.tarGz(t))} {
				assert.Equal(t, []string{"ann: " + want}, opened(t, Auto, at), at)
			}
		})
	}
}

func TestAZipFromWindows(t *testing.T) {
	archive := files{`src\`: "", `src\raft\raft.go`: aRaft}.zip(t)
	assert.Equal(t, []string{"ann: src/raft"}, opened(t, Auto, save(t, "ann.zip", archive)))
}

func TestAClass(t *testing.T) {
	one := files{"src/raft/raft.go": aRaft}
	class := files{
		"roster.csv":            "",
		"ann/src/raft/raft.go":  aRaft,
		"bo b.zip":              one.zip(t),
		"cy/lab3-handin.tar.gz": one.tarGz(t),
		"di/notes.txt":          "",
		"ed.rar":                "Rar!\x1a\x07\x00",
	}
	want := []string{
		"ann: src/raft", "bo b: src/raft", "cy: src/raft",
		"di: found no Raft: no folder holds a package raft with one func Make",
		"ed: refused ed.rar: it holds application/vnd.rar, and only folders, .zip, .tar, .tar.gz and .tar.bz2 can be read",
	}
	assert.Equal(t, want, opened(t, Auto, class.folder(t, "class")))
	assert.Equal(t, want, opened(t, Class, save(t, "class.zip", class.zip(t))))

	download := files{"ann.zip": one.zip(t), "bob.tgz": one.tarGz(t)}
	assert.Equal(t, []string{"ann: src/raft", "bob: src/raft"}, opened(t, Auto, save(t, "all.zip", download.zip(t))))
	export := files{"export/submission_metadata.yml": "", "export/s1/raft.go": aRaft, "export/s2/raft.go": aRaft}
	assert.Equal(t, []string{"s1: .", "s2: ."}, opened(t, Auto, save(t, "all.zip", export.zip(t))))
}

func TestTwoRootsAreNotGuessedBetween(t *testing.T) {
	versions := files{".git/HEAD": "", "new/raft/raft.go": aRaft, "old/raft/raft.go": aRaft + work("ann", "Debugs")}
	for _, at := range []string{versions.folder(t, "ann"), save(t, "ann.zip", versions.zip(t))} {
		lines := opened(t, Auto, at)
		require.Len(t, lines, 1)
		assert.Contains(t, lines[0], "ann: 2 candidate roots (new/raft, old/raft)")
		assert.Equal(t, []string{"new: raft", "old: raft"}, opened(t, Class, at))
	}
}

// work is some lines that only one person would write.
func work(person, what string) (text string) {
	for i := range 30 {
		text += fmt.Sprintf("\nfunc %s%s%d() {}", person, what, i)
	}
	return text
}

func TestAFolderForEachAssignmentIsOneStudent(t *testing.T) {
	elects := aRaft + work("ann", "Elects")
	replicates := elects + work("ann", "Replicates")
	repository := files{
		"pa1-1/src/main/wc.go": "package main", "pa3/src/raft/raft.go": elects, "pa4/src/raft/raft.go": replicates, "notes/plan.txt": "",
		"pa5/src/raft/raft.go": aRaft, "pa5/src/kvraft/server.go": "package raftkv" + work("course", "Serves"),
	}
	for _, want := range []string{"pa4/src/raft", "pa5/src/raft"} {
		for _, at := range []string{repository.folder(t, "ann"), save(t, "ann.zip", repository.zip(t))} {
			assert.Equal(t, []string{"ann: " + want}, opened(t, Auto, at))
		}
		repository["pa5/src/raft/raft.go"] = replicates
	}
	for want, repository := range map[string]files{
		"mp2/raft":    {"mp1/mr/worker.go": "package mr", "mp2/raft/raft.go": elects},
		"a2/a2b/raft": {"a1/raft/raft.go": elects, "a2/a2a/raft/raft.go": elects, "a2/a2b/raft/raft.go": replicates},
		"store/raft":  {".git/HEAD": "", "log/raft/raft.go": elects, "store/raft/raft.go": elects, "store/kvraft/server.go": "package kvraft" + work("ann", "Serves")},
	} {
		assert.Equal(t, []string{"ann: " + want}, opened(t, Auto, repository.folder(t, "ann")))
	}
}

func TestAClassIsNotTakenForAssignments(t *testing.T) {
	anns, bobs := aRaft+work("ann", "Elects"), aRaft+work("bob", "Elects")+work("bob", "Replicates")
	further := anns + work("ann", "Replicates")
	for why, class := range map[string]files{
		"two people":         {"project1/raft/raft.go": anns, "project2/raft/raft.go": bobs},
		"a copy with a slip": {"project1/raft/raft.go": anns, "project2/raft/raft.go": anns + "\nvar slip int"},
		"two repositories":   {"lab1/raft/raft.go": anns, "lab2/raft/raft.go": further, "lab1/.git/HEAD": "", "lab2/.git/HEAD": ""},
		"one did nothing":    {"ann/raft/raft.go": anns, "bob/raft/raft.go": aRaft},
		"students' numbers":  {"s4711/raft/raft.go": anns, "s4712/raft/raft.go": aRaft},
	} {
		assert.Len(t, opened(t, Auto, class.folder(t, "class")), 2, why)
	}
	tracked := files{".git/HEAD": "", "lab1/raft/raft.go": anns, "lab2/raft/raft.go": bobs}
	assert.Contains(t, opened(t, Auto, tracked.folder(t, "class"))[0], "add --as class")
}

func TestFindRefuses(t *testing.T) {
	class := files{"ann/raft/raft.go": aRaft, "ann.zip": "", "notes.txt": ""}.folder(t, "class")
	for at, want := range map[string]string{
		class:                             `two submissions are named "ann"`,
		filepath.Join(class, "notes.txt"): "is not a folder, a .zip or a .tar.gz",
		filepath.Join(class, "absent"):    "absent",
	} {
		_, err := Find([]string{at}, Auto, t.TempDir())
		assert.ErrorContains(t, err, want)
	}
}

func TestABadArchiveIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	many := files{}
	for i := range maxFiles + 1 {
		many[fmt.Sprint(i)] = ""
	}
	good := files{"raft/raft.go": aRaft}
	for _, bad := range []struct{ name, content, want string }{
		{"a.zip", files{"-first": "", "../escaped": "x"}.zip(t), "leads outside"},
		{"a.zip", files{`a\..\..\escaped`: "x"}.zip(t), "leads outside"},
		{"a.zip", files{"C:/escaped": "x"}.zip(t), "leads outside"},
		{"a.tgz", files{"/escaped": "x"}.tarGz(t), "leads outside"},
		{"a.zip", files{"raft/raft.go": "-> ../../secret"}.zip(t), "points outside"},
		{"a.tgz", files{"raft/raft.go": "-> /secret"}.tarGz(t), "points outside"},
		{"a.tgz", good.tarGz(t, &tar.Header{Name: "raft/x.go", Typeflag: tar.TypeLink, Linkname: "../secret"}), "points outside"},
		{"a.tgz", good.tarGz(t, &tar.Header{Name: "zeros", Size: maxUnpacked}), "limit of 256 MB"},
		{"a.zip", many.zip(t), "limit of 20000 files"},
		{"a.zip", "not a zip", "it holds text/plain"},
		{"a.tgz", good.tarGz(t)[:40], "unexpected EOF"},
	} {
		folder := t.TempDir()
		require.ErrorContains(t, unpack(save(t, bad.name, bad.content), folder), bad.want)
		written, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Empty(t, written, bad.want)
	}
}

func TestAChainOfLinksCannotLeadOut(t *testing.T) {
	// Each link stays inside by its text alone, but a/b is really the top.
	chain := files{"a/b": "-> ..", "a/b/up": "-> ..", "up/escaped": "x"}
	parent := t.TempDir()
	folder := filepath.Join(parent, "inside")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.Error(t, unpack(save(t, "a.tgz", chain.tarGz(t)), folder))
	assert.NoFileExists(t, filepath.Join(parent, "escaped"))
}

func TestOnlyLinksThatStayInsideAreRead(t *testing.T) {
	outside := save(t, "secret.go", "package raft")
	folder := files{"raft/raft.go": aRaft, "raft/in.go": "-> ../util.txt", "util.txt": "inside", "raft/out.go": "-> " + outside}.folder(t, "ann")
	tree, err := Source{uploads: []upload{{location: folder}}}.Open(t.TempDir())
	require.NoError(t, err)
	defer tree.Close()

	text, err := ReadText(tree.FS, "raft/in.go")
	require.NoError(t, err)
	assert.Equal(t, "inside", string(text))
	_, err = ReadText(tree.FS, "raft/out.go")
	assert.ErrorContains(t, err, "escapes")
}
