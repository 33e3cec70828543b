package live

import (
	"fmt"
	"slices"
	"strings"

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
	var names []string
	var groups script.Groups
	for _, e := range run.Record.Events {
		var group, member int
		if e.Kind != record.Boot {
			continue
		} else if _, err := fmt.Sscanf(e.Node, "g%d-%d", &group, &member); err == nil {
			groups = script.Groups{Count: max(groups.Count, group), Size: max(groups.Size, member)}
		} else {
			names = append(names, e.Node)
		}
	}
	slices.SortFunc(names, record.CompareNames)
	steps := []script.Step{script.Version(script.NewestVersion), script.Cluster{Voters: max(1, len(names))}}
	if groups.Count > 0 {
		steps = append(steps, script.Groups{Count: min(groups.Count, script.MaxGroups), Size: groups.Size})
	}
	if steps = append(steps, script.With{Option: script.Seed, Number: test.Seed}); test.Race {
		steps = append(steps, script.With{Option: script.RaceDetector})
	}
	steps = append(steps, script.Test{Name: test.Scenario, Without: test.Skip.String()})
	if len(names) > 0 && !slices.Equal(names, script.Of(steps[1]).ServerNames()) {
		steps = append(steps, script.Servers(strings.Join(names, " ")))
	}
	return script.Of(steps...).Annotated("This is one of the lab's tests, on your code. Go to any event, and\nclick a server or a message to take the run over from there."), nil
}
