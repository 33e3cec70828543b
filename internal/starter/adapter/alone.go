//go:build alone

// Command adapter, with this tag, tests neither raft nor kvraft. They then need
// to build only if the lab that is tested imports them.
package main

import (
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/worker"
)

var implementation lab.Implementation

func main() { worker.Main(implementation) }
