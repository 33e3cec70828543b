package grade

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/raftlab/raftlab/internal/grading/submission"
)

// Run names one run of one test, exactly.
type Run struct {
	Test string
	Seed uint64
	Race bool  // under the race detector, which changes nothing else
	Skip Moves // left out by shrinking
	// Env is variables for the student's code, as NAME=value.
	Env []string
}

func (r Run) flags() string {
	flags := fmt.Sprintf(" --test %s --seed %d", r.Test, r.Seed)
	if r.Race {
		flags += " --race"
	}
	if len(r.Skip) > 0 {
		flags += " --skip " + r.Skip.String()
	}
	for _, variable := range r.Env {
		flags += " --env " + quote(variable)
	}
	return flags
}

func replayPrefix(source submission.Source) string {
	at, err := filepath.Abs(source.Path)
	if err != nil {
		at = source.Path
	}
	if source.Member {
		return "raftlab replay " + quote(at) + " --submission " + quote(source.Name)
	}
	return "raftlab replay " + quote(at)
}

// quote prefers single quotes, within which no shell reads anything. In double
// quotes, which the library takes for a word with an apostrophe, "!" recalls history.
func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // it fails only on a NUL, which no path holds
	if strings.HasPrefix(quoted, `"`) || quoted == word && strings.Contains(word, "!") {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// Moves is some of a run's faults and operations, by their rising numbers.
// As a flag it is written "0-4,7".
type Moves []int

// maxMove is far above the moves of any scenario.
const maxMove = 100_000

func (m Moves) String() string {
	var ranges []string
	for first := 0; first < len(m); {
		last := first
		for last+1 < len(m) && m[last+1] == m[last]+1 {
			last++
		}
		if last == first {
			ranges = append(ranges, strconv.Itoa(m[first]))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d", m[first], m[last]))
		}
		first = last + 1
	}
	return strings.Join(ranges, ",")
}

// Set reads what String writes.
func (m *Moves) Set(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(part), "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || first > last || last > maxMove {
			return fmt.Errorf("%q is not a move or a range of them, such as 7 or 0-4", part)
		}
		for move := first; move <= last; move++ {
			*m = append(*m, move)
		}
		slices.Sort(*m)
		*m = slices.Compact(*m)
	}
	return nil
}

// Type names the flag's value in help.
func (*Moves) Type() string { return "moves" }

// others returns the moves below total that are not among m.
func (m Moves) others(total int) Moves {
	var rest Moves
	for move := range total {
		if _, found := slices.BinarySearch(m, move); !found {
			rest = append(rest, move)
		}
	}
	return rest
}
