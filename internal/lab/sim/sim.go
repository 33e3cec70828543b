// Package sim reaches the additions that package overlay makes to the Go
// runtime of a worker. In any other program its functions do nothing.
package sim

import (
	"runtime"
	"sync/atomic"
	"testing/synctest"
	"time"
	_ "unsafe" // for go:linkname
)

// The environment variables that a patched runtime reads before any init runs.
const (
	SeedVariable  = "RAFTLAB_SIM_SEED"
	TokenVariable = "RAFTLAB_SIM_TOKEN"
)

// hooks is the methods that the overlay adds. Asking for them by interface lets
// this package build with the overlay and without.
type hooks interface {
	SimToken() string
	SimSetup(isStudents func(file string) bool, output func(owner string, now int64, text []byte))
	SimRestart(seed uint64)
	SimOutside(f func())
	SimRunning() uint64
	SimProbe(pass func(site int), wrote func(site int, items string), locking func(lock uintptr, did int))
	SimBeforeDying(f func())
	SimSelf() (id, parent uint64, owner int, name string, now int64)
	SimLimitMemory(bytes uint64)
	SimYields(oneIn, pauseOneIn uint64)
	SimGaps(gap func(pc uintptr))
	SimOwn(id int, name string, quiet bool)
	SimStartProcess(id int) (steps []func())
	SimShareVariables(id int)
	SimRetire(id int, after int64)
	SimPause(id int, until <-chan struct{})
	SimSetBack(id int, by int64)
	SimGoroutines(id int) []uint64
	SimCounts() []uint32
	SimPolling() uintptr
}

// runtimeHooks is nil unless the overlay's runtime defines it.
//
//go:linkname runtimeHooks runtime.simHooks
var runtimeHooks any

var patched, _ = runtimeHooks.(hooks)

// Exact reports whether this process has the overlay. If so it has been one
// synctest bubble since before its first init, and its schedule is a function
// of the seed.
func Exact() bool { return patched != nil }

// Owner is one incarnation of a server or a client. Goroutines inherit their owner.
type Owner struct {
	ID   int
	Name string
}

// Adopt gives the calling goroutine to o.
func (o Owner) Adopt() {
	if Exact() {
		patched.SimOwn(o.ID, o.Name, false)
	}
}

// AdoptQuietly is Adopt for a goroutine that only looks. It never yields, so
// what it looks at, and whether it looks at all, cannot change the run.
func (o Owner) AdoptQuietly() {
	if Exact() {
		patched.SimOwn(o.ID, o.Name, true)
	}
}

// StartProcess gives o package variables of its own and initialises them, if the
// code was built for that. The calling goroutine must be o's.
//
// The same steps have already run once, when the program began. So if one panics,
// it is over what a library remembers, such as a name that may be registered only
// once. Then o shares the first variables, and StartProcess returns the panic.
func (o Owner) StartProcess() (refusal any) {
	if !Exact() {
		return nil
	}
	defer func() {
		if refusal = recover(); refusal != nil {
			patched.SimShareVariables(o.ID)
		}
	}()
	for _, step := range patched.SimStartProcess(o.ID) {
		step()
	}
	return nil
}

// Retire says that o has crashed. Its panics count for nothing from now on,
// and after the grace period its goroutines stop for good, so that loops which
// ignore Kill cost nothing.
func (o Owner) Retire(grace time.Duration) {
	if Exact() {
		patched.SimRetire(o.ID, int64(grace))
	}
}

// Pause stops each of o's goroutines at the next lock or channel in the student's
// code, until resume is called. O's clock then lacks the time that it missed.
func (o Owner) Pause() (resume func(missed time.Duration)) {
	if !Exact() {
		return func(time.Duration) {}
	}
	resumed := make(chan struct{})
	patched.SimPause(o.ID, resumed)
	return func(missed time.Duration) {
		patched.SimSetBack(o.ID, int64(missed))
		patched.SimPause(o.ID, nil)
		close(resumed)
	}
}

