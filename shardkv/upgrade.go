package shardkv

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/raftlab/raftlab/kvraft/codec"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// This file reads disks of version 1, and nothing else needs it. It rewrites
// the snapshot and the entries as they are loaded, so that Raft and the state
// machines see only version 2.

// upgrading is a storage that may hold version 1. Whatever was not a request
// of package kvapi in such a log is the same in both versions.
type upgrading struct {
	raft.Storage
	snapshotV1 codec.Format
	snapshot   func(v1 []byte) ([]byte, error)
	entry      func(v1 kvapi.Request) any
}

func (u upgrading) Load() (raft.Stable, error) {
	state, err := u.Storage.Load()
	if err != nil {
		return state, err
	}
	state.Entries = slices.Clone(state.Entries)
	for i, entry := range state.Entries {
		if request, isV1 := entry.Command.(kvapi.Request); isV1 {
			state.Entries[i].Command = u.entry(request)
		}
	}
	if u.snapshotV1.Begins(state.Snapshot.Data) {
		state.Snapshot.Data, err = u.snapshot(state.Snapshot.Data)
	}
	return state, err
}

var groupSnapshotV1 = codec.Format{Name: "group snapshot", Version: 1}

func upgradeGroup(storage raft.Storage) raft.Storage {
	return upgrading{storage, groupSnapshotV1, groupSnapshot, groupEntry}
}

// groupSnapshot adds a ticket and a copy of the ledger, which are all zeros.
func groupSnapshot(v1 []byte) ([]byte, error) {
	r, err := groupSnapshotV1.Open(v1)
	if err != nil {
		return nil, err
	}
	w := codec.Format{Name: groupSnapshotV1.Name, Version: 2}.NewWriter()
	w.Rest(r)
	for range 1 + shardapi.NShards {
		w.Int(0)
	}
	return w.Seal(), nil
}

// groupEntry finds the shard of a Register in its Amount.
func groupEntry(v1 kvapi.Request) any {
	if v1.Command.Op == kvapi.Register {
		return group.Registration{Shard: int(uint64(v1.Command.Amount) % shardapi.NShards), Window: v1.Window}
	}
	return group.Request(v1)
}

// A controller of version 1 is a key/value store. It has each configuration in
// JSON under a key, and a change is JSON that is put to another.
const (
	configKeyV1 = "v1/config/%d"
	changeKeyV1 = "v1/change"
)

func upgradeController(storage raft.Storage) raft.Storage {
	return upgrading{storage, codec.Format{Name: "kv snapshot", Version: 1}, controllerSnapshot, controllerEntry}
}

func controllerSnapshot(v1 []byte) ([]byte, error) {
	store, upgraded := machine.New(nil), controller.New(nil)
	if err := store.Restore(v1); err != nil {
		return nil, err
	}
	from, to := store.State(), upgraded.State()
	to.Applied, to.LastID = from.Applied, from.LastID
	for id, session := range from.Sessions {
		to.Sessions[id] = controller.Session{Highest: session.Highest, Code: kvapi.OK}
	}
	for num := 1; num < len(from.Data); num++ { // one key has a copy of the latest
		var config shardapi.Config
		if err := json.Unmarshal([]byte(from.Data[fmt.Sprintf(configKeyV1, num)]), &config); err != nil {
			return nil, fmt.Errorf("the snapshot is not a controller's, as it lacks configuration %d: %w", num, err)
		}
		to.Configs = append(to.Configs, config)
	}
	_, data := upgraded.Snapshot()
	return data, nil
}

// controllerEntry leaves any other request as it is, which makes it a no-op.
func controllerEntry(v1 kvapi.Request) any {
	var change controller.Change
	switch command := v1.Command; {
	case command.Op == kvapi.Register:
		return controller.Register{}
	case command.Op == kvapi.Put && command.Key == changeKeyV1 && json.Unmarshal([]byte(command.Value), &change) == nil:
		return controller.Request{Session: v1.Session, Seq: v1.Seq, Change: change, Forced: true}
	default:
		return v1
	}
}
