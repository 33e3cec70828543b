// Package raft is a student's first attempt: it elects a leader, which sends no heartbeats.
package raft

import (
	"math/rand"
	"sync"
	"time"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft/raftapi"
)

type Raft struct {
	peers []*labrpc.ClientEnd
	me    int

	mu       sync.Mutex
	term     int
	votes    int
	isLeader bool
	heard    bool
}

type RequestVoteArgs struct{ Term, CandidateID int }

type RequestVoteReply struct {
	Term        int
	VoteGranted bool
}

func Make(peers []*labrpc.ClientEnd, me int, _ *raftapi.Persister, _ chan raftapi.ApplyMsg) *Raft {
	rf := &Raft{peers: peers, me: me}
	go func() {
		for {
			time.Sleep(time.Duration(300+rand.Intn(300)) * time.Millisecond)
			rf.tick()
		}
	}()
	return rf
}

func (rf *Raft) tick() {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if !rf.heard && !rf.isLeader {
		rf.term, rf.votes = rf.term+1, 1
		for i := range rf.peers {
			if i != rf.me {
				go rf.ask(i, RequestVoteArgs{rf.term, rf.me})
			}
		}
	}
	rf.heard = false
}

func (rf *Raft) ask(peer int, args RequestVoteArgs) {
	var reply RequestVoteReply
	if !rf.peers[peer].Call("Raft.RequestVote", &args, &reply) {
		return
	}
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if reply.VoteGranted && rf.term == args.Term {
		rf.votes++
		rf.isLeader = rf.votes > len(rf.peers)/2
	}
}

func (rf *Raft) RequestVote(args *RequestVoteArgs, reply *RequestVoteReply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if args.Term > rf.term {
		rf.term, rf.isLeader, rf.heard = args.Term, false, true
		reply.VoteGranted = true
	}
	reply.Term = rf.term
}

func (rf *Raft) GetState() (int, bool) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	return rf.term, rf.isLeader
}

func (*Raft) Start(any) (int, int, bool) { return 0, 0, false }
func (*Raft) Snapshot(int, []byte)       {}
func (*Raft) PersistBytes() int          { return 0 }
func (*Raft) Kill()                      {}
