// Package layout makes a worker out of a submission in any layout that the
// grader knows: our starter, or MIT's labs up to 2026.
//
// [Read] finds the student's packages and tells the layout from their features.
// [Project.Assemble] then writes them out as a module of their own, which keeps
// their go line. Only imports change, so every line keeps its number.
// Whatever belongs to the course comes from the lab, or from the templates in
// the course folder, and never from the submission.
package layout

import (
	"cmp"
	"fmt"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/internal/starter"
)

// role is a package that the course has a name for, and that the student may edit.
type role struct {
	id      string   // its folder in the assembled module
	folders []string // where courses keep it, from the root
	clauses []string // its package names
	mark    string   // a name that it alone declares, by which it is found if it is renamed
}

var (
	raftRole    = &role{"raft", []string{"raft1", "raft"}, []string{"raft"}, ""}
	kvRole      = &role{"kvraft", []string{"kvraft1", "kvraft"}, []string{"kvraft", "raftkv"}, ""}
	rsmRole     = &role{"kvraft/rsm", []string{"kvraft1/rsm", "kvraft/rsm", "rsm"}, []string{"rsm"}, "MakeRSM"}
	rpcRole     = &role{"kvsrv1/rpc", []string{"kvsrv1/rpc", "kvsrv/rpc", "rpc"}, []string{"rpc"}, "Tversion"}
	raftAPIRole = &role{"raftapi", []string{"raftapi"}, []string{"raftapi"}, "ApplyMsg"}

	singleRole      = &role{"kvsrv1", []string{"kvsrv1", "kvsrv"}, []string{"kvsrv"}, ""}
	lockRole        = &role{"kvsrv1/lock", []string{"kvsrv1/lock", "kvsrv/lock"}, []string{"lock"}, ""}
	controllerRole  = &role{"shardkv/shardctrler", []string{"shardkv1/shardctrler", "shardkv/shardctrler", "shardctrler", "shardmaster"}, []string{"shardctrler", "shardmaster"}, ""}
	shardRole       = &role{"shardkv", []string{"shardkv1", "shardkv"}, []string{"shardkv"}, ""}
	groupRole       = &role{"shardkv/shardgrp", []string{"shardkv1/shardgrp", "shardkv/shardgrp"}, []string{"shardgrp"}, ""}
	shardConfigRole = &role{"shardkv/shardcfg", []string{"shardkv1/shardcfg", "shardkv/shardcfg"}, []string{"shardcfg"}, ""}

	roles = []*role{raftRole, kvRole, rsmRole, rpcRole, raftAPIRole, singleRole, lockRole, controllerRole, shardRole, groupRole, shardConfigRole}
)

// goPackage is the student's files for one package, and the tester's beside them.
type goPackage struct {
	folder      string
	own, tester []*source
	// unreadable is kept until a layer needs the package, so that Raft can be graded without it.
	unreadable error
}

// Host is what a submission will be built with.
type Host struct {
	GoRoot    string
	GoVersion string // "go1.26.8"
	// Lab is the lab's module, which has been written to LabFolder, as seen from [WorkerFolder].
	Lab       starter.Files
	LabFolder string
}

// Project is a submission whose layout is known.
type Project struct {
	Layout
	// Notes is what a person should know of how the submission was read.
	Notes []string

	*reader
	host Host
	// root is the folder that the course calls src.
	root string
	// prefix is the import path of root; "." for a GOPATH.
	prefix   string
	mod      *goMod
	packages map[*role]*goPackage
	// taken has the names that those packages take from each folder that they import.
	taken map[string]map[string]bool
	api   raftAPI
}

// Read works out what a submission holds. It takes it for the layout of that
// name, which is one of [Names]. With no name, the code tells the layout.
func Read(tree *submission.Tree, host Host, name string) (*Project, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	p := &Project{
		reader: newReader(tree.FS), host: host, root: path.Dir(tree.Raft),
		packages: map[*role]*goPackage{}, taken: map[string]map[string]bool{},
	}
	raft := p.readPackage(tree.Raft, func(clause string) bool { return !belongsElsewhere(clause, raftRole) })
	if raft.unreadable != nil {
		return nil, raft.unreadable
	}
	p.packages[raftRole] = raft
	for _, role := range roles[1:] {
		p.packages[role] = p.locate(role, tree.Raft)
	}

	var err error
	if p.mod, err = readGoMod(tree.FS, tree.Raft); err != nil {
		return nil, err
	}
	if p.mod != nil && p.mod.folder == tree.Raft && !submission.IsRaftFolder(tree.Raft) {
		p.root = tree.Raft // loose files, with their go.mod
	}
	if p.mod == nil {
		p.mod = &goMod{folder: p.root}
	}
	if err := p.mod.yieldTo(host.Lab["go.mod"]); err != nil {
		return nil, err
	}
	p.prefix = importPrefix(raft.own)
	p.locateRenamed()
	p.api = p.readRaftAPI()

	told := p.detect()
	if p.Layout = told; name != "" {
		p.Layout = p.named(name)
	}
	if p.Family != told.Family {
		p.Notes = append(p.Notes, fmt.Sprintf("it is graded as the layout %s, but its code looks like %s", name, told.Name))
	}
	p.Uncallable = p.api.uncallable(p.Layout)
	p.mod.goVersion = cmp.Or(p.mod.goVersion, p.usualGo())
	return p, nil
}

