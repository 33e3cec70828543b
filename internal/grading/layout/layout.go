package layout

import (
	"fmt"
	"go/ast"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/grading/submission"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/scenario"
)

// Family is a group of generations with one API.
type Family string

// The families.
const (
	Starter Family = "starter" // what raftlab new writes
	Classic Family = "classic" // MIT to 2024: Persister and ApplyMsg are in the student's package
	Modern  Family = "modern"  // MIT from 2025: raftapi, rsm and a versioned store
)

// Layout is the API that a submission was written to. Hybrids are common, so
// each feature is read from the code on its own, and the name comes last.
type Layout struct {
	Name     string // "MIT 2023-24"
	Family   Family
	Contract lab.Contract
	// Years has the years of the course that it may be of, the likeliest first. The starter follows 2024.
	Years []int

	// CondInstall: the service asks CondInstallSnapshot before it adopts a snapshot.
	CondInstall bool
	// SnapshotTerm: ApplyMsg has that field, which from 2023 nothing needs.
	SnapshotTerm bool
	// Before2018: ApplyMsg has Index and UseSnapshot, and a snapshot is saved apart from Raft's state.
	Before2018 bool
	// MessageInAPI: to 2024, the student has moved ApplyMsg to a package raftapi of their own.
	MessageInAPI bool
	// Kill: servers are told of their crash. In 2026 they are not.
	Kill bool
	// Processes: each server has package variables of its own, as in 2026.
	Processes bool
	// KVServer is the name of the service's type, and RaftField its field that holds its Raft, to 2024.
	KVServer, RaftField string
	// Single: to 2024, there is a store of one server, as in that year alone.
	Single bool

	// Uncallable says why a stage cannot be run, if its methods are not as the course's tester needs them.
	Uncallable map[scenario.Stage]string
}

// StarterLayout is the layout of what raftlab new writes.
func StarterLayout() Layout {
	return Layout{Name: "raftlab starter", Family: Starter, Years: []int{2024}, Kill: true, Contract: lab.Contract{Snapshots: true, Sessions: true}}
}

// usualGo is the language of code that comes with no go.mod. Before 1.22 all
// turns of a loop share their variables, so a later one would change its meaning.
func (l Layout) usualGo() string {
	return map[Family]string{Classic: "1.21", Modern: "1.22", Starter: labGo}[l.Family]
}

func (p *Project) detect() Layout {
	switch {
	case p.raftImports(func(_, folder string) bool { return p.givenAt(folder) == testerGiven }):
		return p.modernLayout(p.modernYear())
	case p.raftImports(p.isStartersAPI) && len(p.declared(raftRole).fields("ApplyMsg")) == 0:
		return StarterLayout()
	}
	return p.classicLayout(p.classicYear())
}

// isStartersAPI tells our raftapi from a package of the student's own in the
// same place. Ours holds the Persister that Make is given.
func (p *Project) isStartersAPI(imported, folder string) bool {
	return imported == LabModule+"/raft/raftapi" || strings.HasSuffix(imported, "raft/raftapi") && p.taken[folder]["Persister"]
}

// raftImports reports whether Raft imports such a package of the submission's or the course's.
func (p *Project) raftImports(such func(imported, folder string) bool) bool {
	raft := p.packages[raftRole]
	return slices.ContainsFunc(raft.own, func(file *source) bool {
		return slices.ContainsFunc(file.syntax.Imports, func(spec *ast.ImportSpec) bool {
			folder, isLocal := p.folderOf(importPath(spec), raft.folder)
			return isLocal && such(importPath(spec), folder)
		})
	})
}

func (p *Project) modernYear() int {
	// A student of 2026 may have written a Kill, but was promised no call of it.
	hasDaemons := p.declared(kvRole).hasAny("NewServer") || declarationsOf(p.packages[raftRole].tester...).hasAny("NewRfsrv")
	if p.api.has("raft", "Kill") && !hasDaemons {
		return 2025
	}
	return 2026
}

func (p *Project) modernLayout(year int) Layout {
	return Layout{
		Name: fmt.Sprint("MIT ", year), Family: Modern, Years: []int{year}, Kill: year == 2025, Processes: year == 2026,
		SnapshotTerm: p.api.has("message", "SnapshotTerm") || p.packages[raftAPIRole] == nil,
		Contract:     lab.Contract{Snapshots: true, Reapply: true, Versioned: true},
	}
}

