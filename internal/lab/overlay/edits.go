package overlay

import _ "embed"

//go:embed runtime.go.txt
var runtimeAddition string

// additions are new files in the standard library.
var additions = map[string]string{
	"runtime/sim.go": runtimeAddition,
	"sync/sim.go": `package sync
import "unsafe"
//go:linkname simPoint
func simPoint(pc uintptr)
//go:linkname simUnlocked
func simUnlocked(pc uintptr)
//go:linkname simLocking
func simLocking(lock uintptr, did int)
const simWants, simTakes, simLetsGo = 0, 1, 2
func (m *Mutex) sim(did int) { simLocking(uintptr(unsafe.Pointer(m)), did) }
`,
	"os/sim.go": `package os
import _ "unsafe"
var simStdout, simStderr = Stdout, Stderr
//go:linkname simOutput
//go:noescape
func simOutput(text []byte) bool
//go:linkname simExit
func simExit()
`,
	"time/sim.go": `package time
import _ "unsafe"
//go:linkname simOwner
func simOwner() (id int, name string)
//go:linkname simAdopt
func simAdopt(id int, name string)
//go:linkname simLateness
func simLateness() int64
func simKeepOwner(f func()) func() {
	id, name := simOwner()
	return func() { simAdopt(id, name); f() }
}
`,
	"flag/sim.go": `package flag
import _ "unsafe"
//go:linkname simIsProcess
func simIsProcess() bool
`,
	"log/sim.go": `package log
import "os"
//go:norace
func (l *Logger) simFile() *os.File {
	if file, _ := l.out.(*os.File); file == os.Stdout || file == os.Stderr { return file }
	return nil
}
`,
	"crypto/internal/sysrand/sim.go": `package sysrand
import _ "unsafe"
//go:linkname simRead
//go:noescape
func simRead(b []byte)
`,
	"internal/runtime/maps/sim.go": `package maps
import _ "unsafe"
//go:linkname simStableKey
func simStableKey(key uintptr) uintptr
`,
}

const (
	callersPoint = "simPoint(sys.GetCallerPC())"
	callersGap   = "simUnlocked(sys.GetCallerPC())"
	importSys    = `"internal/runtime/sys"`
	linkedRand   = "runtime_rand runtime.rand"
)

