package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var project = os.DirFS("../..")

// block is a fenced block of a page.
type block struct{ language, text string }

// readPage returns a page's blocks, and its text without them.
func readPage(t *testing.T, name string) (prose string, blocks []block) {
	t.Helper()
	content, err := fs.ReadFile(project, name)
	require.NoError(t, err)
	for i, part := range strings.Split(string(content), "```") {
		if language, text, _ := strings.Cut(part, "\n"); i%2 == 1 {
			blocks = append(blocks, block{language, text})
		} else {
			prose += part
		}
	}
	return prose, blocks
}

func manual(t *testing.T) []string {
	t.Helper()
	top, _ := fs.Glob(project, "docs/*.md") // the patterns are well formed
	inner, _ := fs.Glob(project, "docs/*/*.md")
	require.NotEmpty(t, inner)
	return slices.Concat([]string{"README.md", "CHANGELOG.md"}, top, inner)
}

var (
	markdownLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func anchorsOf(prose string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkOfTheManualLeadsSomewhereAndEveryPageHasOne(t *testing.T) {
	linked := []string{"README.md"}
	for _, page := range manual(t) {
		prose, _ := readPage(t, page)
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
				linked = append(linked, target)
			}
			if _, err := fs.Stat(project, target); assert.NoError(t, err, page) && link[2] != "" {
				there, _ := readPage(t, target)
				assert.Contains(t, anchorsOf(there), link[2], "%s links to %s", page, target)
			}
		}
	}
	assert.Subset(t, linked, manual(t))
}

func TestEveryCommandOfTheManualHasItsFlags(t *testing.T) {
	checked := 0
	for _, page := range manual(t) {
		_, blocks := readPage(t, page)
		for _, b := range blocks {
			for line := range strings.Lines(b.text) {
				line, _, _ = strings.Cut(line, " #")
				if arguments, isOurs := strings.CutPrefix(line, "raftlab "); isOurs && b.language == "sh" {
					root := rootCommand()
					root.InitDefaultVersionFlag()
					cmd, rest, err := root.Find(strings.Fields(arguments))
					require.NoError(t, err, page)
					assert.NoError(t, cmd.ParseFlags(rest), "%s: %s", page, line)
					checked++
				}
			}
		}
	}
	assert.Greater(t, checked, 40)
}
