package submission

import (
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (f files) plainTar(t *testing.T) string {
	t.Helper()
	stream, err := gzip.NewReader(strings.NewReader(f.tarGz(t)))
	require.NoError(t, err)
	data, err := io.ReadAll(stream)
	require.NoError(t, err)
	return string(data)
}

// opensUnderAnyName tries an archive of src/raft alone, and inside an upload form's own archive.
func opensUnderAnyName(t *testing.T, archive string) {
	t.Helper()
	for name, student := range map[string]string{"ann.tar": "ann", "ann.zip": "ann", "ann": "ann", "ann.pdf": "ann.pdf"} {
		assert.Equal(t, []string{student + ": src/raft"}, opened(t, Auto, save(t, name, archive)), name)
		assert.Equal(t, []string{"ann: src/raft"}, opened(t, Auto, save(t, "ann.zip", files{name: archive}.zip(t))), name)
	}
}

func TestAnArchiveOpensWhateverItsFirstFileIs(t *testing.T) {
	for first, content := range map[string]string{
		"Report.pdf": "%PDF-1.7\n", "MZhang/notes.txt": "", "BZh91AY&SY": "", "PK\x03\x04": "", "GIF89a/x": "", "%PDF-notes": "",
		"META-INF/MANIFEST.MF": "", "[Content_Types].xml": "", "A" + strings.Repeat("/long", 100): "",
	} {
		tree := files{first: content, "src/raft/raft.go": aRaft}
		for _, archive := range []string{tree.plainTar(t), tree.tarGz(t), tree.zip(t)} {
			opensUnderAnyName(t, archive)
		}
	}
}

func TestAZipMayBeginWithAnything(t *testing.T) {
	for _, start := range []string{"MZ", "%PDF-1.7\n", "#!/bin/sh\n", "BZh", "\x1f\x8b", strings.Repeat("\x00", 2048)} {
		opensUnderAnyName(t, start+files{"src/raft/raft.go": aRaft}.zip(t))
	}
}

func TestATarThatEndsWithAZipIsNotThatZip(t *testing.T) {
	opensUnderAnyName(t, files{"src/raft/raft.go": aRaft, "z-old.zip": files{"raft/raft.go": aRaft}.zip(t)}.plainTar(t))
}

func TestASpreadsheetIsNoStudent(t *testing.T) {
	one := files{"raft/raft.go": aRaft}.zip(t)
	class := files{"ann": one, "bob": one, "roster.xlsx": files{"xl/workbook.xml": ""}.zip(t)}
	for _, at := range []string{class.folder(t, "class"), save(t, "class.zip", class.zip(t))} {
		assert.Equal(t, []string{"ann: raft", "bob: raft"}, opened(t, Auto, at))
	}
}

func TestAZipThatIsCutOffSaysSo(t *testing.T) {
	archive := files{"raft/raft.go": aRaft}.zip(t)
	assert.ErrorContains(t, unpack(save(t, "a.zip", archive[:len(archive)/2]), t.TempDir()), "cut off")
}
