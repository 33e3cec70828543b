package lab

import (
	"cmp"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/raftlab/raftlab/internal/lab/probe"
	"github.com/raftlab/raftlab/internal/lab/sim"
)

// scheduler is how other goroutines get the attention of the script's.
type scheduler struct {
	bell  chan struct{}
	alarm *time.Timer
	tasks int

	mu       *sync.Mutex
	finished []task
}

type task struct {
	id   int
	then func()
}

func newScheduler() scheduler {
	return scheduler{bell: make(chan struct{}, 1), alarm: time.NewTimer(pollEvery), mu: new(sync.Mutex)}
}

func (s *scheduler) ring() {
	select {
	case s.bell <- struct{}{}:
	default:
	}
}

// Advance lets virtual time pass.
func (c *Cluster) Advance(d time.Duration) { c.Await(d, func() bool { return false }) }

// Await lets time pass until done, which it asks after every event, and
// reports whether that happened within limit. Done may play faults, but must
// not itself let time pass.
func (c *Cluster) Await(limit time.Duration, done func() bool) bool {
	if c.interruptAt == nil || c.Now()+limit < *c.interruptAt {
		return c.await(limit, done)
	}
	if !c.await(*c.interruptAt-c.Now(), done) {
		panic(interruption{})
	}
	return true
}

// await cannot be interrupted.
func (c *Cluster) await(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for {
		c.Settle()
		if done() {
			return true
		}
		if c.Net.DeliverNext() {
			continue
		}
		wait := time.Until(deadline)
		if wait <= 0 {
			return false
		}
		if at, ok := c.Net.NextArrival(); ok {
			wait = min(wait, time.Until(at))
		}
		c.scheduler.alarm.Reset(min(wait, pollEvery))
		select {
		case <-c.scheduler.alarm.C:
		case <-c.scheduler.bell:
		case <-c.Net.Posted():
		}
	}
}

// Settle waits, in no virtual time, until every goroutine is blocked, and then
// records and checks what they did. It takes things in a fixed order, so the
// record does not depend on which goroutine happened to run first.
func (c *Cluster) Settle() {
	sim.Beat()
	for again := true; again; {
		synctest.Wait()
		if c.pollServers() {
			synctest.Wait()
		}
		select {
		case <-c.scheduler.bell:
		default:
		}
		if c.Recording() {
			c.recordSaves()
		}
		for _, s := range c.all {
			if s.Up() {
				s.running.readMail()
			}
		}
		c.Net.Route()
		again = c.finishTasks()
		for _, s := range c.all {
			again = s.noticeCrash() || again
		}
	}
}

func (c *Cluster) pollServers() (polling bool) {
	now := c.Now()
	for _, s := range c.all {
		polling = s.Up() && s.running.poll(now) || polling
	}
	return polling
}

// spawn runs work in a goroutine of owner's. When that returns, then runs in
// the script's goroutine.
func (c *Cluster) spawn(owner sim.Owner, work, then func()) {
	s := &c.scheduler
	s.tasks++
	t := task{s.tasks, then}
	go func() {
		owner.Adopt()
		probe.Handling(0)
		work()
		s.mu.Lock()
		s.finished = append(s.finished, t)
		s.mu.Unlock()
		s.ring()
	}()
}

func (c *Cluster) finishTasks() bool {
	s := &c.scheduler
	s.mu.Lock()
	finished := s.finished
	s.finished = nil
	s.mu.Unlock()
	slices.SortFunc(finished, func(a, b task) int { return cmp.Compare(a.id, b.id) })
	for _, t := range finished {
		t.then()
	}
	return len(finished) > 0
}
