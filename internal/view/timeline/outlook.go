package timeline

import (
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// Outlook is a server's election timer.
type Outlook struct {
	At    time.Duration `json:"at"`
	Timer time.Duration `json:"timer,omitempty"` // what was left of it then
}

// Progress is a leader's nextIndex and matchIndex for a follower.
type Progress struct {
	Next  int `json:"next"`
	Match int `json:"match"`
}

func (b *builder) addOutlook(e *record.Event) {
	lane := b.lane(e.Node)
	if lane == None {
		var faults []string
		for _, fault := range e.Outlook.Faults {
			faults = append(faults, brief(fault))
		}
		b.Faults.set(b.now(), faults)
		return
	}
	b.Lanes[lane].Outlook.set(b.now(), Outlook{At: e.At, Timer: e.Outlook.Timer})
	b.followers[lane] = e.Outlook.Followers
}

// updateProgress believes the leader of the latest term, where two have a view of one follower.
func (b *builder) updateProgress() {
	for i := range b.Lanes {
		lane := &b.Lanes[i]
		if len(b.followers) == 0 && lane.Progress == nil {
			continue
		}
		was, is := lane.Progress.At(b.now()), b.progressOf(i)
		if (was == nil) != (is == nil) || is != nil && *is != *was {
			lane.Progress.set(b.now(), is)
		}
	}
}

func (b *builder) progressOf(lane int) (progress *Progress) {
	if b.Lanes[lane].Standing.At(b.now()).Role == Leader {
		return nil
	}
	latest := 0
	for leader := range b.Lanes {
		for _, f := range b.followers[leader] {
			if term := b.Lanes[leader].Standing.At(b.now()).Term; b.lane(f.Node) == lane && term > latest {
				progress, latest = &Progress{f.Next, f.Match}, term
			}
		}
	}
	return progress
}

// TimeAt returns the time at which a reader of a moment stands: that of the
// moment, or the end of its step if it is the last.
func (t *Timeline) TimeAt(moment int) time.Duration {
	if step := t.Steps[t.StepAt(moment)]; moment == step.Last {
		return step.Until
	}
	return t.Moments[moment].At
}

// TimerAt returns what is left of a server's election timeout, or 0 if no timer is set.
func (t *Timeline) TimerAt(lane *Lane, moment int) time.Duration {
	outlook := lane.Outlook.At(moment)
	if lane.Standing.At(moment).Frozen || outlook.Timer == 0 {
		return outlook.Timer
	}
	return max(0, outlook.Timer-max(0, t.TimeAt(moment)-outlook.At))
}
