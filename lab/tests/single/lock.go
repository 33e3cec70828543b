package single

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/raftlab/raftlab/internal/lab/choice"
	"github.com/raftlab/raftlab/internal/lab/plan"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
	"github.com/raftlab/raftlab/labrpc"
	lin "github.com/raftlab/raftlab/linearizability"
)

// In the history a lock is a register that holds its holder's name. To acquire
// it is to swap nothing for one's name, and to release it is to swap them back.

func lockScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "basic", About: "a second client waits until the first releases the lock", Basic: true, Play: onLocks(takingTurns)},
		{Name: "two-locks", About: "locks with different names are independent", Since: 2026, Play: onLocks(twoLocks)},
		{Name: "contention", About: "of ten clients, one holds the lock at a time", Race: true, Scheduling: scenario.Jostled, Play: onLocks(contention(nil))},
		{Name: "lossy", About: "one holds the lock at a time while messages are lost", Play: onLocks(contention(func(*rand.Rand) labrpc.Faults { return labrpc.Unreliable() }))},
		{Name: "doubtful-acquire", About: "an Acquire whose Put gets ErrMaybe finds out who has the lock", Play: onLocks(doubtfulAcquire)},
		{Name: "doubtful-release", About: "a Release whose Put gets ErrMaybe does not release another client's lock", Play: onLocks(doubtfulRelease)},
		{Name: "random", About: "one holds the lock at a time at any rate of loss", Runs: 3, Beyond: true, Play: onLocks(contention(drive.DrawLosses))},
		scenario.Search(searchLock, &plan.Lock, 3, 10),
	}
}

func lockServer(impl lab.Implementation) func(lab.Boot) lab.Node {
	if impl.Single.Lock == nil {
		return nil
	}
	return impl.Single.Server
}

// locks is a run on locks that are kept in a single server.
type locks struct {
	*drive.Run
	// holders has, by lock, the client that has acquired it and not begun to release it.
	holders map[string]*locker
	// steps counts the calls that have returned.
	steps int
}

// locker is a client with one clerk, and a handle on each lock that it has used.
type locker struct {
	*lab.Client
	locks   *locks
	boot    lab.ClerkBoot
	clerk   lab.Clerk
	handles map[string]lab.Lock
	open    *lab.Operation // the latest
}

func onLocks(play func(*locks)) func(*drive.Run) {
	return func(r *drive.Run) {
		r.StartSingle(r.Impl.Single.Server)
		play(&locks{Run: r, holders: map[string]*locker{}})
		if check := r.CheckHistory(); check.Status != record.Pass {
			r.Fail(check)
		} else {
			r.Emit(record.Event{Kind: record.Checked, Check: check})
		}
	}
}

func (l *locks) newLocker() *locker {
	l.Clients++
	client := l.NewClient(fmt.Sprintf("c%d", l.Clients))
	return &locker{Client: client, locks: l, boot: client.ClerkBoot(), handles: map[string]lab.Lock{}}
}

// acquire and release do not wait. Then may be nil.

func (c *locker) acquire(name string, then func()) *locker {
	return c.begin("Acquire", lin.Input{Kind: lin.CAS, Key: name, Value: c.Name}, lab.Lock.Acquire, func() {
		l := c.locks
		if holder := l.holders[name]; holder != nil {
			breach := record.MutualExclusion.Broken([]string{holder.Name, c.Name}, "the Acquire of %s has returned while %s holds the lock %s", c.Name, holder.Name, name)
			breach.Evidence = l.CheckHistory().Evidence
			l.Fail(breach)
		}
		if l.holders[name] = c; then != nil {
			then()
		}
	})
}

func (c *locker) release(name string, then func()) *locker {
	delete(c.locks.holders, name)
	return c.begin("Release", lin.Input{Kind: lin.CAS, Key: name, Expect: c.Name}, lab.Lock.Release, then)
}

func (c *locker) begin(verb string, input lin.Input, call func(lab.Lock), then func()) *locker {
	l, op := c.locks, c.Call(input)
	c.open = op
	l.StartTask(c.Client, verb+" of "+input.Key, func() {
		if c.clerk == nil {
			c.clerk = l.Impl.Single.Clerk(c.boot)
		}
		if c.handles[input.Key] == nil {
			c.handles[input.Key] = l.Impl.Single.Lock(c.clerk, input.Key)
		}
		call(c.handles[input.Key])
	}, func() {
		op.Return(lin.Output{Outcome: lin.OK}, "")
		if l.steps++; then != nil {
			then()
		}
	})
	return c
}

// wait is for a call that no other client stands in the way of.
func (c *locker) wait() {
	l := c.locks
	watch := l.Watch(l.Servers...)
	if !l.Await(drive.Patience, func() bool { return c.open.Returned }) {
		l.Fail(watch.Unfinished(c.Client))
	}
}

