package play

import "time"

// interruption is the panic that unwinds a step when its time is up.
type interruption struct{}

// parseInterrupt reads "interrupt TIME STEP". The step gets that much virtual
// time, and what is then on its way is still on its way at the next line.
func parseInterrupt(p *parser) action {
	after := p.Duration("time", 0, 2*maxWait)
	if p.Peek(0) == "interrupt" {
		p.Failf("a step is interrupted only once")
	}
	act := p.step()
	if act == nil {
		p.Failf("only an action can be interrupted")
	}
	return func(pl *player) {
		pl.interruptAt = new(pl.Now() + after)
		defer func() {
			pl.interruptAt = nil
			if cause := recover(); cause != nil && cause != (interruption{}) {
				panic(cause)
			}
		}()
		act(pl)
	}
}

// awaitOrInterrupt is Await, unless the step's time is up first.
func (pl *player) awaitOrInterrupt(limit time.Duration, done func() bool) {
	if pl.interruptAt == nil || pl.Now()+limit < *pl.interruptAt {
		pl.Await(limit, done)
	} else if !pl.Await(*pl.interruptAt-pl.Now(), done) {
		panic(interruption{})
	}
}
