package historyfile

import "hash/maphash"

// texts remembers recent strings. Keys, processes and field names recur on every
// line, and a read repeats a write's value, so most need no memory of their own.
type texts struct {
	seed   maphash.Seed
	recent [1 << 14]string
}

func (t *texts) of(text []byte) string {
	slot := &t.recent[maphash.Bytes(t.seed, text)%uint64(len(t.recent))]
	if *slot != string(text) {
		*slot = string(text)
	}
	return *slot
}