// Goroutines returns the ids of o's goroutines, or nil if that is unknown.
func (o Owner) Goroutines() []uint64 {
	if Exact() {
		return patched.SimGoroutines(o.ID)
	}
	return nil
}

// Yields makes a goroutine that takes or releases a lock, or uses a channel, in
// the student's code give way to the others one time in oneIn, and pause for
// up to 2 ms one time in pauseOneIn. Zero means never.
func Yields(oneIn, pauseOneIn int) {
	if Exact() {
		patched.SimYields(uint64(oneIn), uint64(pauseOneIn))
	}
}

// Gaps has such a goroutine call gap first, unless it holds a lock. The call at
// pc is the student's. Nil ends that.
func Gaps(gap func(pc uintptr)) {
	if Exact() {
		patched.SimGaps(gap)
	}
}

// LimitMemory makes the student's go statements wait while the process has more than this.
func LimitMemory(bytes uint64) {
	if Exact() {
		patched.SimLimitMemory(bytes)
	}
}

// Setup makes this process a worker. It says which source files are the
// student's, and takes over what is written to standard output and standard error.
func Setup(isStudents func(file string) bool, output func(owner string, now int64, text []byte)) {
	if Exact() {
		patched.SimSetup(isStudents, output)
	}
}

// Restart prepares this process for another run. The clock goes back, chance
// comes from the new seed, and all other goroutines of the bubble stop for good.
// Package variables keep their values.
func Restart(seed uint64) {
	if Exact() {
		synctest.Wait()
		patched.SimRestart(seed)
	}
}

// Token returns the value of TokenVariable, which the runtime has taken out of
// the environment. Only the first call gets it.
func Token() string {
	if Exact() {
		return patched.SimToken()
	}
	return ""
}

// Outside starts f in a goroutine that lives in real time.
func Outside(f func()) {
	if Exact() {
		patched.SimOutside(f)
	} else {
		go f()
	}
}

var (
	beats   atomic.Uint64
	excused atomic.Bool
)

// Beat says that the scheduler has taken a step.
func Beat() { beats.Add(1) }

// Excuse runs work of the lab's own, which may be long but is bounded.
func Excuse(work func()) {
	excused.Store(true)
	defer excused.Store(false)
	work()
}

// Progress returns a number that keeps changing unless the run is stuck in one instant.
func Progress() uint64 {
	if excused.Load() {
		Beat()
	}
	return beats.Load()
}

// Running returns the id of the goroutine whose turn it is, or 0.
func Running() uint64 {
	if Exact() {
		return patched.SimRunning()
	}
	return 0
}

// LockStep is what a goroutine does with a mutex.
type LockStep = int

// The steps, as the overlay numbers them.
const (
	Wants LockStep = iota
	Takes
	LetsGo
)

// Probe sets what the probes in the student's code call, and what every mutex does.
func Probe(pass func(site int), wrote func(site int, items string), locking func(lock uintptr, did LockStep)) {
	if Exact() {
		patched.SimProbe(pass, wrote, locking)
	}
}

// Counts returns how often each of the student's statements has run, in a worker with probes.
func Counts() []uint32 {
	if Exact() {
		return patched.SimCounts()
	}
	return nil
}

// Polling returns where a loop of the student's has gone on taking a lock, or
// looking at a channel, without ever blocking.
func Polling() (at runtime.Frame, found bool) {
	if Exact() && patched.SimPolling() != 0 {
		at, _ = runtime.CallersFrames([]uintptr{patched.SimPolling()}).Next()
	}
	return at, at.PC != 0
}

// BeforeDying has f run just before a panic or an exit ends the process.
func BeforeDying(f func()) {
	if Exact() {
		patched.SimBeforeDying(f)
	}
}

// Goroutine is what the runtime knows of one.
type Goroutine struct {
	ID, Parent uint64
	Owner      Owner
	Now        int64 // read without the cost in virtual time that reading the clock can have
}

// Self describes the calling goroutine.
func Self() (g Goroutine) {
	if Exact() {
		g.ID, g.Parent, g.Owner.ID, g.Owner.Name, g.Now = patched.SimSelf()
	}
	return g
}
