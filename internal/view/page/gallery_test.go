package page_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/internal/dev/gallery"
	"github.com/raftlab/raftlab/internal/dev/slow"
	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

var wholeGallery = flag.Bool("gallery", false, "open the page of every bug in the gallery, and not only of a few")

// usualBugs are a wrong step, a panic and a stall, each with a scenario that it fails.
var usualBugs = map[string]string{
	"vote-not-saved":        "persistence/vote-survives-restart",
	"panics-on-old-request": "kv/late-requests",
	"applies-under-lock":    "snapshots/trim",
}

// inView is true of an element that lies on the first screen, and within the diagram's sides if it is part of that.
const inView = `((e) => {
	const [box, frame] = [e.getBoundingClientRect(), diagram.getBoundingClientRect()];
	return box.top < innerHeight && box.right > frame.left + 40 && box.left < frame.right;
})`

func TestEachPageOfTheGalleryOpensOnAServerAndTheCausingMessage(t *testing.T) {
	slow.Test(t)
	needBrowser(t)
	toolchain, err := suite.FindToolchain(t.Context(), t.TempDir())
	require.NoError(t, err)
	for _, bug := range gallery.Bugs() {
		name, isUsual := usualBugs[bug.Name]
		if !isUsual && !*wholeGallery {
			continue
		}
		t.Run(bug.Name, func(t *testing.T) {
			scenarios := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return isUsual && s.Name != name })
			failed, err := bug.Failure(t.Context(), toolchain, os.DirFS("../../.."), t.TempDir(), scenarios)
			require.NoError(t, err)
			checkOpening(t, failed)
		})
	}
}

func checkOpening(t *testing.T, failed *record.Record) {
	t.Helper()
	p, finding := open(t, saved(t, failed), "", laptop), failed.Finding()
	var servers []string
	for _, e := range failed.Events {
		if e.Kind == record.Boot {
			servers = append(servers, e.Node)
		}
	}
	require.NotEmpty(t, servers)
	aServer := `\b(` + strings.Join(servers, "|") + `)\b`
	assert.Regexp(t, aServer, p.text("#diagram .blamed"))
	assert.Regexp(t, aServer, p.text("#finding"))
	for _, selector := range []string{"#cause", "#diagram .message.cause", "#diagram .label.cause"} {
		require.True(t, p.has(selector), selector)
		assert.Equal(t, "true", p.eval(inView+`(document.querySelector("`+selector+`"))`), selector)
	}
	if finding.Node != "" {
		assert.Contains(t, p.text("#events .current"), finding.Headline(), "it opens on the finding's step")
		assert.Contains(t, p.text("#where"), finding.Where[0].String())
	}
	// The message is held to the record, and not to the timeline that drew it.
	for _, e := range failed.Events {
		if e.Message.ID == finding.Message && (e.Kind == record.Sent || e.Kind == record.Duplicated) {
			want := e.Message.Label() + " " + e.Node + "→" + e.Peer + " " + e.Message.Fields
			assert.True(t, strings.HasPrefix(want, strings.TrimSuffix(p.text("#cause"), "…")), "%s, and not %s", want, p.text("#cause"))
			assert.Contains(t, p.text("#finding dt"), "acting on")
		}
	}
}
