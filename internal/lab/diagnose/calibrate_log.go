package diagnose

import (
	"cmp"
	"maps"
	"slices"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/lab/record"
)

// shifted is a candidate for an index: a field of Raft's, or one of each entry's numbers, plus a constant.
type shifted struct {
	path          string
	number, shift int
}

func (c *calibration) byShift(a, b shifted) int {
	return cmp.Or(c.byDeclaration(a.path, b.path), a.number-b.number, a.shift-b.shift)
}

func slotOf(slots []probe.Entry, command string) int {
	return slices.IndexFunc(slots, func(e probe.Entry) bool { return e.Command == command })
}

// findLog looks for the slice that ends with each command that Start takes, beside that command's term.
func (c *calibration) findLog() {
	var term tracker[shifted]
	newLength := map[string]int{}
	c.walk(func(s sighting) {
		if s.step != nil && s.step.Kind == probe.Started && s.step.process.previous == nil {
			for path, slots := range s.fields.logs {
				newLength[path] = len(slots)
			}
		}
		if !s.is(record.Start) {
			return
		}
		var agreeing []shifted
		for path, slots := range s.fields.logs {
			if slot := slotOf(slots, s.event.Text); slot >= 0 {
				for i, number := range slots[slot].Numbers {
					if number == s.event.Term {
						agreeing = append(agreeing, shifted{path: path, number: i})
					}
				}
			}
		}
		// Code that gets no further than its first term still shows the term apart from the index.
		term.sample(s.run, s.event.Index, agreeing)
	})
	if found, ok := term.best(c.byShift); ok && newLength[found.path] <= 1 {
		c.paths[logPart], c.shape.term = found.path, found.number
		c.shape.placeholders, c.shape.cutPlaceholders = newLength[found.path], newLength[found.path]
		c.findFirstSlot()
	}
}

// findFirstSlot learns the index of the slice's first slot. Start has told each command's index, and so that of every slot.
func (c *calibration) findFirstSlot() {
	var base, own tracker[shifted]
	var indexOf map[string]int
	var snapshots map[*fields]int
	var newValues map[string]string
	agreed, differed, run, uncut := 0, 0, -1, 1-c.shape.placeholders
	c.walk(func(s sighting) {
		if s.run != run {
			run, indexOf, snapshots, newValues = s.run, map[string]int{}, map[*fields]int{}, maps.Clone(s.fields.values)
		}
		slots := s.fields.logs[c.paths[logPart]]
		switch {
		case s.is(record.Start):
			indexOf[s.event.Text] = s.event.Index
		case s.is(record.Snapshot), s.is(record.Installed):
			snapshots[s.fields] = s.event.Index
		}
		last := len(slots) - 1
		if last < 0 || indexOf[slots[last].Command] == 0 || s.sent() == nil && !s.is(record.Start) {
			return
		}
		switch first := indexOf[slots[last].Command] - last; {
		case len(snapshots) == 0:
			if first == uncut {
				agreed++
			} else {
				differed++
			}
			own.sample(run, uncut+last, numbersNear(slots[last], uncut+last))
		case first > uncut && agreed > differed:
			own.sample(run, first, numbersNear(slots[0], first))
			var agreeing []shifted
			for shift := range 3 {
				for _, path := range s.fields.holding(first-shift, unknown) {
					agreeing = append(agreeing, shifted{path: path, shift: shift})
				}
			}
			base.sample(run, first, agreeing)
			if s.is(record.Start) && snapshots[s.fields] > 0 {
				c.shape.cutPlaceholders = boolToInt(first <= snapshots[s.fields])
			}
		}
	})
	c.shape.likeService = agreed > differed
	if found, ok := base.best(c.byShift); ok {
		c.paths[basePart], c.shape.baseShift, c.shape.newBase = found.path, found.shift, numberIn(newValues[found.path])
	} else if found, ok := own.best(c.byShift); ok {
		c.shape.index, c.shape.indexShift = found.number, found.shift
	}
}

// numbersNear returns those of an entry's numbers that give its index, counted from 1 or from 0.
func numbersNear(e probe.Entry, index int) (agreeing []shifted) {
	for i, number := range e.Numbers {
		if shift := index - number; shift == 0 || shift == 1 {
			agreeing = append(agreeing, shifted{number: i, shift: shift})
		}
	}
	return agreeing
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
