package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Change is one decision of the staff about a score.
type Change struct {
	// Points is the new score or, if Added, what is added to it.
	Points Points `json:"points"`
	Added  bool   `json:"added,omitempty"`
	// Percent says that Points is in percent of the submission's MaxScore.
	Percent bool `json:"percent,omitempty"`
	// Meant allows a result below 0 or above MaxScore.
	Meant  bool   `json:"meant,omitempty"`
	Reason string `json:"reason"`
}

// Override is all the changes to a score. Its own Change is their sum.
type Override struct {
	Change
	// Graded is the score that the rubric gave.
	Graded  Points   `json:"graded"`
	Changes []Change `json:"changes"`
}

// Amount gives "85", "+3" or "-10%".
func (c Change) Amount() string {
	amount := c.Points.String()
	if c.Added && c.Points >= 0 {
		amount = "+" + amount
	}
	if c.Percent {
		amount += "%"
	}
	return amount
}

// Graded returns the score that the rubric gave.
func (s *Submission) Graded() Points {
	if s.Override != nil {
		return s.Override.Graded
	}
	return s.Score
}

// Changes returns what the staff have decided about the score.
func (s *Submission) Changes() []Change {
	if s.Override == nil {
		return nil
	}
	return slices.Clone(s.Override.Changes)
}

// Overrule sets the score from the graded one and the changes. A new score
// comes first and the additions after it, so their order does not matter.
func (s *Submission) Overrule(graded Points, changes []Change) {
	if s.Score, s.Override = graded, nil; len(changes) == 0 {
		return
	}
	sum := Change{Added: true}
	var added Points
	var reasons []string
	for _, c := range changes {
		if c.Percent {
			c.Points = Points(math.Round(float64(c.Points*s.MaxScore)) / 100)
		}
		if c.Added {
			added = added.Plus(c.Points)
		} else {
			s.Score, sum.Added = c.Points, false
		}
		sum.Meant, reasons = sum.Meant || c.Meant, append(reasons, c.Reason)
	}
	s.Score = s.Score.Plus(added)
	if sum.Points, sum.Reason = s.Score, strings.Join(reasons, "; "); sum.Added {
		sum.Points = added
	}
	s.Override = &Override{sum, graded, changes}
}

// isSetByHand reports whether the score does not depend on any test.
func (s *Submission) isSetByHand() bool { return s.Override != nil && !s.Override.Added }

// overrideAccount tells the student of each change.
func (s *Submission) overrideAccount() []string {
	o := s.Override
	if o == nil {
		return nil
	}
	lead := fmt.Sprintf("The staff changed the score from %v to %v:", o.Graded, s.Score)
	if len(o.Changes) == 1 {
		return []string{lead + " " + o.Reason}
	}
	lines := []string{lead}
	for _, c := range o.Changes {
		lines = append(lines, fmt.Sprintf("%6s  %s", c.Amount(), c.Reason))
	}
	return lines
}
