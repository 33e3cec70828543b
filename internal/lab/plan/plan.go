// Package plan is how a search chooses its scripts: it draws a few conditions and
// a few steps for each episode, and it varies the scripts of a small corpus.
package plan

import (
	"fmt"
	"strings"

	"github.com/raftlab/raftlab/lab/script"
)

// Plan is the steps of a search, for three servers or for five.
type Plan struct {
	Servers int
	Steps   []script.Step
}

// Of returns the plan of a script "with search".
func Of(s *script.Script) Plan { return Plan{s.Voters, s.Actions()} }

// Steps reads lines of ours, which have semicolons between them.
func Steps(servers int, lines string) []script.Step {
	parsed, err := script.Parse(fmt.Sprintf("cluster %d\nwith search\n%s", servers, strings.ReplaceAll(lines, ";", "\n")))
	if err != nil {
		panic(fmt.Sprintf("%q: %v", lines, err))
	}
	return parsed.Actions()
}

// expand returns every text that patterns stand for. As in a shell, "{1,2}" is either.
func expand(patterns ...string) (texts []string) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, "{") {
			texts = append(texts, expand(expandFirst(pattern)...)...)
		} else {
			texts = append(texts, pattern)
		}
	}
	return texts
}

// expandFirst makes the first choice of a pattern in every way.
func expandFirst(pattern string) (patterns []string) {
	before, rest, _ := strings.Cut(pattern, "{")
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		patterns = append(patterns, before+choice+after)
	}
	return patterns
}
