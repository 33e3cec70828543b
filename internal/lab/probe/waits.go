package probe

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/raftlab/raftlab/internal/lab/sim"
	"github.com/raftlab/raftlab/internal/lab/stack"
)

// locks is what the runtime has told of the mutexes, by their addresses.
type locks struct {
	holders map[uintptr][]holder // a lock that is held for reading may have several
	wanted  map[uint64]uintptr   // by goroutine
}

type holder struct {
	sim.Goroutine
	calls [maxStack]uintptr
}

func (l *locks) observe(lock uintptr, did sim.LockStep) {
	g := sim.Self()
	switch holders := l.holders[lock]; {
	case g.Owner.ID == 0:
	case did == sim.Wants:
		l.wanted[g.ID] = lock
	case did == sim.Takes:
		delete(l.wanted, g.ID)
		taker := holder{Goroutine: g}
		runtime.Callers(3, taker.calls[:])
		l.holders[lock] = append(holders, taker)
	case len(holders) == 1:
		delete(l.holders, lock)
	case len(holders) > 1: // any goroutine may unlock, but mostly it is one that holds
		i := max(0, slices.IndexFunc(holders, func(h holder) bool { return h.ID == g.ID }))
		l.holders[lock] = slices.Delete(holders, i, i+1)
	}
}

// Stop tells who holds each lock and where each goroutine waits, and then watches no more.
func Stop() {
	w := active
	if w == nil {
		return
	}
	Flush()
	active = nil
	sim.Probe(nil, nil, nil)
	holding := map[uint64]bool{}
	for _, lock := range slices.Sorted(maps.Keys(w.holders)) {
		for _, h := range w.holders[lock] {
			holding[h.ID] = true
			w.emit(&Step{
				Kind: Holds, At: time.Duration(h.Now - w.began), Owner: h.Owner.ID, Node: h.Owner.Name, Goroutine: h.ID,
				Lock: lock, Stack: w.frames(h.calls),
			})
		}
	}
	told := map[string]bool{} // thousands may wait at one line
	for _, trace := range stack.Dump() {
		s := Step{Kind: Waits}
		s.Goroutine, s.WaitsIn = trace.Goroutine()
		for _, call := range w.code.Students(trace) {
			s.Stack = append(s.Stack, Frame{call.File, call.Line})
		}
		if strings.Contains(s.WaitsIn, "Mutex") {
			s.Lock = w.wanted[s.Goroutine]
		}
		if alike := fmt.Sprint(s.Lock, s.Stack); s.Stack != nil && (s.Lock == 0 || holding[s.Goroutine] || !told[alike]) {
			told[alike] = true
			w.emit(&s)
		}
	}
}
