package raft

import (
	"bytes"
	"math/rand"
	"sync"
	"time"

	"6.5840/labgob"
	"6.5840/labrpc"
)

const heartbeat = 100 * time.Millisecond

type Entry struct {
	Term    int
	Command interface{}
}

type Raft struct {
	mu      sync.Mutex
	changed *sync.Cond
	peers   []*labrpc.ClientEnd
	me      int
	disk    disk
	dead    bool

	term, votedFor int
	log            []Entry // log[0] stands for the snapshot, at index base
	base           int
	snapshot       []byte

	leads           bool
	deadline        time.Time
	commit, applied int
	next, match     []int
}

func start(peers []*labrpc.ClientEnd, me int, persister disk, applyCh chan message) *Raft {
	rf := &Raft{peers: peers, me: me, disk: persister, votedFor: -1, log: []Entry{{}}, snapshot: persister.ReadSnapshot()}
	rf.changed = sync.NewCond(&rf.mu)
	if state := persister.ReadRaftState(); len(state) > 0 {
		var saved Saved
		if err := labgob.NewDecoder(bytes.NewReader(state)).Decode(&saved); err != nil {
			panic(err)
		}
		rf.term, rf.votedFor, rf.base, rf.log = saved.Term, saved.VotedFor, saved.Base, saved.Log
	}
	rf.commit, rf.applied = rf.base, rf.base
	rf.wait()
	go rf.tick()
	go rf.apply(applyCh)
	return rf
}

type Saved struct {
	Term, VotedFor, Base int
	Log                  []Entry
}

func (rf *Raft) persist() {
	var state bytes.Buffer
	if err := labgob.NewEncoder(&state).Encode(Saved{rf.term, rf.votedFor, rf.base, rf.log}); err != nil {
		panic(err)
	}
	rf.disk.Save(state.Bytes(), rf.snapshot)
}

func (rf *Raft) last() int            { return rf.base + len(rf.log) - 1 }
func (rf *Raft) termAt(index int) int { return rf.log[index-rf.base].Term }

func (rf *Raft) wait() {
	rf.deadline = time.Now().Add(time.Duration(300+rand.Intn(300)) * time.Millisecond)
}

// see steps down before a later term, and reports whether term is the present one.
func (rf *Raft) see(term int) bool {
	if term > rf.term {
		if rf.leads {
			rf.wait()
		}
		rf.term, rf.votedFor, rf.leads = term, -1, false
		rf.persist()
	}
	return term == rf.term
}

func (rf *Raft) GetState() (int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.term, rf.leads
}

func (rf *Raft) Start(command interface{}) (int, int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if !rf.leads || rf.dead {
		return -1, rf.term, false
	}
	rf.log = append(rf.log, Entry{rf.term, command})
	rf.persist()
	rf.broadcast()
	return rf.last(), rf.term, true
}

func (rf *Raft) tick() {
	for {
		rf.mu.Lock()
		if rf.dead {
			rf.mu.Unlock()
			return
		}
		if rf.leads {
			rf.broadcast()
		} else if !time.Now().Before(rf.deadline) {
			rf.campaign()
		}
		pause := time.Until(rf.deadline)
		if rf.leads || pause > heartbeat {
			pause = heartbeat
		}
		rf.mu.Unlock()
		time.Sleep(pause)
	}
}

type VoteArgs struct{ Term, From, LastIndex, LastTerm int }

type Reply struct {
	Term, Next int
	OK         bool
}

func (rf *Raft) campaign() {
	rf.term, rf.votedFor = rf.term+1, rf.me
	rf.persist()
	rf.wait()
	args, votes := VoteArgs{rf.term, rf.me, rf.last(), rf.termAt(rf.last())}, 0
	count := func() {
		if votes++; votes == len(rf.peers)/2+1 {
			rf.lead()
		}
	}
	for peer := range rf.peers {
		if peer == rf.me {
			count()
			continue
		}
		go rf.call(peer, "Raft.Vote", &args, args.Term, func(reply Reply) {
			if reply.OK {
				count()
			}
		})
	}
}

// call runs then, under the lock, if an answer comes while it is still the same term.
func (rf *Raft) call(peer int, method string, args interface{}, term int, then func(Reply)) {
	var reply Reply
	if rf.peers[peer].Call(method, args, &reply) {
		rf.mu.Lock()
		defer rf.mu.Unlock()
		if rf.see(reply.Term) && rf.term == term && !rf.dead {
			then(reply)
		}
	}
}

func (rf *Raft) Vote(args *VoteArgs, reply *Reply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	mine := rf.termAt(rf.last())
	upToDate := args.LastTerm > mine || args.LastTerm == mine && args.LastIndex >= rf.last()
	if rf.see(args.Term) && upToDate && (rf.votedFor == -1 || rf.votedFor == args.From) {
		rf.votedFor, reply.OK = args.From, true
		rf.persist()
		rf.wait()
	}
	reply.Term = rf.term
}

func (rf *Raft) lead() {
	rf.leads, rf.next, rf.match = true, make([]int, len(rf.peers)), make([]int, len(rf.peers))
	for peer := range rf.next {
		rf.next[peer] = rf.last() + 1
	}
	rf.broadcast()
}