// patches call the additions from the standard library's own files.
var patches = []patch{
	in("runtime/runtime2.go",
		after("bubble  *synctestBubble", "sim simG"),
		// Or else a sleep with a lock held would stop the clock for good.
		after("var isIdleInSynctest = [len(waitReasonStrings)]bool{",
			"waitReasonSyncMutexLock: true, waitReasonSyncRWMutexRLock: true, waitReasonSyncRWMutexLock: true,\n"+
				"waitReasonSyncWaitGroupWait: true, waitReasonIOWait: true,")),

	// One goroutine at a time, in an order that only the seed decides.
	in("runtime/proc.go",
		before("last := lastmoduledatap", "simStart()"),
		after("newg.bubble = callergp.bubble", "simInherit(newg, callergp, parked)"),
		after("func runqput(pp *p, gp *g, next bool) {", "if simMustWait(gp) { return }"),
		swap("\tif bubble != nil {\n\t\tbubble.decActive()\n\t}\n\n\tschedule()",
			"simBlocked(gp)\nif bubble != nil { bubble.decActive() }\nschedule()"),
		after("func goexit0(gp *g) {", "if gp.sim.on { simPassTurn() }"),
		after("func newproc(fn *funcval) {", "simAwaitMemory(sys.GetCallerPC())"),
		after("func gdestroy(gp *g) {", "gp.sim = simG{}"),
		after("func Gosched() {", "if simGosched(sys.GetCallerPC()) { return }")),
	in("runtime/sema.go", // a mutex decides by the clock whether a waiter is starving
		after("func internal_sync_nanotime() int64 {", "if b := getg().bubble; b != nil { return b.now }")),

	// Yield points, and who holds each lock.
	in("sync/mutex.go",
		after("import (", importSys),
		notInlined("func (m *Mutex) Lock() {"), notInlined("func (m *Mutex) TryLock() bool {"),
		swap("m.mu.Lock()", "m.sim(simWants); m.mu.Lock(); m.sim(simTakes)"),
		swap("return m.mu.TryLock()", "if !m.mu.TryLock() { return false }; m.sim(simTakes); return true"),
		swap("func (m *Mutex) Unlock() {", "//go:noinline\nfunc (m *Mutex) Unlock() {"),
		swap("m.mu.Unlock()", "m.sim(simLetsGo); m.mu.Unlock(); "+callersGap)),
	in("sync/rwmutex.go",
		after("import (", importSys),
		notInlined("func (rw *RWMutex) Lock() {"), notInlined("func (rw *RWMutex) RLock() {"),
		before("if rw.readerCount.Add(1) < 0 {", "rw.w.sim(simWants); defer rw.w.sim(simTakes)"),
		before("runtime_SemacquireRWMutex(&rw.writerSem", "rw.w.sim(simWants)"),
		swap("func (rw *RWMutex) Unlock() {", "//go:noinline\nfunc (rw *RWMutex) Unlock() {\ndefer "+callersGap),
		swap("func (rw *RWMutex) RUnlock() {", "//go:noinline\nfunc (rw *RWMutex) RUnlock() {\nrw.w.sim(simLetsGo); defer "+callersGap)),
	in("runtime/chan.go",
		before("lock mutex\n}", "simSerial uintptr"), // for select, below
		after("c.dataqsiz = uint(size)", "c.simSerial = sim.channels.Add(1)"),
		after("func chansend1(c *hchan, elem unsafe.Pointer) {", callersPoint),
		after("func chanrecv1(c *hchan, elem unsafe.Pointer) {", callersPoint),
		after("func chanrecv2(c *hchan, elem unsafe.Pointer) (received bool) {", callersPoint),
		after("func selectnbsend(c *hchan, elem unsafe.Pointer) (selected bool) {", callersPoint),
		after("func selectnbrecv(elem unsafe.Pointer, c *hchan) (selected, received bool) {", callersPoint)),
	in("runtime/select.go",
		after("nsends, nrecvs int, block bool) (int, bool) {", callersPoint),
		swap("j := cheaprandn(", "j := simSelect("),
		// A select arms its timers in this order, and each then draws its place among ties.
		swap("return uintptr(unsafe.Pointer(c))", "return c.simSerial")),

	// A worker has one processor, and no signal is for the student's code.
	in("runtime/debug.go", after("func GOMAXPROCS(n int) int {", "n = 0")),
	in("os/signal/signal.go",
		after("func Notify(c chan<- os.Signal, sig ...os.Signal) {", "if c != nil { return }"),
		after("func cancel(sigs []os.Signal, action func(int)) {", "if true { return }")),

	// Windows keeps the environment itself, where the runtime's copy is not all.
	in("syscall/env_windows.go", before("func Unsetenv(", `func init() { _ = Unsetenv("RAFTLAB_SIM_TOKEN") }`)),

	// A server that is a process defines its flags anew.
	in("flag/flag.go", after("_, alreadythere := f.formal[name]", "alreadythere = alreadythere && !simIsProcess()")),

	// Chance.
	in("runtime/time.go",
		swap("t.rand = cheaprand()", "t.rand = uint32(sim.timers.next())"),
		swap("sec = bubble.now / (1000 * 1000 * 1000)", "now := simReadClock(); sec = now / 1e9"),
		swap("nsec = int32(bubble.now % (1000 * 1000 * 1000))", "nsec = int32(now % 1e9)"),
		swap("when := now + ns", "when := now + ns + simLateness()"),
		after("func timeSleep(ns int64) {", "simStopIfRetired()")),
	in("runtime/rand.go",
		before("globalRand.state.Init(*seed)", "clear(seed[:])"), // so that addresses repeat too
		after("func rand() uint64 {", "if b := getg().bubble; b != nil { return simMapRand(b) }")),
	inEither("internal/runtime/maps/runtime_alg.go", "runtime/alg.go",
		// Maps hash alike on every processor, and by the function that is edited below.
		before("// Install AES hash algorithms", "cpu.X86.HasAES, cpu.ARM64.HasAES = false, false"),
		swap("hashkey[i] = uintptr(bootstrapRand())", "hashkey[i] = ^uintptr(0) / 0x107 * uintptr(2*i+0x61)")),
	inEither("internal/runtime/maps/runtime_hash64.go", "runtime/hash64.go",
		before("return mix(m5^8,", "a = simStableKey(a)")),
	in("math/rand/rand.go", swap(linkedRand, "runtime_rand runtime.simUserRand")),
	in("math/rand/v2/rand.go", swap(linkedRand, "runtime_rand runtime.simUserRand")),
	in("os/tempfile.go", swap(linkedRand, "runtime_rand runtime.simFileRand")),
	in("crypto/internal/sysrand/rand.go", after("func Read(b []byte) {", "if true { simRead(b); return }")),

	// The race detector takes a shared buffer or a logger's lock to order the
	// goroutines that use it, so a print could hide a race.
	in("sync/pool.go", after("func (p *Pool) Put(x any) {", "if race.Enabled { return }")),
	in("log/log.go", before("l.outMu.Lock()\n\tdefer l.outMu.Unlock()\n\t_, err := l.out.Write(*buf)",
		"if file := l.simFile(); file != nil { _, err := file.Write(*buf); return err }")),

	// What a server prints, and what it does after its crash.
	in("os/file.go", after("func (f *File) Write(b []byte) (n int, err error) {",
		"if (f == simStdout || f == simStderr) && simOutput(b) { return len(b), nil }")),
	in("runtime/print.go", // the built-in print and println
		after("func printlock() {", "simBeginPrint()"),
		after("\t\tunlock(&debuglock)", "simEndPrint()")),
	in("time/sleep.go",
		after("func AfterFunc(d Duration, f func()) *Timer {", "f = simKeepOwner(f)"),
		swap("t := runtimeNano() + int64(d)", "t := runtimeNano() + int64(d) + simLateness()")),
	in("os/proc.go", after("func Exit(code int) {", "simExit()")),
	in("runtime/panic.go", before("preprintpanics(&p)", "simStopIfCrashed()")),
}

// notInlined makes a lock method a yield point that knows who called it.
func notInlined(signature string) edit {
	return swap(signature, "//go:noinline\n"+signature+"\n"+callersPoint)
}
