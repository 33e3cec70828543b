// Package tests links the tests of every part of the coursework into the table
// of package scenario. A worker imports only the packages of its own part.
package tests

import (
	// Each defines its stages.
	_ "github.com/raftlab/raftlab/lab/tests/kv"
	_ "github.com/raftlab/raftlab/lab/tests/raft"
	_ "github.com/raftlab/raftlab/lab/tests/shards"
	_ "github.com/raftlab/raftlab/lab/tests/single"
)