// locateRenamed finds the roles that have neither their usual folder nor their
// usual package clause, among the packages that the others import.
func (p *Project) locateRenamed() {
	for _, r := range roles {
		p.noteTaken(p.packages[r])
	}
	for _, r := range roles {
		for _, folder := range slices.Sorted(maps.Keys(p.taken)) {
			isInternal := slices.Contains(strings.Split(folder, "/"), "internal") // so no tester could import it
			if p.packages[r] == nil && p.taken[folder][r.mark] && p.hasSources(folder) && p.roleAt(folder) == nil && !isInternal {
				p.packages[r] = p.readPackage(folder, func(clause string) bool { return clause != "main" })
				p.noteTaken(p.packages[r])
			}
		}
	}
}

// locate finds a package by its usual folder or else by its package clause: in
// a renamed folder, or among files that were handed in loose. It may return nil.
func (p *Project) locate(wanted *role, raftFolder string) *goPackage {
	folders := wanted.folders
	if strings.EqualFold(path.Base(raftFolder), "raft") && slices.Contains([]*role{kvRole, singleRole, controllerRole, shardRole}, wanted) {
		folders = slices.Clone(folders) // a tree may hold two generations, and the older names go together
		slices.Reverse(folders)
	}
	for _, parent := range []string{p.root, raftFolder} {
		for _, folder := range folders {
			found := p.readPackage(p.spelling(parent, folder), func(clause string) bool { return !belongsElsewhere(clause, wanted) })
			if found.exists() {
				return found
			}
		}
	}
	isWanted := func(clause string) bool { return slices.Contains(wanted.clauses, clause) }
	if loose := p.readPackage(raftFolder, isWanted); loose.exists() {
		return loose
	}
	if wanted != kvRole {
		return nil
	}
	var renamed []*goPackage
	siblings, _ := fs.ReadDir(p.tree, p.root)
	for _, sibling := range siblings {
		if found := p.readPackage(path.Join(p.root, sibling.Name()), isWanted); sibling.IsDir() && len(found.own) > 0 {
			renamed = append(renamed, found)
		}
	}
	switch len(renamed) {
	case 0:
		return nil
	case 1:
		return renamed[0]
	}
	return &goPackage{unreadable: fmt.Errorf("both %s and %s hold a package kvraft: name the right one kvraft", renamed[0].folder, renamed[1].folder)}
}

func (g *goPackage) exists() bool { return g != nil && (len(g.own) > 0 || g.unreadable != nil) }

// spelling joins parent and folder, in the letter case that the tree has.
func (p *Project) spelling(parent, folder string) string {
	for name := range strings.SplitSeq(folder, "/") {
		entries, _ := fs.ReadDir(p.tree, parent)
		for _, entry := range slices.Backward(entries) { // lower case sorts last
			if strings.EqualFold(entry.Name(), name) {
				name = entry.Name()
				break
			}
		}
		parent = path.Join(parent, name)
	}
	return parent
}

func (p *Project) readPackage(folder string, admits func(clause string) bool) *goPackage {
	found := &goPackage{folder: folder}
	files, err := p.sources(folder)
	found.unreadable = err
	for _, file := range files {
		switch {
		case !admits(file.clause()):
		case file.isTester():
			found.tester = append(found.tester, file)
		default:
			found.own = append(found.own, file)
		}
	}
	return found
}

func belongsElsewhere(clause string, here *role) bool {
	return clause == "main" || slices.ContainsFunc(roles, func(r *role) bool { return r != here && slices.Contains(r.clauses, clause) })
}

// importPrefix reads the student's name for the course's root off their import of
// labrpc, or of the tester. That holds where go.mod is missing or says something else.
func importPrefix(files []*source) string {
	prefix := "."
	for _, file := range files {
		for _, spec := range file.syntax.Imports {
			folder, base := path.Split(importPath(spec))
			if base == labrpcGiven.usual || slices.Contains(file.selections(file.qualifier(spec)), "ClientEnd") {
				return path.Clean(folder)
			} else if base == testerGiven.usual {
				prefix = path.Clean(folder)
			}
		}
	}
	return prefix
}

// declared returns the top-level names in the student's files for a role.
func (p *Project) declared(r *role) declarations {
	if p.packages[r] == nil {
		return nil
	}
	return declarationsOf(p.packages[r].own...)
}

// clause returns the name that the student gave to a role's package.
func (p *Project) clause(r *role) string {
	name := ""
	if found := p.packages[r]; found != nil {
		for _, file := range found.own {
			name = cmp.Or(name, file.clause())
		}
	}
	if !token.IsIdentifier(name) {
		return r.clauses[0]
	}
	return name
}
