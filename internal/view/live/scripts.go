package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/view/page"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/traces"
)

// The pages that are no lesson's. The first two play what the command line has named.
const (
	scriptPage  = "your-script"
	testPage    = "your-test"
	raftPage    = "your-raft"
	servicePage = "your-service"
)

const emptyScript = `# These servers run your code. Press Play, or click a server.
# When you save a file, this script is played again.
version %d
cluster %d
stage %s
with timers
`

func emptyClusters() []traces.Lesson {
	return []traces.Lesson{
		{Name: raftPage, Topic: "play", Question: "What will you do to five servers of your Raft?", Script: fmt.Appendf(nil, emptyScript, script.NewestVersion, 5, scenario.Persistence)},
		{Name: servicePage, Topic: "play", Question: "What will clients get from your key/value service?", Script: fmt.Appendf(nil, emptyScript, script.NewestVersion, 3, scenario.KV)},
	}
}

// playable leaves out the lessons that need the reference, or a part that the student has not written.
func (b *build) playable(lessons []traces.Lesson) []traces.Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(lesson traces.Lesson) bool {
		job, err := b.job(lesson.Name, string(lesson.Script))
		if err == nil {
			_, err = b.Scenario(job)
		}
		return err != nil && lesson.Name != testPage
	})
}

// withStage names a script's stage if it has left that to its steps. Or else to take
// away the line of its first client would put other code under the lines before.
func withStage(text string) string {
	steps, fault := script.Parse(text)
	if fault != nil || steps.Stage != "" || steps.HasOpening() {
		return text
	}
	stage, _ := scenario.StageOf(steps) // only a stage that is named can be wrong
	cluster := slices.IndexFunc(steps.Lines, func(line script.Line) bool { _, is := line.Step.(script.Cluster); return is })
	rows := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	return strings.Join(slices.Insert(rows, steps.Lines[cluster].Number, script.Stage(stage).String()), "\n")
}

// own says what a page may offer for a script.
func (b *build) own(text string) page.Own {
	own := page.Own{Version: b.version}
	if steps, fault := script.Parse(text); fault == nil {
		own.Reach, own.Opened, own.Sharded = scenario.ReachOf(steps, b.Contract()), steps.HasOpening(), steps.Groups.Count > 0
	}
	return own
}
