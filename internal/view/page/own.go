package page

import (
	"io"
	"slices"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/internal/view/whatif"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/script"
	"github.com/raftlab/raftlab/traces"
)

// Own describes the student's own code to a page that package live serves.
type Own struct {
	// Version is that of the files which the page's run was made with.
	Version string `json:"version"`
	drive.Reach
	// Opened is set if the script opens with a test or a search.
	Opened  bool `json:"opened"`
	Sharded bool `json:"-"`
	Empty   bool `json:"-"` // the script has no steps yet
}

// offers is false of a flaw or an option that would do nothing to this code.
func (o Own) offers(s designSwitch) bool {
	if o.Opened {
		return false
	}
	steps, _ := script.Parse("cluster 3\n" + s.Line) // the lines are our own
	return steps.Has(script.Timers) || steps.Has(script.Seed) || steps.Has(script.MaxLogBytes) && o.Service || steps.Has(script.Polls) && o.Sharded
}

// WriteOwn writes the playground's page for a run of the student's own code.
func WriteOwn(w io.Writer, subtitle string, r *whatif.Run, own Own) error {
	p := newPlayground(traces.Lesson{Script: []byte(r.Script)}, true)
	p.Own, p.Empty = &own, own.Empty
	p.Switches = slices.DeleteFunc(p.Switches, func(s designSwitch) bool { return !own.offers(s) })
	return write(w, timeline.Judged{Timeline: r.Timeline, History: r.Judge(r.Record)}, setting{subtitle, linksOf(nil, 0), p})
}

// WriteOwnIndex lists the scripts that the student's code can play.
func WriteOwnIndex(w io.Writer, lessons []traces.Lesson) error {
	return templates().ExecuteTemplate(w, "site.html", index{Topics: topicsOf(lessons), Own: true, Program: indexProgram()})
}

// WriteUnplayed writes a page that says why a script cannot be played, and keeps trying.
func WriteUnplayed(w io.Writer, name string, why error) error {
	return templates().ExecuteTemplate(w, "unplayed.html", struct{ Name, Why string }{name, why.Error()})
}
