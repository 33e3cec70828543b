package runner_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/raftlab/raftlab/lab/runner"
)

// One scenario on the Raft in the starter my-raft. It needs that folder and
// builds a patched runtime, so go test only compiles it.
func Example() {
	ctx := context.Background()
	scratch, err := os.MkdirTemp("", "workers-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)

	toolchain, err := runner.FindToolchain(ctx, scratch)
	if err != nil {
		panic(err)
	}
	worker, err := toolchain.Build(ctx, runner.StarterBuild("my-raft", filepath.Join(scratch, "worker.exe"), true))
	if err != nil {
		panic(err)
	}
	outcome, err := worker.Explain(ctx, runner.Job{Scenario: "elections/first-leader", Seed: 1})
	if err != nil {
		panic(err)
	}
	fmt.Println(outcome.Status)
}

func ExampleStarterBuild() {
	build := runner.StarterBuild("my-raft", "worker.exe", true)
	fmt.Println(build.Dir, build.Package, build.Flags)
	// Output: my-raft ./lab/adapter [-tags=raftonly]
}
