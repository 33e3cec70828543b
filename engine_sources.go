//go:build !dist

package raftlab

import "embed"

// EngineSources lets a raftlab that was installed from a clone build the playground's
// engine. It holds the reference, so "make dist" leaves it out. What it holds may
// change in any release.
//
//go:embed go.mod go.sum labrpc lab linearizability/*.go raft kvraft kvsrv shardkv
//go:embed internal/lab internal/fileio internal/lesson internal/view/timeline internal/view/whatif internal/view/engine/wasm
var EngineSources embed.FS
