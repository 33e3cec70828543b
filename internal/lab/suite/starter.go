package suite

import (
	"slices"
	"strings"

	"github.com/raftlab/raftlab/lab"
)

// StarterBuild describes a worker for these parts of the coursework. The
// packages that they do not use need not build.
func StarterBuild(dir, output string, parts ...string) Build {
	build := Build{
		Dir: dir, Package: "./lab/adapter", Output: output,
		Code: lab.Code{
			Root:      "github.com/raftlab/raftlab",
			Framework: []string{"lab/", "internal/lab/", "labrpc/", "linearizability/", "raft/raftapi/", "kvraft/kvapi/", "shardkv/shardapi/"},
		},
	}
	tags := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "raft" || part == "kv" })
	if len(tags) == len(parts) {
		tags = append(tags, "alone")
		if slices.Contains(parts, "shards") {
			build.Bare = new(StarterBuild(dir, strings.TrimSuffix(output, ".exe")+"-bare.exe", "raft"))
		}
	} else if !slices.Contains(parts, "kv") {
		tags = append(tags, "raftonly")
	}
	if len(tags) > 0 {
		build.Flags = []string{"-tags=" + strings.Join(tags, ",")}
	}
	return build
}
