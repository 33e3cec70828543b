// Package raftlab is a Raft teaching lab: lessons, coursework, a grader and a
// history checker. The README is the way in.
//
// This package holds only the project's own source text, which must be
// embedded from the top of the module.
package raftlab

import "embed"

// Sources lets an installed raftlab write a starter and build workers with no
// checkout at hand. Students are given all of it, so it holds none of the reference.
// What it holds may change in any release.
//
//go:embed go.mod go.sum labrpc lab internal/lab linearizability/*.go raft/raftapi kvraft/kvapi shardkv/shardapi
var Sources embed.FS
