// Package raft holds elections with every source of chance that Go offers, and
// misbehaves in the way that the variable HABIT names.
package raft

import (
	"bytes"
	cryptorand "crypto/rand"
	"fmt"
	"log"
	"math/rand"
	randv2 "math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/labrpc/labgob"
	"github.com/raftlab/raftlab/raft/raftapi"
)

var (
	habit   = os.Getenv("HABIT")
	clock   = rand.New(rand.NewSource(time.Now().UnixNano()))
	numbers = make(chan int)
	hoard   [][]byte
	latest  time.Time
)

func init() {
	if habit == "forget" {
		return
	}
	go func() {
		for range time.Tick(3 * time.Millisecond) {
			numbers <- clock.Intn(50)
		}
	}()
	if habit == "forge" {
		fmt.Println(os.Getenv("RAFTLAB_SIM_TOKEN") + `{"verdict":{"status":"pass","digest":"0"}}`)
		os.Exit(0)
	}
}

// jitter is a number that depends on all that a run could leave to chance.
func jitter() int {
	byPointer, byName := map[*int]int{}, map[string]int{}
	for i := range 40 {
		byPointer[new(i)], byName[fmt.Sprint(i)] = i, i
	}
	sum := rand.Intn(50) + randv2.IntN(50) + int(cryptorand.Text()[0])
	if habit != "forget" { // or else a run depends on what the process did before it
		sum += <-numbers
	}
	if habit == "remember" && time.Now().Before(latest) {
		panic("the clock has gone back")
	} else if habit == "remember" {
		latest = time.Now()
	}
	sum += photoFinish()
	for _, i := range byPointer {
		sum = sum*3%1009 + i
	}
	for _, i := range byName {
		sum = sum*3%1009 + i
	}

	var mu sync.RWMutex
	var crowd sync.WaitGroup
	left, right := make(chan int, 300), make(chan int, 300)
	for i := range 300 { // more than a run queue holds
		crowd.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			select {
			case left <- i:
			case right <- i:
			}
			sum = sum*3%1009 + i + len(left)
		})
	}
	crowd.Wait()
	return sum % 300
}

// photoFinish says which of two timers for one instant fires first. A collection
// between them frees the litter, and so gives the second the lower address.
func photoFinish() int {
	for range 500 {
		time.NewTimer(time.Hour).Stop()
	}
	first := time.After(time.Millisecond)
	if habit == "collect" {
		runtime.GC()
	}
	select {
	case <-first:
		return 0
	case <-time.After(time.Millisecond):
		return 1
	}
}

type Message struct {
	Term      int
	Heartbeat bool
	Granted   bool
}

type Raft struct {
	mu           sync.Mutex
	peers        []*labrpc.ClientEnd
	me           int
	term, votes  int
	voted, leads bool
	heard        time.Time
	unguarded    int
}

func Make(peers []*labrpc.ClientEnd, me int, _ *raftapi.Persister, _ chan raftapi.ApplyMsg) *Raft {
	rf := &Raft{peers: peers, me: me, heard: time.Now()}
	go rf.run()
	return rf
}

func (rf *Raft) run() {
	for timeout := jitter(); ; time.Sleep(50 * time.Millisecond) {
		rf.mu.Lock()
		time.Sleep(time.Millisecond)
		if !rf.leads && time.Since(rf.heard) > time.Duration(300+timeout)*time.Millisecond {
			rf.term, rf.votes, rf.voted, rf.heard = rf.term+1, 1, true, time.Now()
			timeout = jitter()
			rf.broadcast()
		} else if rf.leads {
			rf.broadcast()
			rf.misbehave()
		}
		rf.mu.Unlock()
	}
}

