// Package counter has a check-then-act bug, for the tests of package gotest.
package counter

import "sync"

type Counter struct {
	mu sync.Mutex
	n  int
}

func (c *Counter) Get() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.n
}

func (c *Counter) Increment() {
	n := c.Get()
	// PRINT
	c.mu.Lock()
	defer c.mu.Unlock()
	c.n = n + 1
}

func (c *Counter) Stick() {
	c.mu.Lock()
	c.Get()
}
