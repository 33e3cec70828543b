package raft

type AppendArgs struct {
	Term, Prev, PrevTerm, Commit int
	Entries                      []Entry
	Snapshot                     []byte // of the log up to Prev
}

func (rf *Raft) broadcast() {
	for peer := range rf.peers {
		if peer != rf.me {
			rf.send(peer)
		}
	}
	rf.advance()
}

func (rf *Raft) send(peer int) {
	args := AppendArgs{Term: rf.term, Prev: rf.next[peer] - 1, Commit: rf.commit}
	if args.Prev < rf.base {
		args.Prev, args.Snapshot = rf.base, rf.snapshot
	}
	args.PrevTerm = rf.termAt(args.Prev)
	args.Entries = append(args.Entries, rf.log[args.Prev+1-rf.base:]...)
	go rf.call(peer, "Raft.Append", &args, rf.term, func(reply Reply) {
		if held := args.Prev + len(args.Entries); reply.OK && held > rf.match[peer] {
			rf.match[peer], rf.next[peer] = held, held+1
			rf.advance()
		} else if !reply.OK && reply.Next > rf.match[peer] && reply.Next < rf.next[peer] {
			rf.next[peer] = reply.Next
			rf.send(peer)
		}
	})
}

func (rf *Raft) advance() {
	rf.match[rf.me] = rf.last()
	for index := rf.last(); index > rf.commit && rf.termAt(index) == rf.term; index-- {
		holders := 0
		for _, match := range rf.match {
			if match >= index {
				holders++
			}
		}
		if holders > len(rf.peers)/2 {
			rf.commit = index
			rf.changed.Broadcast()
		}
	}
}

func (rf *Raft) Append(args *AppendArgs, reply *Reply) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	current := rf.see(args.Term)
	if reply.Term = rf.term; !current {
		return
	}
	rf.wait()
	if len(args.Snapshot) > 0 && args.Prev > rf.commit {
		rf.compact(args.Prev, args.PrevTerm, args.Snapshot)
		rf.commit = args.Prev
	}
	if args.Prev > rf.last() {
		reply.Next = rf.last() + 1
		return
	}
	if args.Prev > rf.base && rf.termAt(args.Prev) != args.PrevTerm {
		for reply.Next = args.Prev; reply.Next > rf.base+1 && rf.termAt(reply.Next-1) == rf.termAt(args.Prev); {
			reply.Next--
		}
		return
	}
	for i, entry := range args.Entries {
		if index := args.Prev + 1 + i; index > rf.last() || index > rf.base && rf.termAt(index) != entry.Term {
			rf.log = append(rf.log[:index-rf.base], args.Entries[i:]...)
			rf.persist()
			break
		}
	}
	known := args.Prev + len(args.Entries)
	if args.Commit < known {
		known = args.Commit
	}
	if known > rf.commit {
		rf.commit = known
	}
	reply.OK = true
	rf.changed.Broadcast()
}

func (rf *Raft) Snapshot(index int, snapshot []byte) {
	rf.mu.Lock()
	defer rf.mu.Unlock()
	if index > rf.base {
		rf.compact(index, rf.termAt(index), snapshot)
	}
}

func (rf *Raft) compact(index, term int, snapshot []byte) {
	log := []Entry{{Term: term}}
	if index <= rf.last() && rf.termAt(index) == term {
		log = append(log, rf.log[index+1-rf.base:]...)
	}
	rf.log, rf.base, rf.snapshot = log, index, snapshot
	rf.persist()
}

func (rf *Raft) apply(applyCh chan message) {
	defer close(applyCh)
	rf.mu.Lock()
	defer rf.mu.Unlock()
	for !rf.dead {
		var next message
		switch {
		case rf.applied < rf.base:
			rf.applied = rf.base
			next.SnapshotValid, next.Snapshot, next.SnapshotIndex, next.SnapshotTerm = true, rf.snapshot, rf.base, rf.log[0].Term
		case rf.applied < rf.commit:
			rf.applied++
			next.CommandValid, next.Command, next.CommandIndex = true, rf.log[rf.applied-rf.base].Command, rf.applied
		default:
			rf.changed.Wait()
			continue
		}
		rf.mu.Unlock()
		applyCh <- next
		rf.mu.Lock()
	}
}
