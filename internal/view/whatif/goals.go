package whatif

import (
	"slices"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/script"
)

// goalsAmong returns the goals of the dropped lines, since a goal is about the whole run.
// A client that a goal names is declared first, unless one of the kept lines declares it.
func goalsAmong(dropped, kept []timeline.Line) (rows []string) {
	var undeclared []script.Client
	for _, line := range dropped {
		if client := clientOf(line); client.Name != "" && !slices.ContainsFunc(kept, func(k timeline.Line) bool { return clientOf(k).Name == client.Name }) {
			undeclared, kept = append(undeclared, client), append(slices.Clip(kept), line)
		}
		if goal, isGoal := script.Unwrapped(line.Step).(script.Goal); isGoal {
			if i := slices.IndexFunc(undeclared, func(c script.Client) bool { return c.Name == clientIn(goal.Claim) }); i >= 0 {
				rows, undeclared = append(rows, undeclared[i].String()), slices.Delete(undeclared, i, i+1)
			}
			rows = append(rows, line.Text)
		}
	}
	return rows
}

// clientOf returns the client that a line may declare. Its name is empty if there is none.
func clientOf(line timeline.Line) script.Client {
	switch step := script.Unwrapped(line.Step).(type) {
	case script.Client:
		return step
	case script.Register:
		return step.Client
	}
	return script.Client{}
}

// clientIn returns the name of the client that a claim is about, if it is about one.
func clientIn(claim script.Claim) string {
	switch claim := claim.(type) {
	case script.Got:
		return claim.Client
	case script.State:
		if claim.Property == script.Session {
			return claim.Of
		}
	}
	return ""
}
