package linearizability

import "container/heap"

// interleave merges the orders of the keys. Each operation takes the earliest
// instant that its call and its predecessors on the key allow.
func interleave(h History, keys []*key) []int {
	var next turns
	for rank, k := range keys {
		if len(k.indexes) > 0 {
			next = append(next, turn{h[k.indexes[0]].Call, rank, k.indexes})
		}
	}
	heap.Init(&next)
	order := make([]int, 0, len(h))
	for len(next) > 0 {
		first := &next[0]
		if order, first.rest = append(order, first.rest[0]), first.rest[1:]; len(first.rest) == 0 {
			heap.Pop(&next)
			continue
		}
		first.instant = max(first.instant, h[first.rest[0]].Call)
		heap.Fix(&next, 0)
	}
	return order
}

// turn is the rest of one key's order, and when it can go on.
type turn struct {
	instant int64
	rank    int // breaks ties
	rest    []int
}

// turns is a heap that only shrinks.
type turns []turn

func (t turns) Len() int      { return len(t) }
func (t turns) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t turns) Less(i, j int) bool {
	return t[i].instant < t[j].instant || t[i].instant == t[j].instant && t[i].rank < t[j].rank
}
func (t *turns) Push(any) { panic("linearizability: no turn is ever added") }
func (t *turns) Pop() any {
	*t = (*t)[:len(*t)-1]
	return nil
}
