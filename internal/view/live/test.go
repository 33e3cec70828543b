package live

import (
	"fmt"

	"github.com/raftlab/raftlab/internal/lab/suite"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/script"
)

// scriptOf returns the script that opens with a test. The test chooses its servers, so it has to be run to see them.
func (b *build) scriptOf(test suite.Job) (string, error) {
	test.Env = b.env
	run, err := b.follow(test)
	if err != nil {
		return "", err
	}
	servers, groups := script.Cluster{Voters: 1}, script.Groups{}
	for _, e := range run.Record.Events {
		var number, member int
		if e.Kind != record.Boot {
			continue
		} else if _, err := fmt.Sscanf(e.Node, "n%d", &number); err == nil {
			servers.Voters = max(servers.Voters, number)
		} else if _, err := fmt.Sscanf(e.Node, "g%d-%d", &number, &member); err == nil {
			groups = script.Groups{Count: max(groups.Count, number), Size: max(groups.Size, member)}
		}
	}
	steps := []script.Step{script.Version(script.NewestVersion), servers}
	if groups.Count > 0 {
		steps = append(steps, script.Groups{Count: min(groups.Count, script.MaxGroups), Size: groups.Size})
	}
	if steps = append(steps, script.With{Option: script.Seed, Number: test.Seed}); test.Race {
		steps = append(steps, script.With{Option: script.RaceDetector})
	}
	return script.Of(append(steps, script.Test{Name: test.Scenario, Without: test.Skip.String()})...).Annotated(
		"This is one of the lab's tests, on your code. Go to any event, and act to take the run over from there."), nil
}
