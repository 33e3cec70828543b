package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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
