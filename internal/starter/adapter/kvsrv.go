//go:build kvsrv

package main

import (
	"github.com/raftlab/raftlab/kvsrv"
	"github.com/raftlab/raftlab/lab/adapt"
	_ "github.com/raftlab/raftlab/lab/tests/single"
)

func init() { implementation.Single = adapt.SingleServer(kvsrv.StartKVServer, kvsrv.MakeClerk) }
