package search

import (
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/diagnose"
)

// Situations is what the watched runs of a hunt have come to, of the situations in which a rule of the paper applies.
type Situations struct {
	Watched       int
	arose, unread []*diagnose.Situation
}

func (s *Situations) add(review diagnose.Review) {
	s.Watched++
	for _, situation := range diagnose.Situations {
		if slices.Contains(review.Arose, situation) && !slices.Contains(s.arose, situation) {
			s.arose = append(s.arose, situation)
		}
		if slices.Contains(review.Unread, situation) && !slices.Contains(s.unread, situation) {
			s.unread = append(s.unread, situation)
		}
	}
}

// Never returns those that did not arise. It only counts one that may have arisen in a run whose state could not be read.
func (s *Situations) Never() (never []string, unknown int) {
	for _, situation := range diagnose.Situations {
		switch {
		case slices.Contains(s.arose, situation):
		case slices.Contains(s.unread, situation):
			unknown++
		default:
			never = append(never, situation.Never)
		}
	}
	return never, unknown
}

func (s *Situations) lines() (lines []string) {
	never, unknown := s.Never()
	switch {
	case s.Watched == 0:
		return nil
	case unknown == len(diagnose.Situations):
		return []string{"The lab could not read your servers' state, so it cannot say which rules of figure 2 were tested."}
	case len(never) > 0:
		lines = append(lines, fmt.Sprintf("The lab read your servers' state in %d of the runs. Those runs did not test every rule of the paper:", s.Watched))
	default:
		lines = append(lines, fmt.Sprintf("The lab read your servers' state in %d of the runs. Of the %d situations that figures 2 and 13 have a rule for, it saw %d.",
			s.Watched, len(diagnose.Situations), len(s.arose)))
	}
	for _, situation := range never {
		lines = append(lines, "  "+situation)
	}
	if unknown > 0 {
		lines = append(lines, fmt.Sprintf("Some of the state could not be read, so nothing is known about %d more.", unknown))
	}
	return lines
}