// classicYear gives 2023 for 2024 too, whose Raft and service are the same, and 2017 for any earlier year.
func (p *Project) classicYear() int {
	if p.api.has("message", "Index") && !p.api.has("message", "CommandIndex") {
		return 2017
	}
	// The module had this name only in years that had snapshots.
	isLate := p.prefix == "6.5840"
	// An earlier Raft may well have a Snapshot, or a SnapshotValid, of the student's own design.
	isOffered := p.api.has("message", "SnapshotValid") && (p.api.has("rf", "Snapshot") || p.api.has("rf", "CondInstallSnapshot"))
	isAsked, hasTester := p.testerCalls("Snapshot")
	isCallable := p.api.try(takesSnapshot) == nil && p.api.try(readsSnapshot) == nil
	switch hasSnapshots := isLate || isAsked || isOffered && (isCallable || !hasTester); {
	case !hasSnapshots && p.clause(kvRole) == "raftkv":
		return 2018
	case !hasSnapshots:
		return 2020
	case !p.asksBeforeInstalling():
		return 2023
	case isLate || declarationsOf(p.packages[raftRole].tester...).hasAny("config.ingestSnap"):
		return 2022
	}
	return 2021 // only its tester tells 2022 from 2021, and in doubt the kinder rule holds
}

func (p *Project) classicLayout(year int) Layout {
	layout := Layout{
		Name: fmt.Sprint("MIT ", year), Family: Classic, Years: []int{year}, Kill: true,
		Contract:     lab.Contract{Reapply: true, Snapshots: year >= 2021, ReapplyWithSnapshots: year == 2021},
		CondInstall:  (year == 2021 || year == 2022) && p.api.has("rf", "CondInstallSnapshot"),
		SnapshotTerm: p.api.has("message", "SnapshotTerm"), MessageInAPI: !p.api.ownsMessage && p.packages[raftAPIRole] != nil,
		Before2018: year < 2018, KVServer: "KVServer", Single: p.packages[singleRole].exists(),
	}
	if layout.Before2018 && !p.declared(kvRole).hasAny("KVServer") {
		layout.KVServer = "RaftKV"
	}
	layout.RaftField = p.raftField(kvRole, layout.KVServer)
	if year >= 2023 || layout.CondInstall && p.prefix == "6.5840" {
		layout.Name, layout.Years = "MIT 2023-24", p.yearsByTests()
	}
	return layout
}

var electionTest = regexp.MustCompile(`func Test\w+([23])A\(`)

// yearsByTests tells 2023 from 2024 by the names of the course's tests, as Raft went from lab 2 to lab 3.
func (p *Project) yearsByTests() []int {
	folder := p.packages[raftRole].folder
	entries, _ := fs.ReadDir(p.tree, folder) // its sources have been read
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		text, _ := submission.ReadText(p.tree, path.Join(folder, entry.Name())) // a grade needs no test
		if match := electionTest.FindSubmatch(text); match != nil {
			return map[string][]int{"2": {2023}, "3": {2024}}[string(match[1])]
		}
	}
	return []int{2024, 2023}
}

// asksBeforeInstalling tells a CondInstallSnapshot that is in use from one that
// was carried over into a year whose services never call it.
func (p *Project) asksBeforeInstalling() bool {
	const method = "CondInstallSnapshot"
	switch isAsked, hasTester := p.testerCalls(method); {
	case !p.api.has("rf", method):
		return false
	case hasTester:
		return isAsked
	case p.prefix == "6.5840" && p.packages[kvRole] != nil && !calls(p.packages[kvRole].own, method):
		return false
	}
	return p.api.try(asksToInstall) == nil
}

// testerCalls reports whether the tester beside a Raft, to 2024, calls a method.
func (p *Project) testerCalls(method string) (isCalled, hasTester bool) {
	tester := p.packages[raftRole].tester
	hasTester = declarationsOf(tester...).hasAny("make_config")
	return hasTester && calls(tester, method), hasTester
}

func calls(files []*source, method string) bool {
	for _, file := range files {
		for node := range ast.Preorder(file.syntax) {
			if call, ok := node.(*ast.CallExpr); ok && typeName(call.Fun) == method {
				return true
			}
		}
	}
	return false
}

func (p *Project) raftField(r *role, server string) string {
	fields := p.declared(r).fields(server)
	if fields["rf"] == "" {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if fields[name] == "Raft" {
				return name
			}
		}
	}
	return "rf"
}
