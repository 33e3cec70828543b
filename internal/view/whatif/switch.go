package whatif

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/raftlab/raftlab/internal/view/timeline"
	"github.com/raftlab/raftlab/lab/script"
)

const softExpects = "with soft-expects"

// IsSwitch reports whether a line is one for [Run.Switch].
func IsSwitch(line string) bool {
	words := strings.Fields(strings.ToLower(line))
	return len(words) > 0 && slices.Contains([]string{"flaw", "with", "cluster"}, words[0])
}

// Switch plays the whole script again with a line of setup added, changed, or
// removed if it is there already. The script's expectations are of its own
// design, so from then on a false one only warns. The notice tells of the lines
// that could not stay as they were, and is empty if all could.
func (r *Run) Switch(line string) (next *Run, notice string, err error) {
	s, err := r.switched(line)
	if err != nil {
		return nil, "", err
	}
	next, err = r.replay(s)
	if fault, ok := errors.AsType[*script.Error](err); ok && fault.Line > 0 && !IsSwitch(s.rows[fault.Line-1]) {
		return nil, "", fmt.Errorf("the script's line %q does not fit %q: %w", strings.TrimSpace(s.rows[fault.Line-1]), line, err)
	} else if err != nil {
		return nil, "", err
	}
	next, notices, err := next.withMessagesOf(r)
	if err != nil {
		return nil, "", err
	}
	if stop := next.impossibleStep(); stop != nil {
		notices = append(notices, fmt.Sprintf("On this design the run stops at line %d, because %s.", stop.Line, stop.Detail))
	}
	return next, strings.Join(notices, " "), nil
}

// switched returns the script with a line of setup switched.
func (r *Run) switched(line string) (*source, error) {
	s, err := readSource(r.Script)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(line))
	cluster, _ := s.setting("cluster")
	if !IsSwitch(line) {
		return nil, errors.New("only a line that begins with flaw, with or cluster can be switched")
	}
	if s.has(timeline.GoalLine) {
		return nil, errors.New("a challenge is to be met with the design that it has")
	}
	line = strings.Join(words, " ")
	name := words[:min(2, len(words))]
	if words[0] == "cluster" {
		name = words[:1]
	}

	var added []string
	switch old, present := s.setting(name...); {
	case !present:
		added = append(added, line)
	case strings.EqualFold(old.Text, line) && old.Number != cluster.Number:
		s.rows = slices.Delete(s.rows, old.Number-1, old.Number) // it stands after the cluster's line
	default:
		s.rows[old.Number-1] = line
	}
	if s.has(timeline.ExpectLine) && !s.Has(script.SoftExpects) && line != softExpects {
		added = append(added, softExpects)
	}
	s.rows = slices.Insert(s.rows, cluster.Number, added...)
	return s, nil
}

// setting returns the first one that begins with these words.
func (s *source) setting(words ...string) (timeline.Line, bool) {
	for _, line := range s.lines {
		own := strings.Fields(strings.ToLower(line.Text))
		if line.Kind == timeline.SettingLine && len(own) >= len(words) && slices.Equal(own[:len(words)], words) {
			return line, true
		}
	}
	return timeline.Line{}, false
}
