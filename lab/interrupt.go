package lab

import "time"

// interruption is the panic that unwinds a step when its time is up.
type interruption struct{}

// Interrupt gives play so much virtual time. It ends play in whichever [Cluster.Await] that is then in.
func (c *Cluster) Interrupt(after time.Duration, play func()) {
	c.interruptAt = new(c.Now() + after)
	defer func() {
		c.interruptAt = nil
		if cause := recover(); cause != nil && cause != (interruption{}) {
			panic(cause)
		}
	}()
	play()
}
