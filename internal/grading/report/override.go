package report

// Override is a score that the staff have set by hand.
type Override struct {
	// Points is the new score or, if Added, what is added to the graded one.
	Points Points `json:"points"`
	Added  bool   `json:"added,omitempty"`
	Reason string `json:"reason"`
	// Graded is the score that the rubric gave.
	Graded Points `json:"graded"`
}

// Graded returns the score that the rubric gave.
func (s *Submission) Graded() Points {
	if s.Override != nil {
		return s.Override.Graded
	}
	return s.Score
}

// Overrule sets the score from the graded one and an override, which may be nil.
func (s *Submission) Overrule(override *Override, graded Points) {
	s.Score, s.Override = graded, nil
	if override == nil {
		return
	}
	s.Score, s.Override = override.Points, new(*override)
	if s.Override.Graded = graded; override.Added {
		s.Score = max(0, graded.Plus(override.Points))
	}
}
