package overlay

import (
	"cmp"
	"go/token"
	"slices"
)

// Edit replaces the bytes of a student's file from one offset up to another.
// It adds no line, but at the file's end.
type Edit struct {
	From, To int
	Text     string
}

// ApplyEdits makes edits that do not overlap. Those that insert at one place keep their order.
func ApplyEdits(source []byte, edits []Edit) []byte {
	var changed []byte
	copied := 0
	for _, next := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Or(a.From-b.From, a.To-b.To) }) {
		changed, copied = append(append(changed, source[copied:next.From]...), next.Text...), next.To
	}
	return append(changed, source[copied:]...)
}

// insertion is an edit at a position in the first file of a new token.FileSet, where positions count from 1.
func insertion(at token.Pos, text string) Edit { return Edit{int(at) - 1, int(at) - 1, text} }
