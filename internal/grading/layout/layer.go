package layout

import (
	"go/ast"
	"slices"
	"strings"
)

// Layer is one of the packages that a student writes.
type Layer int

// The layers.
const (
	Raft Layer = iota
	RSM        // from 2025, the replicated state machine between Raft and KV
	KV
	Single // the store of one server
	Lock
	Controller
	Shards
)

func (l Layer) String() string {
	return [...]string{"raft", "rsm", "kvraft", "kvsrv", "lock", "controller", "shardkv"}[l]
}

// LayerOf returns the layer that a stage names.
func LayerOf(name string) Layer {
	return map[string]Layer{"raft": Raft, "rsm": RSM, "kv": KV, "kvsrv": Single, "lock": Lock, "controller": Controller, "shardkv": Shards}[name]
}

// Stacks lists what the layout asks a student to write. Each layer builds on
// those before it in its stack. A stack has a worker of its own, so nothing in
// one lab can change the verdict on another that does not use it.
func (l Layout) Stacks() [][]Layer {
	switch {
	case l.Family == Modern:
		return [][]Layer{{Raft, RSM, KV}, {Single, Lock}, {Shards}}
	case l.Family == Starter || l.Single:
		return [][]Layer{{Raft, KV}, {Single}, {Controller, Shards}}
	}
	return [][]Layer{{Raft, KV}, {Controller, Shards}}
}

// Layers lists the layers of all the stacks.
func (l Layout) Layers() []Layer { return slices.Concat(l.Stacks()...) }

// upTo returns top, and the layers below it in its stack.
func (l Layout) upTo(top Layer) []Layer {
	for _, stack := range l.Stacks() {
		if i := slices.Index(stack, top); i >= 0 {
			return stack[:i+1]
		}
	}
	return nil
}

// rolesOf returns the packages that a layer's adapter imports.
func (l Layout) rolesOf(layer Layer) []*role {
	switch {
	case layer == Shards && l.Family == Modern:
		return []*role{singleRole, shardConfigRole, controllerRole, groupRole, shardRole}
	case layer == Controller && l.Family == Starter:
		return []*role{shardRole}
	case layer == Controller:
		return []*role{raftRole, controllerRole}
	}
	return []*role{[...]*role{Raft: raftRole, RSM: rsmRole, KV: kvRole, Single: singleRole, Lock: lockRole, Shards: shardRole}[layer]}
}

// Attempts tells work on a layer from a skeleton, or from no package at all.
// Raft and its service always count as attempted.
func (p *Project) Attempts(layer Layer) bool {
	switch {
	case layer <= KV:
		return true
	case p.Family == Starter && layer == Controller:
		return p.isStarted(shardRole, "ControllerNotStarted")
	case p.Family == Starter:
		return p.isStarted(p.rolesOf(layer)[0], "NotStarted")
	case layer == Single:
		return p.hasWork(singleRole, "KVServer")
	case layer == Lock:
		return p.hasWork(lockRole, "Lock")
	case layer == Controller:
		return p.hasWork(controllerRole, "ShardCtrler", "ShardMaster")
	case p.Family == Modern:
		return p.hasWork(controllerRole, "ShardCtrler") || p.hasWork(groupRole, "KVServer")
	}
	return p.hasWork(shardRole, "ShardKV")
}

// isStarted goes by the constant with which a starter's skeleton says that it is one.
func (p *Project) isStarted(r *role, constant string) bool {
	if decl, ok := p.declared(r)[constant].(*ast.GenDecl); ok {
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && spec.Names[0].Name == constant && len(spec.Values) > 0 && typeName(spec.Values[0]) == "true" {
				return false
			}
		}
	}
	return p.packages[r].exists()
}

// hasWork is false if a type of the course's has only stubs for methods, beside those that its skeleton fills in.
func (p *Project) hasWork(r *role, types ...string) bool {
	declared := p.declared(r)
	if !declared.hasAny(types...) {
		return p.packages[r].exists()
	}
	for name, decl := range declared {
		receiver, method, _ := strings.Cut(name, ".")
		if f, ok := decl.(*ast.FuncDecl); ok && slices.Contains(types, receiver) && !slices.Contains([]string{"Kill", "killed", "Raft"}, method) && !isStub(f) {
			return true
		}
	}
	return false
}

// isStub is true of a function that at most returns, and calls nothing.
func isStub(f *ast.FuncDecl) bool {
	if f.Body == nil || len(f.Body.List) == 0 {
		return true
	}
	_, returns := f.Body.List[0].(*ast.ReturnStmt)
	return returns && !hasCall(f.Body)
}

func hasCall(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		if _, calls := node.(*ast.CallExpr); calls {
			return true
		}
	}
	return false
}
