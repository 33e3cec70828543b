package runner

import "github.com/raftlab/raftlab/lab"

// StarterBuild describes the worker of the starter in dir. With raftOnly it
// leaves kvraft out, which then need not build.
func StarterBuild(dir, output string, raftOnly bool) Build {
	build := Build{
		Dir: dir, Package: "./lab/adapter", Output: output,
		Code: lab.Code{
			Root:      "github.com/raftlab/raftlab",
			Framework: []string{"lab/", "labrpc/", "linearizability/", "raft/raftapi/", "kvraft/kvapi/", "shardkv/shardapi/"},
		},
	}
	if raftOnly {
		build.Flags = []string{"-tags=raftonly"}
	}
	return build
}
