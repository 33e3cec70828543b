package raft_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/internal/core"
	"github.com/raftlab/raftlab/raft/raftapi"
)

func TestAServerStopsBeforeItSavesOverACommittedEntry(t *testing.T) {
	// No correct leader sends the second request.
	overwrite := func(options raft.Options) (send func(), storage raft.Storage) {
		options.ManualElections = true
		storage = raft.NewStorage(raftapi.MakePersister())
		rf, err := raft.New(make([]*labrpc.ClientEnd, 3), 0, storage, make(chan raftapi.ApplyMsg), options)
		require.NoError(t, err)
		t.Cleanup(rf.Kill)
		commit := func(term core.Term) {
			rf.AppendEntries(&core.AppendEntriesArgs{Term: term, Entries: []core.Entry{{Term: term}}, LeaderCommit: 1}, &core.AppendEntriesReply{})
		}
		commit(1)
		return func() { commit(2) }, storage
	}

	send, storage := overwrite(raft.Options{})
	assert.PanicsWithValue(t, "raft: server 0, follower in term 2, broke the invariant that a committed entry is never replaced (§5.4.3)", send)
	stored, err := storage.Load()
	require.NoError(t, err)
	assert.Equal(t, []core.Entry{{Term: 1}}, stored.Entries)

	send, _ = overwrite(raft.Options{NoAssertions: true})
	assert.NotPanics(t, send)
}
