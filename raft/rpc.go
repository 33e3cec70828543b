package raft

import "github.com/raftlab/raftlab/raft/internal/core"

// RequestVote is an RPC handler. Like the others it returns only after step
// has saved, so no reply promises what a crash could undo.
func (rf *Raft) RequestVote(args *core.RequestVoteArgs, reply *core.RequestVoteReply) {
	rf.step(func() { *reply = rf.node.RequestVote(*args) })
}

// PreVote is an RPC handler.
func (rf *Raft) PreVote(args *core.PreVoteArgs, reply *core.RequestVoteReply) {
	rf.step(func() { *reply = rf.node.PreVote(*args) })
}

// AppendEntries is an RPC handler.
func (rf *Raft) AppendEntries(args *core.AppendEntriesArgs, reply *core.AppendEntriesReply) {
	rf.step(func() { *reply = rf.node.AppendEntries(*args) })
}

// InstallSnapshot is an RPC handler.
func (rf *Raft) InstallSnapshot(args *core.InstallSnapshotArgs, reply *core.InstallSnapshotReply) {
	rf.step(func() { *reply = rf.node.InstallSnapshot(*args) })
}

// TimeoutNow is an RPC handler.
func (rf *Raft) TimeoutNow(args *core.TimeoutNowArgs, reply *core.TimeoutNowReply) {
	rf.step(func() { *reply = rf.node.TimeoutNow(*args) })
}

// send makes one call and hands its reply to the core. A failed call needs no
// handling, since the core's timers ask again. A killed server leaves its
// reply blank, which a leader must not take for an acknowledgement.
func (rf *Raft) send(call core.Call) {
	if int(call.To) >= len(rf.peers) {
		return // a member of which this server was given no address
	}
	peer := rf.peers[call.To]
	switch args := call.Args.(type) {
	case core.RequestVoteArgs:
		var reply core.RequestVoteReply
		if peer.Call("Raft.RequestVote", &args, &reply) {
			rf.step(func() { rf.node.RequestVoteReplied(call, args, reply) })
		}
	case core.PreVoteArgs:
		var reply core.RequestVoteReply
		if peer.Call("Raft.PreVote", &args, &reply) {
			rf.step(func() { rf.node.PreVoteReplied(call, args, reply) })
		}
	case core.AppendEntriesArgs:
		var reply core.AppendEntriesReply
		if peer.Call("Raft.AppendEntries", &args, &reply) && reply.Term != 0 {
			rf.step(func() { rf.node.AppendEntriesReplied(call, args, reply) })
		}
	case core.InstallSnapshotArgs:
		var reply core.InstallSnapshotReply
		if peer.Call("Raft.InstallSnapshot", &args, &reply) && reply.Term != 0 {
			rf.step(func() { rf.node.InstallSnapshotReplied(call, args, reply) })
		}
	case core.TimeoutNowArgs:
		peer.Call("Raft.TimeoutNow", &args, &core.TimeoutNowReply{})
	}
}
