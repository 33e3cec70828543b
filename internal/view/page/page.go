// Package page writes HTML: a page for one run, a site of lessons, and a TA's
// view of a class. Those of a site load
// the engine from their folder, those of a student's own code ask the server that
// they came from, and every other stands alone.
package page

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"sync"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/record"
)

// The templates are parsed on first use, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":  fileio.PrintableLine,
		"text":  fileio.PrintableText,
		"style": style,
	}).ParseFS(assets, "templates/*.html"))
})

// link leads from a run's page to one beside it. A small screen shows its sign.
type link struct{ Text, Href, Sign string }

// setting is what a page has beside its run.
type setting struct {
	Subtitle   string
	Links      []link
	Playground *playground
}

// Save writes the page of one run to a file, whole or not at all.
func Save(file string, r *record.Record) error { return save(file, r, setting{}) }

func save(file string, r *record.Record, around setting) error {
	return fileio.Write(file, func(w io.Writer) error {
		t := timeline.New(r)
		return write(w, timeline.Judged{Timeline: t, History: t.Judge(r)}, around)
	})
}

func write(w io.Writer, t timeline.Judged, around setting) error {
	packed, err := pack(run{t, around.Playground})
	if err != nil {
		return err
	}
	// A lesson is laid out for a lecture hall, and a failure for finding its cause.
	hall := around.Playground != nil || t.Scripted() && (t.Failure == nil || t.Failure.Expected)
	return templates().ExecuteTemplate(w, "run.html", struct {
		*timeline.Timeline
		setting
		Hall    bool
		Packed  string
		Program program
	}{t.Timeline, around, hall, packed, runProgram()})
}

// run is all that the page's program is given.
type run struct {
	timeline.Judged
	Playground *playground `json:"playground,omitempty"`
}

// pack gives JSON, gzipped, in base 64. That makes a long run small, and leaves
// no character by which a user's text could get out of the data.
func pack(r run) (string, error) {
	var zipped bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // only a bad level is an error
	err := errors.Join(json.NewEncoder(zipper).Encode(r), zipper.Close())
	return base64.RawURLEncoding.EncodeToString(zipped.Bytes()), err
}
