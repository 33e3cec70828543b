package layout

import (
	"bytes"
	"embed"
	"go/ast"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/raftlab/raftlab/lab/scenario"
)

// course holds our stand-ins for the course's code, by family:
//
//	worker, kvsrv, shards  the main package of each stack, which adapts the student's code to the lab
//	disk, clerk, single    what those share
//	PACKAGE-bridge         joins a student's package, to reach what it does not export
//	PACKAGE-spare          what the tester declared there, as far as the student did not
//
// and, at the top, the packages of 2025 that a student's code imports. The calls of a Raft
// are in calls.tmpl. All but the workers are compiled under the student's go line, so they keep to old Go.
//
//go:embed course
var course embed.FS

// blanks is what a template may fill in.
type blanks struct {
	*Project
	Package                           string
	HasRSM, HasKV, HasLock, HasShards bool
}

// CallsSnapshot is false if the layout has no snapshots, or the student's cannot be called.
func (b blanks) CallsSnapshot() bool {
	return b.Contract.Snapshots && b.Uncallable[scenario.Snapshots] == ""
}

// ShardRaftField is the field of a sharded server that holds its Raft, to 2024.
func (b blanks) ShardRaftField() string { return b.raftField(shardRole, "ShardKV") }

// HasKeyToShard is false if the student has taken the course's function away.
func (b blanks) HasKeyToShard() bool { return b.declared(shardRole).hasFunc("key2shard", 1, 1) }

// SingleTakesTester tells 2026's server from 2025's.
func (b blanks) SingleTakesTester() bool {
	return b.declared(singleRole).hasFunc("StartKVServer", 5, 1)
}

// SingleVariables names the package variables of the single server, in which it may keep memory too.
func (b blanks) SingleVariables() (variables []string) {
	for _, file := range b.packages[singleRole].own {
		for _, decl := range file.syntax.Decls {
			if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.VAR && !bytes.Contains(file.text, []byte("//go:build")) {
				variables = append(variables, names(decl)...)
			}
		}
	}
	return slices.DeleteFunc(variables, func(name string) bool { return name == "_" })
}

// ourPrefix begins the name of each file that we add to a student's package.
const ourPrefix = "raftlab_"

// template returns a file of ours for the named package, or nil if there is none.
func (a *assembly) template(name, clause string) *source {
	text := render(name, blanks{Project: a.Project, Package: clause})
	if text == nil {
		return nil
	}
	file := a.parse(ourPrefix+strings.ReplaceAll(path.Base(name), "-", "_")+".go", text)
	file.ours = true
	return file
}

func (a *assembly) addWorker(top Layer) {
	if a.Family == Starter {
		a.addStarterWorker(top)
		return
	}
	fill := blanks{Project: a.Project, HasRSM: top >= RSM, HasKV: top >= KV, HasLock: top == Lock, HasShards: top == Shards}
	files := map[Layer][]string{
		Raft: {"worker", "disk"}, RSM: {"worker", "disk"}, KV: {"worker", "disk", "clerk"},
		Single: {"kvsrv", "single", "clerk"}, Lock: {"kvsrv", "single", "clerk"},
		Controller: {"shards", "disk"}, Shards: {"shards", "single", "disk", "clerk"},
	}[top]
	for i, name := range files {
		if text := render(path.Join(string(a.Family), name), fill); i == 0 {
			a.program.files[path.Join(WorkerFolder, "adapter.go")] = text
		} else if text != nil {
			a.program.files[path.Join(WorkerFolder, "adapter_"+name+".go")] = text
		}
	}
}

var buildLine = regexp.MustCompile(`(?m)^//go:build .*$`)

// addStarterWorker uses the adapters that a student's own tests use.
func (a *assembly) addStarterWorker(top Layer) {
	if top > KV {
		a.program.files[path.Join(WorkerFolder, "main.go")] = render("starter/main", blanks{})
	}
	for _, layer := range a.upTo(top) {
		name := map[Layer]string{Raft: "main.go", KV: "kv.go", Single: "kvsrv.go", Controller: "shards.go", Shards: "shards.go"}[layer]
		text := buildLine.ReplaceAll(a.host.Lab["lab/adapter/"+name], nil)
		r := a.rolesOf(layer)[0]
		ours, theirs := strconv.Quote(path.Join(LabModule, r.clauses[0])), strconv.Quote(r.target().path)
		a.program.files[path.Join(WorkerFolder, name)] = bytes.ReplaceAll(text, []byte(ours), []byte(theirs))
	}
}

func render(name string, fill blanks) []byte {
	name = path.Join("course", name+".go.tmpl")
	if _, err := fs.Stat(course, name); err != nil {
		return nil
	}
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(course, name, "course/calls.tmpl")).Execute(&text, fill); err != nil {
		panic(err) // the templates and their blanks are both ours
	}
	return text.Bytes()
}
