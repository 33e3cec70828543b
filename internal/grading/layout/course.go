package layout

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"text/template"
)

// course holds our stand-ins for the course's code, by family:
//
//	worker          the main package, which adapts the student's code to the lab
//	PACKAGE-bridge  joins a student's package, to reach what it does not export
//	PACKAGE-spare   what the tester declared there, as far as the student did not
//
// and, at the top, the packages of 2025 that a student's code imports. All but
// the workers are compiled under the student's go line, so they keep to old Go.
//
//go:embed course
var course embed.FS

// blanks is what a template may fill in.
type blanks struct {
	Layout
	Package       string
	HasRSM, HasKV bool
}

// template returns a file of ours for the named package, or nil if there is none.
func (a *assembly) template(name, clause string) *source {
	text := render(name, blanks{Layout: a.Layout, Package: clause})
	if text == nil {
		return nil
	}
	file := a.parse("raftlab_"+strings.ReplaceAll(path.Base(name), "-", "_")+".go", text)
	file.ours = true
	return file
}

func (a *assembly) addWorker(top Layer) {
	if a.Family == Starter {
		a.addStarterWorker(top)
		return
	}
	fill := blanks{Layout: a.Layout, HasRSM: top >= RSM, HasKV: top >= KV}
	a.program.files[path.Join(WorkerFolder, "adapter.go")] = render(path.Join(string(a.Family), "worker"), fill)
}

// addStarterWorker uses the adapter that a student's own tests use.
func (a *assembly) addStarterWorker(top Layer) {
	for layer, name := range map[Layer]string{Raft: "main.go", KV: "kv.go"} {
		if layer <= top {
			ours, theirs := strconv.Quote(path.Join(LabModule, layer.String())), strconv.Quote(layerRoles[layer].target().path)
			a.program.files[path.Join(WorkerFolder, name)] = bytes.ReplaceAll(a.host.Lab["lab/adapter/"+name], []byte(ours), []byte(theirs))
		}
	}
}

func render(name string, fill blanks) []byte {
	name = path.Join("course", name+".go.tmpl")
	if _, err := fs.Stat(course, name); err != nil {
		return nil
	}
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(course, name)).Execute(&text, fill); err != nil {
		panic(err) // the templates and their blanks are both ours
	}
	return text.Bytes()
}
