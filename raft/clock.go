package raft

import (
	"math"
	"time"

	"github.com/raftlab/raftlab/raft/internal/core"
)

// clock is one server's own time, which runs at a rate of its own, and stands
// still while the server is frozen. Its one alarm rings at the core's next
// deadline, so an idle server costs nothing in between.
type clock struct {
	since  time.Time     // when the rate was last set
	showed time.Duration // what the clock showed then
	rate   float64
	frozen bool

	alarm    *time.Timer
	alarmSet bool
	alarmAt  time.Duration
}

func (c *clock) now() time.Duration {
	if c.frozen {
		return c.showed
	}
	return c.showed + time.Duration(float64(time.Since(c.since))*c.rate)
}

// set changes how the clock runs from here on. It never jumps.
func (c *clock) set(rate float64, frozen bool) {
	c.showed, c.since = c.now(), time.Now()
	c.rate, c.frozen = rate, frozen
	c.stopAlarm()
}

func (c *clock) freeze() { c.set(c.rate, true) }

func (c *clock) resume() { c.set(c.rate, false) }

// until returns the true time that passes before the clock shows at.
func (c *clock) until(at time.Duration) time.Duration {
	return time.Duration(math.Ceil(float64(at-c.now()) / c.rate))
}

// setAlarm must be given the same ring each time.
func (c *clock) setAlarm(at time.Duration, ring func()) {
	switch {
	case c.frozen || at == core.Never:
		c.stopAlarm()
		return
	case c.alarm == nil:
		c.alarm = time.AfterFunc(c.until(at), ring)
	case !c.alarmSet || at != c.alarmAt:
		c.alarm.Reset(c.until(at))
	}
	c.alarmSet, c.alarmAt = true, at
}

func (c *clock) stopAlarm() {
	if c.alarmSet {
		c.alarm.Stop()
		c.alarmSet = false
	}
}
