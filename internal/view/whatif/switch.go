package whatif

import (
	"errors"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/view/timeline"
)

const softExpects = "with soft-expects"

// IsSwitch reports whether a line is one for [Run.Switch].
func IsSwitch(line string) bool {
	return slices.Contains([]string{"flaw", "with", "cluster"}, timeline.Line{Text: strings.Join(strings.Fields(line), " ")}.Verb())
}

// Switch plays the whole script again with a line of setup added, changed, or
// removed if it is there already. The script's expectations are of its own
// design, so from then on a false one only warns.
func (r *Run) Switch(line string) (*Run, error) {
	s, err := readSource(r.Script)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(line))
	cluster, found := s.find("cluster")
	if !found || !IsSwitch(line) {
		return nil, errors.New("only a line that begins with flaw, with or cluster can be switched")
	}
	if _, isChallenge := s.find("goal"); isChallenge {
		return nil, errors.New("a challenge is to be met with the design that it has")
	}
	line = strings.Join(words, " ")
	name := words[:min(2, len(words))]
	if words[0] == "cluster" {
		name = words[:1]
	}

	var added []string
	switch old, present := s.find(name...); {
	case !present:
		added = append(added, line)
	case strings.EqualFold(old.Text, line) && old != cluster:
		s.rows = slices.Delete(s.rows, old.Number-1, old.Number) // it stands after the cluster's line
	default:
		s.rows[old.Number-1] = line
	}
	_, expects := s.find("expect")
	if _, soft := s.find(strings.Fields(softExpects)...); expects && !soft && line != softExpects {
		added = append(added, softExpects)
	}
	s.rows = slices.Insert(s.rows, cluster.Number, added...)
	return r.replay(s)
}
