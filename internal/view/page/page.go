// Package page writes HTML: a page for one run, a site of lessons, and a TA's
// view of a class. Each file stands alone, and asks nothing of the network.
package page

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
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

//go:embed templates style script
var assets embed.FS

// The templates are parsed on first use, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":  fileio.PrintableLine,
		"text":  fileio.PrintableText,
		"style": style,
	}).ParseFS(assets, "templates/*.html"))
})

func style(names ...string) template.CSS {
	return template.CSS(join("style", append([]string{"base.css"}, names...))) //nolint:gosec // our own files
}

// scripts is the run page's program. Its files share one scope, in this order.
var scripts = []string{
	"dom.js", "run.js", "layout.js", "labels.js", "targets.js", "diagram.js", "legend.js",
	"story.js", "failure.js", "panels.js", "prints.js", "history.js", "view.js", "controls.js",
}

func join(folder string, names []string) []byte {
	var joined []byte
	for _, name := range names {
		content, err := assets.ReadFile(folder + "/" + name)
		if err != nil {
			panic(err) // it is embedded
		}
		joined = append(joined, content...)
	}
	return joined
}

// link leads from a run's page to one beside it.
type link struct{ Text, Href string }

// Save writes the page of one run to a file, whole or not at all.
func Save(file string, r *record.Record) error { return save(file, r, "", nil) }

func save(file string, r *record.Record, subtitle string, links []link) error {
	return fileio.Write(file, func(w io.Writer) error {
		t := timeline.New(r)
		packed, err := pack(run{t, t.Judge(r)})
		if err != nil {
			return err
		}
		script := join("script", scripts)
		hash := sha256.Sum256(script)
		return templates().ExecuteTemplate(w, "run.html", struct {
			*timeline.Timeline
			Subtitle, Packed, ScriptHash string
			Links                        []link
			Script                       template.JS
		}{t, subtitle, packed, base64.StdEncoding.EncodeToString(hash[:]), links, template.JS(script)}) //nolint:gosec // our own files
	})
}

// run is all that the page's program is given.
type run struct {
	*timeline.Timeline
	History timeline.History `json:"history"`
}

// pack gives JSON, gzipped, in base 64. That makes a long run small, and leaves
// no character by which a user's text could get out of the data.
func pack(r run) (string, error) {
	var zipped bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // only a bad level is an error
	err := errors.Join(json.NewEncoder(zipper).Encode(r), zipper.Close())
	return base64.RawURLEncoding.EncodeToString(zipped.Bytes()), err
}
