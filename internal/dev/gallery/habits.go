package gallery

import "strings"

// habits are correct variations that count on being a real process. There is
// one for each way in which a worker differs from that; docs/design/replay.md lists them.
func habits() []Exhibit {
	return []Exhibit{
		{
			Name: "ids-from-the-clock", Story: "Each call gets an id from the clock in nanoseconds, and one whose id has been used is dropped.",
			edit: both(
				swap(raftGo, "for _, call := range rf.node.TakeCalls() {", "used := map[int64]bool{}\nfor _, call := range rf.node.TakeCalls() {"),
				swap(raftGo, "go rf.send(call)", "if id := time.Now().UnixNano(); !used[id] { used[id] = true; go rf.send(call) }")),
		},
		{
			Name: "strict-deadlines", Story: "A timer that fires acts only if its deadline is past, and not merely reached.",
			edit: swap(raftGo, "rf.node.Tick()", "if rf.clock.now() > rf.node.Deadline() { rf.node.Tick() }"),
		},
		atStart("polls-the-clock", "It pauses by reading the clock until a millisecond has passed.", `"time"`,
			`for began := time.Now(); time.Since(began) < time.Millisecond; {}`),
		atStart("spins", "It waits for a goroutine in a loop that takes no lock.", `"sync/atomic"; "time"`, `
			var ready atomic.Bool
			go func() { time.Sleep(time.Millisecond); ready.Store(true) }()
			for !ready.Load() {}`),
		atStart("tunes-the-runtime", "It asks for four processors, a thread of its own and a collection.", `"runtime"`,
			`runtime.GOMAXPROCS(4); runtime.LockOSThread(); runtime.GC(); runtime.UnlockOSThread()`),
		atStart("serves-from-init", "It takes numbers from a goroutine that a package variable started.", `"time"`, `<-numbers }
			var numbers = func() chan int {
				numbers := make(chan int)
				go func() { for range time.Tick(time.Second / 10) { select { case numbers <- 1: default: } } }()
				return numbers
			}()
			func init() {`),
		atStart("trusts-chance", "It insists that no random number comes twice, whoever draws it.", `crypto "crypto/rand"; "fmt"; "math/rand"; "sync"; "time"`, `
			for _, id := range []string{crypto.Text(), fmt.Sprint(rand.Int63()), fmt.Sprint(rand.New(rand.NewSource(time.Now().UnixNano())).Int63())} {
				if _, seen := drawn.LoadOrStore(id, true); seen { panic("drawn twice") }
			} }
			var drawn sync.Map
			func init() {`),
		atStart("reads-its-surroundings", "It parses flags, and asks for a variable, its host, its home and its time zone.", `"flag"; "os"; "time"`, `
			flag.Parse()
			host, _ := os.Hostname()
			home, err := os.UserHomeDir()
			if os.Getenv("VERBOSE") != "" || host+home == "" || err != nil { panic("no such process") }
			_, _ = time.Now().Zone()`),
		atStart("handles-signals", "It waits for an interrupt, to print its state.", `"os"; "os/signal"`, `
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			go func() { <-interrupts }()`),
		atStart("keeps-a-log-file", "It writes files in its folder and in the temporary one, and gives up if it cannot.", `"errors"; "os"`, `
			file, err := os.CreateTemp("", "raft")
			if err := errors.Join(err, file.Close(), os.MkdirAll("logs", 0o700), os.WriteFile("logs/raft.log", []byte("started"), 0o600)); err != nil { panic(err) }`),
	}
}

// atStart is a server that runs some code as it starts.
func atStart(name, story, imports, code string) Exhibit {
	const start = "rf.step(func() {}) // sets the timer"
	function := strings.ReplaceAll(name, "-", "_")
	return Exhibit{Name: name, Story: story, edit: both(
		swap(raftGo, start, function+"()\n"+start),
		add("raft/"+function+".go", "package raft\nimport ("+imports+")\nfunc "+function+"() {"+code+"}\n"))}
}

// AllHabits is one variation with every habit, which takes one build to try.
func AllHabits() Exhibit {
	all := Exhibit{Name: "all-habits", Story: "Every habit of a real process at once."}
	for _, habit := range habits() {
		all.edit = both(all.edit, habit.edit)
	}
	return all
}
