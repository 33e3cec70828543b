package layout

import (
	"bytes"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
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

	// CondInstall: the service asks CondInstallSnapshot before it adopts a snapshot.
	CondInstall bool
	// SnapshotTerm: ApplyMsg has that field, which from 2023 nothing needs.
	SnapshotTerm bool
	// MessageInAPI: to 2024, the student has moved ApplyMsg to a package raftapi of their own.
	MessageInAPI bool
	// Kill: servers are told of their crash. In 2026 they are not.
	Kill bool
	// RaftField is the KV server's field that holds its Raft, to 2024.
	RaftField string
	// Single: to 2024, there is a store of one server, as in that year alone.
	Single bool
}

// StarterLayout is the layout of what raftlab new writes.
func StarterLayout() Layout {
	return Layout{Name: "raftlab starter", Family: Starter, Kill: true, Contract: lab.Contract{Snapshots: true, Sessions: true}}
}

// usualGo is the language of code that comes with no go.mod. Before 1.22 all
// turns of a loop share their variables, so a later one would change its meaning.
func (l Layout) usualGo() string {
	return map[Family]string{Classic: "1.21", Modern: "1.22", Starter: labGo}[l.Family]
}

func (p *Project) detect() Layout {
	raft := p.declared(raftRole)
	switch {
	case p.raftImports("tester1") || p.raftImports("tester"):
		return p.modernLayout(raft)
	case p.usesStartersAPI(raft):
		return StarterLayout()
	}
	return p.classicLayout(raft)
}

// usesStartersAPI tells our raftapi from a package of the student's own with that
// name. Ours lies below raft, and holds the Persister that Make is given.
func (p *Project) usesStartersAPI(raft declarations) bool {
	importsEnding := func(suffix string) bool {
		return slices.ContainsFunc(p.packages[raftRole].own, func(file *source) bool {
			return slices.ContainsFunc(file.syntax.Imports, func(spec *ast.ImportSpec) bool { return strings.HasSuffix(importPath(spec), suffix) })
		})
	}
	takesOwnPersister := false
	if maker, ok := raft["Make"].(*ast.FuncDecl); ok && !raft.hasAny("Persister") {
		takesOwnPersister = slices.ContainsFunc(maker.Type.Params.List, func(parameter *ast.Field) bool { return types.ExprString(parameter.Type) == "*Persister" })
	}
	isOurs := importsEnding(LabModule+"/raft/raftapi") || importsEnding("raft/raftapi") && !takesOwnPersister
	return isOurs && len(raft.fields("ApplyMsg")) == 0
}

func (p *Project) raftImports(base string) bool {
	return slices.ContainsFunc(p.packages[raftRole].own, func(file *source) bool { return file.imports(base) })
}

func (p *Project) modernLayout(raft declarations) Layout {
	// A student of 2026 may have written a Kill, but was promised no call of it.
	hasDaemons := p.declared(kvRole).hasAny("NewServer") || declarationsOf(p.packages[raftRole].tester...).hasAny("NewRfsrv")
	layout := Layout{
		Name: "MIT 2026", Family: Modern, Kill: raft.hasAny("Raft.Kill") && !hasDaemons,
		Contract: lab.Contract{Snapshots: true, Reapply: true, Versioned: true},
	}
	if layout.Kill {
		layout.Name = "MIT 2025"
	}
	return layout
}

func (p *Project) classicLayout(raft declarations) Layout {
	layout := Layout{Family: Classic, Kill: true, Contract: lab.Contract{Reapply: true}, RaftField: p.raftField(kvRole, "KVServer"), Single: p.packages[singleRole].exists()}
	message := raft.fields("ApplyMsg")
	if len(message) == 0 && p.raftImports("raftapi") {
		message, layout.MessageInAPI = p.declared(raftAPIRole).fields("ApplyMsg"), true
	}
	hasSnapshots := raft.hasFunc("Raft.Snapshot", 2, 0) && message["SnapshotValid"] != "" && message["SnapshotIndex"] != ""
	// The module had this name only in years that had snapshots, so there a
	// student cannot drop the stage by deleting the method.
	layout.Contract.Snapshots = hasSnapshots || p.prefix == "6.5840"
	layout.CondInstall = layout.Contract.Snapshots && raft.hasFunc("Raft.CondInstallSnapshot", 3, 1) && p.asksBeforeInstalling()
	layout.SnapshotTerm = message["SnapshotTerm"] != ""
	// Only its tester tells 2022 from 2021. In doubt, the kinder rule holds.
	isStrict := declarationsOf(p.packages[raftRole].tester...).hasAny("config.ingestSnap")

	switch {
	case !layout.Contract.Snapshots && p.clause(kvRole) == "raftkv":
		layout.Name = "MIT 2018"
	case !layout.Contract.Snapshots:
		layout.Name = "MIT 2020"
	case !layout.CondInstall || p.prefix == "6.5840":
		layout.Name = "MIT 2023-24"
	case isStrict:
		layout.Name = "MIT 2022"
	default:
		layout.Name, layout.Contract.ReapplyWithSnapshots = "MIT 2021", true
	}
	return layout
}

// asksBeforeInstalling tells a CondInstallSnapshot that is in use from one that
// was carried over into a year whose services never call it.
func (p *Project) asksBeforeInstalling() bool {
	callers := p.packages[raftRole].tester
	if !declarationsOf(callers...).hasAny("make_config") {
		if p.prefix != "6.5840" || p.packages[kvRole] == nil {
			return true
		}
		callers = p.packages[kvRole].own
	}
	return slices.ContainsFunc(callers, func(file *source) bool { return bytes.Contains(file.text, []byte(".CondInstallSnapshot(")) })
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
