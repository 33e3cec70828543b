package report

import (
	"fmt"
	"slices"
	"strings"
)

// Code is one package that the student wrote, and a hash that leaves out comments, spacing and imports.
type Code struct {
	Folder string `json:"folder"`
	Hash   string `json:"hash"`
}

// copyFlag begins each flag that [Report.FlagCopies] makes.
const copyFlag = "identical code: "

// FlagCopies flags the submissions that have the same code as another. It replaces its earlier flags, since a class may grow.
func (r *Report) FlagCopies() {
	holders := map[string][]string{}
	for _, s := range r.Submissions {
		for _, code := range s.Code {
			holders[code.Hash] = append(holders[code.Hash], s.Name)
		}
	}
	for i := range r.Submissions {
		s := &r.Submissions[i]
		s.Flags = slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool { return strings.HasPrefix(flag, copyFlag) })
		for _, code := range s.Code {
			if others := slices.DeleteFunc(slices.Clone(holders[code.Hash]), func(name string) bool { return name == s.Name }); len(others) > 0 {
				s.Flags = append(s.Flags, fmt.Sprintf("%s%s is also handed in by %s", copyFlag, code.Folder, firstFew(others)))
			}
		}
	}
}

func firstFew(names []string) string {
	const few = 5
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
