package report

// Student is a person, as a course site or a roster knows them.
type Student struct {
	Name string `json:"name"`
	// ID is the number by which the site's download and gradebook know them.
	ID string `json:"id,omitempty"`
	// SID is the school's own number, and Login its user name.
	SID     string `json:"sid,omitempty"`
	Login   string `json:"login,omitempty"`
	Email   string `json:"email,omitempty"`
	Section string `json:"section,omitempty"`
}

// Site is the course site that named an upload.
type Site string

// The sites whose downloads have a name and a number, which may be a team's.
const (
	Canvas          Site = "canvas"
	AnonymousCanvas Site = "canvas-anonymous"
	Moodle          Site = "moodle"
)

// Why a student with no submission gets no 0, as a gradebook tells it.
const (
	IsExcused = "the gradebook excuses them"
	HasAGrade = "no submission was found, but the gradebook already has a grade"
)

// HandedIn is false for the row of a student who is only on the roster.
func (s *Submission) HandedIn() bool {
	return s.Status != Missing && s.Status != Unknown && s.Status != Excused
}

// HasScore is false where not even a 0 would be true.
func (s *Submission) HasScore() bool { return s.whyNoScore() == "" }

func (s *Submission) whyNoScore() string {
	if s.HandedIn() || s.Status == Missing || s.isSetByHand() {
		return ""
	}
	return s.Cause
}

// people is the submission's students, or one who is known only by its name.
func (s *Submission) people() []Student {
	if s.Students == nil {
		return []Student{{Name: s.Name}}
	}
	return s.Students
}

// FillMissing has those who handed in nothing score out of what most others do.
func (r *Report) FillMissing() {
	usual := r.usualMaxScore()
	for i := range r.Submissions {
		if s := &r.Submissions[i]; !s.HandedIn() {
			s.MaxScore = usual
			s.Overrule(0, s.Changes())
		}
	}
}

func (r *Report) usualMaxScore() (usual Points) {
	counts := map[Points]int{}
	for _, s := range r.Submissions {
		if s.Layout != "" || len(counts) == 0 && s.HandedIn() {
			counts[s.MaxScore]++
		}
		if counts[s.MaxScore] > 0 && counts[s.MaxScore] >= counts[usual] {
			usual = s.MaxScore
		}
	}
	return usual
}
