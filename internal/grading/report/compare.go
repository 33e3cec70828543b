package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/raftlab/raftlab/internal/fileio"
)

// Compare writes what has changed from an earlier report to a later, and
// reports whether any grade or verdict has.
func Compare(w io.Writer, earlier, later *Report) (differ bool, err error) {
	out := bufio.NewWriter(w)
	line := func(format string, args ...any) {
		fmt.Fprintln(out, fileio.PrintableLine(fmt.Sprintf(format, args...)))
	}
	for _, change := range settingChanges(earlier.Settings, later.Settings) {
		line("%s", change)
	}

	changed := 0
	for _, now := range later.Submissions {
		before := earlier.find(now.Name)
		if before == nil {
			line("%s: new, %s, %v/%v", now.Title(), now.Status, now.Score, now.MaxScore)
			changed++
			continue
		}
		tests := testChanges(before.Tests, now.Tests)
		if tests == nil && before.Status == now.Status && before.Score == now.Score && before.MaxScore == now.MaxScore {
			continue
		}
		changed++
		line("%s: %s, %v/%v → %s, %v/%v (%s)", now.Title(), before.Status, before.Score, before.MaxScore,
			now.Status, now.Score, now.MaxScore, signed(now.Score.Plus(-before.Score)))
		for _, change := range tests {
			line("  %s", change)
		}
	}
	same := len(later.Submissions) - changed
	for _, before := range earlier.Submissions {
		if later.find(before.Name) == nil {
			line("%s: gone; it was %s, %v/%v", before.Title(), before.Status, before.Score, before.MaxScore)
			changed++
		}
	}
	line("%d changed, %d the same", changed, same)
	return changed > 0, out.Flush()
}

func signed(p Points) string {
	if p > 0 {
		return "+" + p.String()
	}
	return p.String()
}

func (r *Report) find(name string) *Submission {
	if i := slices.IndexFunc(r.Submissions, func(s Submission) bool { return s.Name == name }); i >= 0 {
		return &r.Submissions[i]
	}
	return nil
}

func settingChanges(a, b Settings) []string {
	var changes []string
	for _, setting := range [][3]string{
		{"Go", a.Go, b.Go}, {"the lab", a.Lab, b.Lab}, {"the rubric", a.Rubric, b.Rubric}, {"--part", a.Part, b.Part},
		{"--test", a.Test, b.Test}, {"--seed", fmt.Sprint(a.Seed), fmt.Sprint(b.Seed)}, {"--seeds", fmt.Sprint(a.Seeds), fmt.Sprint(b.Seeds)},
	} {
		if setting[1] != setting[2] {
			changes = append(changes, fmt.Sprintf("%s was %q, and is %q", setting[0], setting[1], setting[2]))
		}
	}
	return changes
}

// testChanges covers the tests that are in both.
func testChanges(before, now []Test) []string {
	outcome := func(t Test) string {
		if t.Rule != "" {
			return string(t.Status) + " (" + t.Rule + ")"
		}
		return string(t.Status)
	}
	var changes []string
	for _, test := range now {
		i := slices.IndexFunc(before, func(t Test) bool { return t.Name == test.Name })
		if i >= 0 && outcome(before[i]) != outcome(test) {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", test.Name, outcome(before[i]), outcome(test)))
		}
	}
	return changes
}

// Scores returns what the rubric gave each submission, by name, as "12.5/15".
func (r *Report) Scores() map[string]string {
	scores := map[string]string{}
	for _, s := range r.Submissions {
		if s.HandedIn() {
			scores[s.Name] = fmt.Sprintf("%v/%v", s.Graded(), s.MaxScore)
		}
	}
	return scores
}
