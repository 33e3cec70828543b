package judgement

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/internal/fileio"
	"github.com/raftlab/raftlab/linearizability"
)

// Each row's text is bounded too, so these bound the size of the page.
const (
	maxRows       = 500
	maxNeighbours = 20
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type page struct {
	Name, Verdict, Class string
	Summary, Reason      string
	Suggestion, Shown    string
	Ordered, Refuted     bool
	Rows, Neighbours     []row
	Notes                []string
}

type row struct {
	Line         int
	Position     string // in the order found; empty if none was
	Client, Text string
	Role         string // culprit, counterexample, neighbour or plain
	Outcome      linearizability.Outcome
	Left, Width  float64 // per cent
}

// WriteHTML writes one page that needs no script and no network.
func (r Report) WriteHTML(w io.Writer) error {
	p := page{
		Name: fileio.PrintableLine(r.Name), Verdict: r.Result.Verdict.String(), Summary: r.Result.Summary(),
		Ordered: r.Result.Verdict == linearizability.Linearizable, Notes: r.notes(), Suggestion: r.suggestion(),
	}
	p.Class = strings.ReplaceAll(p.Verdict, " ", "-")
	if r.Result.Violation != nil {
		p.Refuted, p.Reason = true, r.Result.Violation.Reason()
	}
	shown, which := r.selection()
	for _, row := range r.rows(shown) {
		if row.Role == "neighbour" {
			p.Neighbours = append(p.Neighbours, row)
		} else {
			p.Rows = append(p.Rows, row)
		}
	}
	p.Shown = fmt.Sprintf("Drawn: %s.", which)
	if total := len(r.File.History); total > len(shown) {
		p.Shown += fmt.Sprintf(" Left out: the other %d of the history's %d operations.", total-len(shown), total)
	}
	return pageTemplate.Execute(w, p)
}

// selection returns the operations to draw, and says which those are.
func (r Report) selection() (indexes []int, which string) {
	switch {
	case r.Result.Violation != nil:
		counterexample := r.Result.Witness
		end := min(len(counterexample), max(slices.Index(counterexample, r.Result.Violation.Culprit)+1, maxRows))
		counterexample = counterexample[max(0, end-maxRows):end]
		neighbours := r.neighbours(counterexample)
		which = fmt.Sprintf("%d of the counterexample's %d operations", len(counterexample), len(r.Result.Witness))
		if len(counterexample) == len(r.Result.Witness) {
			which = "the counterexample"
		}
		if len(neighbours) > 0 {
			which += ", and in grey " + plural(len(neighbours), "operation") + " that ran on its key meanwhile"
		}
		indexes = slices.Concat(counterexample, neighbours)
		slices.Sort(indexes)
		return indexes, which
	case len(r.Result.Undecided) > 0:
		indexes = r.first(func(o *linearizability.Operation) bool { return o.Input.Key == r.Result.Undecided[0] })
		return indexes, "the first " + plural(len(indexes), "operation") + " on the key that ran out"
	default:
		indexes = r.first(func(*linearizability.Operation) bool { return true })
		if len(indexes) == len(r.File.History) {
			return indexes, "the whole history"
		}
		return indexes, "the first " + plural(len(indexes), "operation")
	}
}

func (r Report) first(wanted func(*linearizability.Operation) bool) []int {
	var indexes []int
	for i := 0; i < len(r.File.History) && len(indexes) < maxRows; i++ {
		if wanted(&r.File.History[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// neighbours returns the last few operations on the counterexample's key that could
// have run between its first call and the wrong answer.
func (r Report) neighbours(counterexample []int) []int {
	h, v := r.File.History, r.Result.Violation
	begin, end := h[counterexample[0]].Call, h[v.Culprit].Return
	var indexes []int
	for i := len(h) - 1; i >= 0 && len(indexes) < maxNeighbours; i-- {
		o := &h[i]
		meanwhile := o.Call <= end && (o.Return >= begin || o.Output.Outcome == linearizability.Unknown)
		if o.Input.Key == v.Key && meanwhile && o.Output.Outcome != linearizability.Failed && !slices.Contains(r.Result.Witness, i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// rows spaces calls and returns evenly: only their order has meaning.
func (r Report) rows(indexes []int) []row {
	var stamps []int64
	var operations linearizability.History
	positions := map[int]int{}
	for _, i := range indexes {
		o := &r.File.History[i]
		operations = append(operations, *o)
		stamps, positions[i] = append(stamps, o.Call), 0
		if o.Output.Outcome != linearizability.Unknown {
			stamps = append(stamps, o.Return)
		}
	}
	for position, i := range r.Result.Order {
		if _, shown := positions[i]; shown {
			positions[i] = position + 1
		}
	}
	slices.Sort(stamps)
	percent := func(stamp int64) float64 {
		rank, _ := slices.BinarySearch(stamps, stamp)
		return 100 * float64(rank) / float64(len(stamps))
	}

	rows, texts := make([]row, len(indexes)), r.Result.Describe(operations)
	for n, i := range indexes {
		o := r.File.History[i]
		left, right := percent(o.Call), percent(o.Return)
		if o.Output.Outcome == linearizability.Unknown {
			right = 100
		}
		rows[n] = row{
			Line: cmp.Or(o.Line, i+1), Role: r.role(i), Outcome: o.Output.Outcome,
			Client: fileio.PrintableLine(fmt.Sprintf("%.40s", o.Client)), Text: texts[n], Left: left, Width: right - left,
		}
		if positions[i] > 0 {
			rows[n].Position = strconv.Itoa(positions[i])
		} else if r.Result.Verdict == linearizability.Linearizable {
			rows[n].Position = "–"
		}
	}
	return rows
}

func (r Report) role(index int) string {
	switch v := r.Result.Violation; {
	case v == nil:
		return "plain"
	case index == v.Culprit:
		return "culprit"
	case slices.Contains(r.Result.Witness, index):
		return "counterexample"
	default:
		return "neighbour"
	}
}
