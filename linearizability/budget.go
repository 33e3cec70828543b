package linearizability

// progressInterval is the number of steps between two reports of progress.
const progressInterval = 1 << 20

// meter counts the steps of one whole check.
type meter struct {
	steps      int64
	nextReport int64
	report     func()
}

// budget is leave to work until the meter reads limit. It is counted, never
// timed, so a busy machine cannot change a verdict.
type budget struct {
	meter  *meter
	limit  int64
	memory int64 // bytes that any one search may hold
}

// spend reports whether the budget covered the steps.
func (b budget) spend(steps int) bool {
	m := b.meter
	m.steps += int64(steps)
	if m.steps >= m.nextReport {
		m.nextReport = m.steps + progressInterval
		m.report()
	}
	return m.steps <= b.limit
}

func (b budget) left() int64 { return max(b.limit-b.meter.steps, 0) }

// atMost returns a budget of so many steps, which b pays for.
func (b budget) atMost(steps int64) budget {
	b.limit = min(b.limit, b.meter.steps+min(steps, b.left()))
	return b
}

func (b budget) half() budget    { return b.atMost(b.left() / 2) }
func (b budget) quarter() budget { return b.atMost(b.left() / 4) }

// brief returns enough of b for a problem that needs little backtracking.
func (b budget) brief(p problem) budget {
	const base, perOp = 200_000, 200
	return b.atMost(base + perOp*int64(len(p.ops)))
}
