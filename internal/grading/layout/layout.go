package layout

import (
	"bytes"
	"fmt"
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
		return modernLayout(p.modernYear(raft))
	case p.usesStartersAPI(raft):
		return StarterLayout()
	}
	return p.classicLayout(p.classicYear(raft))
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

func (p *Project) modernYear(raft declarations) int {
	// A student of 2026 may have written a Kill, but was promised no call of it.
	hasDaemons := p.declared(kvRole).hasAny("NewServer") || declarationsOf(p.packages[raftRole].tester...).hasAny("NewRfsrv")
	if raft.hasAny("Raft.Kill") && !hasDaemons {
		return 2025
	}
	return 2026
}

func modernLayout(year int) Layout {
	return Layout{
		Name: fmt.Sprint("MIT ", year), Family: Modern, Kill: year == 2025,
		Contract: lab.Contract{Snapshots: true, Reapply: true, Versioned: true},
	}
}

// classicYear gives 2023 for 2024 too, whose Raft and service are the same.
func (p *Project) classicYear(raft declarations) int {
	message, _ := p.applyMsg()
	// The module had this name only in years that had snapshots, so there a
	// student cannot drop the stage by deleting the method.
	isLate := p.prefix == "6.5840"
	hasSnapshots := isLate || raft.hasFunc("Raft.Snapshot", 2, 0) && message["SnapshotValid"] != "" && message["SnapshotIndex"] != ""
	switch {
	case !hasSnapshots && p.clause(kvRole) == "raftkv":
		return 2018
	case !hasSnapshots:
		return 2020
	case !raft.hasFunc("Raft.CondInstallSnapshot", 3, 1) || !p.asksBeforeInstalling():
		return 2023
	case isLate || declarationsOf(p.packages[raftRole].tester...).hasAny("config.ingestSnap"):
		return 2022
	}
	return 2021 // only its tester tells 2022 from 2021, and in doubt the kinder rule holds
}

func (p *Project) classicLayout(year int) Layout {
	message, isInAPI := p.applyMsg()
	layout := Layout{
		Name: fmt.Sprint("MIT ", year), Family: Classic, Kill: true,
		Contract:     lab.Contract{Reapply: true, Snapshots: year >= 2021, ReapplyWithSnapshots: year == 2021},
		CondInstall:  (year == 2021 || year == 2022) && p.declared(raftRole).hasAny("Raft.CondInstallSnapshot"),
		SnapshotTerm: message["SnapshotTerm"] != "", MessageInAPI: isInAPI,
		RaftField: p.raftField(kvRole, "KVServer"), Single: p.packages[singleRole].exists(),
	}
	if year >= 2023 || layout.CondInstall && p.prefix == "6.5840" {
		layout.Name = "MIT 2023-24"
	}
	return layout
}

// applyMsg returns the fields of the student's ApplyMsg, to 2024.
func (p *Project) applyMsg() (fields map[string]string, isInAPI bool) {
	if fields = p.declared(raftRole).fields("ApplyMsg"); len(fields) == 0 && p.raftImports("raftapi") {
		return p.declared(raftAPIRole).fields("ApplyMsg"), true
	}
	return fields, false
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
