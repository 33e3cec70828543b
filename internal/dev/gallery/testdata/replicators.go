package raft

type progress struct {
	next, match int
	wake        chan struct{}
}

func (rf *Raft) startReplicators() {
	for peer := range rf.peers {
		rf.followers = append(rf.followers, &progress{wake: make(chan struct{}, 1)})
		go rf.replicator(peer, rf.followers[peer].wake)
	}
}

func (rf *Raft) wakeReplicators() {
	for _, follower := range rf.followers {
		select {
		case follower.wake <- struct{}{}:
		default:
		}
	}
}

// replicator has one message on its way at a time. Heartbeats go beside it, and make up for one that is lost.
func (rf *Raft) replicator(peer int, wake chan struct{}) {
	for range wake {
		rf.mu.Lock()
		if rf.dead {
			rf.mu.Unlock()
			return
		}
		send := func() {}
		if peer != rf.me && rf.state == leader && rf.followers[peer].next <= rf.lastIndex() {
			send = rf.prepare(peer)
		}
		rf.mu.Unlock()
		send()
	}
}
