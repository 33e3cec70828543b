package record

import (
	"cmp"
	"slices"
	"strings"
)

// DescribeCuts tells the whole network: "cut n1 ↔ n2 n3, n2 → n3".
func DescribeCuts(cuts []Link) string {
	if len(cuts) == 0 {
		return "heal"
	}
	down := map[Link]bool{}
	for _, link := range cuts {
		down[link] = true
	}
	var starts []string
	ends := map[string][]string{}
	for _, link := range cuts {
		start := cmp.Or(link.From, "all") + " →"
		if down[Link{From: link.To, To: link.From}] {
			if start = cmp.Or(link.From, "all") + " ↔"; link.From >= link.To {
				continue
			}
		}
		if ends[start] == nil {
			starts = append(starts, start)
		}
		ends[start] = append(ends[start], cmp.Or(link.To, "all"))
	}
	slices.Sort(starts)
	for i, start := range starts {
		slices.SortFunc(ends[start], CompareNames)
		starts[i] += " " + strings.Join(ends[start], " ")
	}
	return "cut " + strings.Join(starts, ", ")
}

// CompareNames puts c2 before c10.
func CompareNames(a, b string) int {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