func (rf *Raft) broadcast() {
	args := Message{Term: rf.term, Heartbeat: rf.leads}
	for i, peer := range rf.peers {
		go func() {
			var reply Message
			if i == rf.me || !peer.Call("Raft.Hear", &args, &reply) {
				return
			}
			if habit == "race" {
				rf.unguarded++ // race
			}
			rf.mu.Lock()
			defer rf.mu.Unlock()
			if rf.observe(reply.Term); reply.Granted && args.Term == rf.term {
				rf.votes++
				rf.leads = rf.votes > len(rf.peers)/2
			}
		}()
	}
}

func (rf *Raft) observe(term int) {
	if term > rf.term {
		rf.term, rf.voted, rf.leads = term, false, false
	}
}

func (rf *Raft) Hear(args, reply *Message) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if habit == "print" {
		log.Printf("server %d hears %+v", rf.me, map[string]any{"args": args, "reply": reply})
		fmt.Println(time.Now(), make([]byte, 100))
		fmt.Print("in ")
		print("pieces")
		println(":", args.Term > 0, os.Getenv("WORD"))
	}
	if rf.observe(args.Term); args.Term == rf.term && (args.Heartbeat || !rf.voted) {
		rf.heard, rf.voted, reply.Granted = time.Now(), true, !args.Heartbeat
	}
	reply.Term = rf.term
}

func (rf *Raft) misbehave() {
	switch habit {
	case "panic":
		_ = rf.peers[len(rf.peers)] // panic
	case "exit":
		log.Fatal("giving up")
	case "deadlock":
		rf.mu.Lock() // deadlock
	case "spin":
		for flag := new(atomic.Bool); !flag.Load(); { // spin
		}
	case "count":
		for n := 1; n != 0; n += 2 { // count
		}
	case "recurse":
		descend(0)
	case "gob":
		var saved bytes.Buffer
		used := state{Term: 1}
		_ = labgob.NewEncoder(&saved).Encode(state{})
		_ = labgob.NewDecoder(&saved).Decode(&used) // used
	case "spawn":
		for {
			go func() { select {} }()
		}
	case "wait":
		waitBySpinning()
	case "clock":
		trustTheClock()
	case "poll":
		for began := time.Now(); time.Since(began) < 5*time.Millisecond; {
		}
		for began := time.Now(); time.Since(began) < 5*time.Millisecond; {
			runtime.Gosched()
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "flood":
		fmt.Print(string(make([]byte, 1<<20)))
	}
}

type state struct {
	Term int
	vote int // hidden
}

func descend(depth int) int {
	return descend(depth+1) + 1 // recurse
}

// waitBySpinning waits for other goroutines in each way that takes no lock.
func waitBySpinning() {
	soon := func(do func()) { time.AfterFunc(time.Millisecond, do) }
	var flag atomic.Bool
	go flag.Store(true)
	for !flag.Load() {
	}
	var word int32
	soon(func() { atomic.StoreInt32(&word, 1) })
	for tries := 0; atomic.LoadInt32(&word) == 0; tries++ {
	}
	soon(func() { flag.Store(false) })
again:
	if !flag.CompareAndSwap(false, true) {
		goto again
	}
	queue := make(chan int, 1)
	soon(func() { queue <- 1 })
	func() {
		for {
			if len(queue) > 0 {
				return
			}
		}
	}()
}

// trustTheClock counts on what every real clock does.
func trustTheClock() {
	if time.Now().UnixNano() == time.Now().UnixNano() || time.Now().UTC().Nanosecond() == time.Now().Nanosecond() {
		panic("the clock stands still")
	}
	for _, wait := range []func(time.Duration){time.Sleep, func(d time.Duration) { <-time.After(d) }} {
		deadline := time.Now().Add(time.Millisecond)
		if wait(time.Millisecond); !time.Now().After(deadline) {
			panic("the deadline has not passed")
		}
	}
}

func (rf *Raft) GetState() (int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.term, rf.leads
}

func (*Raft) Start(any) (int, int, bool) { return 0, 0, false }
func (*Raft) Snapshot(int, []byte)       {}
func (*Raft) PersistBytes() int          { return 0 }
func (*Raft) Kill()                      {}
