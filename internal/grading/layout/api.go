package layout

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"

	"github.com/raftlab/raftlab/lab/scenario"
)

// The course's tester is Go code that calls the student's. It accepts whatever
// makes those calls compile: a result that it drops, a method that comes from an
// embedded type, a parameter of a wider type. So the type checker is asked the
// same question, and the templates make the same calls.
const (
	takesSnapshot   = "rf.Snapshot(index, snapshot)"
	readsSnapshot   = "_, _, _ = bool(message.SnapshotValid), []byte(message.Snapshot), int(message.SnapshotIndex)"
	asksToInstall   = "_ = bool(rf.CondInstallSnapshot(term, index, snapshot))"
	proposesMembers = "var _ func(voters, learners []int) (index, term int, err error) = raft.ProposeMembers"
)

// raftAPI is the student's Raft as a tester sees it, through three variables:
// raft is a *Raft, rf is what Make returns, and message is what comes on applyCh.
type raftAPI struct {
	variables *types.Package
	// ownsMessage: package raft has the name ApplyMsg.
	ownsMessage bool
}

func (p *Project) readRaftAPI() raftAPI {
	c := newChecker(p.positions, func(imported, from string) (string, []*source) {
		switch found, _ := p.resolve(imported, filepath.ToSlash(from)); {
		case found.role != nil && p.packages[found.role] != nil:
			return found.path, p.packages[found.role].own
		case found.folder != "":
			files, _ := p.sources(found.folder)
			return found.path, files
		}
		return "", nil
	})
	declared := c.check(raftRole.target().path, p.packages[raftRole].own).Scope()

	unknown := types.Type(types.Typ[types.Invalid])
	raft, message := unknown, unknown
	if object := declared.Lookup("Raft"); object != nil {
		raft = types.NewPointer(object.Type())
	}
	if object := declared.Lookup("ApplyMsg"); object != nil {
		message = object.Type()
	}
	made := raft
	if maker, ok := declared.Lookup("Make").(*types.Func); ok {
		if results := maker.Signature().Results(); results.Len() == 1 && results.At(0).Type().Underlying() != unknown {
			made = results.At(0).Type()
		}
		for parameter := range maker.Signature().Params().Variables() {
			if channel, ok := parameter.Type().Underlying().(*types.Chan); ok {
				message = channel.Elem()
			}
		}
	}
	api := raftAPI{types.NewPackage("tester", "tester"), declared.Lookup("ApplyMsg") != nil}
	for name, of := range map[string]types.Type{"raft": raft, "rf": made, "message": message} {
		api.variables.Scope().Insert(types.NewVar(token.NoPos, api.variables, name, of))
	}
	return api
}

// has reports whether a variable has a method or a field of that name.
func (a raftAPI) has(variable, member string) bool {
	found, _, _ := types.LookupFieldOrMethod(a.variables.Scope().Lookup(variable).Type(), true, nil, member)
	return found != nil
}

// try returns what the compiler would say against a statement of the tester's, or nil.
func (a raftAPI) try(statement string) error {
	positions := token.NewFileSet()
	function, err := parser.ParseExprFrom(positions, "", "func(term, index int, snapshot []byte) { "+statement+" }", 0)
	if err != nil {
		return err
	}
	if refused, ok := errors.AsType[types.Error](types.CheckExpr(positions, a.variables, token.NoPos, function, nil)); ok {
		return fmt.Errorf("the tests of this stage cannot compile %q: %s", statement, refused.Msg)
	}
	return nil
}

// uncallable says, for each stage that needs methods of its own, why those cannot be called.
func (a raftAPI) uncallable(layout Layout) map[scenario.Stage]string {
	needs := map[scenario.Stage][]string{}
	switch {
	case layout.Family == Starter && a.has("raft", "ProposeMembers"):
		needs[scenario.Membership] = []string{proposesMembers}
	case layout.CondInstall:
		needs[scenario.Snapshots] = []string{takesSnapshot, readsSnapshot, asksToInstall}
	case layout.Family != Starter && layout.Contract.Snapshots:
		needs[scenario.Snapshots] = []string{takesSnapshot, readsSnapshot}
	}
	reasons := map[scenario.Stage]string{}
	for stage, statements := range needs {
		for _, statement := range statements {
			if err := a.try(statement); err != nil {
				reasons[stage] = "it does not have the course's API: " + err.Error()
				break
			}
		}
	}
	// The type checker does not miss a method in a struct that embeds a type unknown to it, such as a lock.
	if needs[scenario.Snapshots] != nil && a.has("rf", "GetState") && !a.has("rf", "Snapshot") {
		reasons[scenario.Snapshots] = "it does not have the course's API: its Raft has no method Snapshot"
	}
	return reasons
}