// inTurn has the clients, which are all acquiring a lock or hold it, each get it and let it go.
func (l *locks) inTurn(name string, waiting ...*locker) {
	for range waiting {
		watch := l.Watch(l.Servers...)
		if !l.Await(drive.Patience, func() bool { return l.holders[name] != nil }) {
			for _, c := range waiting {
				if !c.open.Returned {
					l.Fail(watch.Unfinished(c.Client))
				}
			}
		}
		l.Advance(2 * drive.Heartbeat)
		l.holders[name].release(name, nil).wait()
	}
}

func takingTurns(l *locks) {
	a, b := l.newLocker(), l.newLocker()
	for range 2 {
		a.acquire("l", nil).wait()
		a.release("l", nil).wait()
	}
	for _, order := range [][]*locker{{a, b}, {b, a}} {
		order[0].acquire("l", nil).wait()
		order[1].acquire("l", nil)
		l.Advance(drive.Timeout)
		l.inTurn("l", order...)
	}
}

func twoLocks(l *locks) {
	a, b := l.newLocker(), l.newLocker()
	for _, names := range [][2]string{{"l", "m"}, {"m", "l"}} {
		first, second := names[0], names[1]
		l.Step("one client holds both, lets go of %s, and keeps %s", first, second)
		a.acquire("l", nil).wait()
		a.acquire("m", nil).wait()
		a.release(first, nil).wait()
		b.acquire(first, nil).wait()
		b.acquire(second, nil)
		l.inTurn(second, a, b)
		b.release(first, nil).wait()
	}
}

// contention asks for no fairness: only that some call returns while any is open.
func contention(network func(*rand.Rand) labrpc.Faults) func(*locks) {
	return func(l *locks) {
		const clients, turns, holding = 10, 3, 10 * time.Millisecond
		if network != nil {
			l.SetFaults(network(l.Dice))
		}
		var all []*locker
		left := 0
		for range clients {
			l.Move(func(dice *rand.Rand) {
				c := l.newLocker()
				var turn func(n int)
				turn = func(n int) {
					if n == 0 {
						left--
						return
					}
					c.acquire("l", func() {
						pause := holding + choice.UpTo(dice, 5*holding)
						c.Go(func() { time.Sleep(pause) }, func() { c.release("l", func() { turn(n - 1) }) })
					})
				}
				all, left = append(all, c), left+1
				turn(turns)
			})
		}
		for left > 0 {
			l.mustStep(all)
		}
	}
}

// mustStep waits until some call of these clients returns.
func (l *locks) mustStep(all []*locker) {
	watch, steps := l.Watch(l.Servers...), l.steps
	if !l.Await(drive.Patience, func() bool { return l.steps > steps }) {
		l.Fail(watch.Unfinished(firstStuck(all).Client))
	}
}

// firstStuck prefers a Release, as that holds up all the others.
func firstStuck(all []*locker) (stuck *locker) {
	for _, c := range all {
		if c.isBusy() && (stuck == nil || c.open.Input.Expect != "") {
			stuck = c
		}
	}
	return stuck
}

// eachLoss plays once for each of the first messages of a call. Begin makes
// the call, and from that message on all that go the same way are lost until
// meanwhile has returned.
func (l *locks) eachLoss(c *locker, begin, meanwhile, afterwards func()) {
	for answered := range 3 {
		for _, way := range []drive.Filter{drive.FromClient(c.Client), drive.ToClient(c.Client)} {
			l.Move(func(*rand.Rand) {
				begin()
				replies := 0
				stopCounting := l.Observe(func(e *record.Event) {
					if e.Kind == record.Sent && e.Peer == c.Name {
						replies++
					}
				})
				l.Await(drive.Heartbeat, func() bool { return replies >= answered })
				stopCounting()
				stop := l.Intercept(labrpc.Drop, way)
				l.Advance(drive.Heartbeat)
				meanwhile()
				l.Advance(drive.Heartbeat)
				stop()
				afterwards()
			})
		}
	}
}

func doubtfulAcquire(l *locks) {
	c, rival := l.newLocker(), l.newLocker()
	l.Step("an Acquire goes unanswered, and a rival tries too")
	l.eachLoss(c, func() { c.acquire("l", nil) }, func() { rival.acquire("l", nil) }, func() { l.inTurn("l", c, rival) })
}

func doubtfulRelease(l *locks) {
	c, rival, third := l.newLocker(), l.newLocker(), l.newLocker()
	l.Step("a Release goes unanswered, and a rival may take the lock before it is resent")
	l.eachLoss(c, func() {
		c.acquire("l", nil).wait()
		c.release("l", nil)
	}, func() { rival.acquire("l", nil) }, func() {
		l.Advance(2 * drive.Heartbeat)
		third.acquire("l", nil)
		l.inTurn("l", rival, third)
		c.wait() // a Release may wait for the lock to be free
	})
}
