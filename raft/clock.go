package raft

import (
	"time"

	"github.com/raftlab/raftlab/raft/internal/core"
)

// clock is one server's own time, which stands still while the server is
// frozen. Its one alarm rings at the core's next deadline, so an idle server
// costs nothing in between.
type clock struct {
	origin   time.Time
	frozen   bool
	frozenAt time.Duration

	alarm    *time.Timer
	alarmSet bool
	alarmAt  time.Duration
}

func (c *clock) now() time.Duration {
	if c.frozen {
		return c.frozenAt
	}
	return time.Since(c.origin)
}

func (c *clock) freeze() {
	c.frozenAt, c.frozen = c.now(), true
}

func (c *clock) resume() {
	c.origin, c.frozen = time.Now().Add(-c.now()), false
}

// setAlarm must be given the same ring each time.
func (c *clock) setAlarm(at time.Duration, ring func()) {
	switch {
	case c.frozen || at == core.Never:
		c.stopAlarm()
		return
	case c.alarm == nil:
		c.alarm = time.AfterFunc(at-c.now(), ring)
	case !c.alarmSet || at != c.alarmAt:
		c.alarm.Reset(at - c.now())
	}
	c.alarmSet, c.alarmAt = true, at
}

func (c *clock) stopAlarm() {
	if c.alarmSet {
		c.alarm.Stop()
		c.alarmSet = false
	}
}
