package timeline

import (
	"time"

	"github.com/raftlab/raftlab/lab/record"
)

// Outlook is a server's election timer, and what it knows of its peers if it leads.
type Outlook struct {
	At        time.Duration `json:"at"`
	Timer     time.Duration `json:"timer,omitempty"` // what was left of it then
	Followers []Follower    `json:"followers,omitempty"`
}

// Follower is a leader's nextIndex and matchIndex for a lane.
type Follower struct {
	Lane  int `json:"lane"`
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
	outlook := Outlook{At: e.At, Timer: e.Outlook.Timer}
	for _, f := range e.Outlook.Followers {
		outlook.Followers = append(outlook.Followers, Follower{b.lane(f.Node), f.Next, f.Match})
	}
	b.Lanes[lane].Outlook.set(b.now(), outlook)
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

// ProgressAt returns what the leader of the latest term knows of a lane.
func (t *Timeline) ProgressAt(lane *Lane, moment int) (progress Follower, known bool) {
	if lane.Standing.At(moment).Role == Leader {
		return Follower{}, false
	}
	term := 0
	for _, leader := range t.Lanes {
		for _, f := range leader.Outlook.At(moment).Followers {
			if its := leader.Standing.At(moment).Term; f.Lane != None && &t.Lanes[f.Lane] == lane && its > term {
				progress, known, term = f, true, its
			}
		}
	}
	return progress, known
}
