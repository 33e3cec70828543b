package shardkv

import (
	"context"
	"errors"
	"fmt"

	"github.com/raftlab/raftlab/kvraft"
	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/raft"
	"github.com/raftlab/raftlab/raft/raftapi"
	"github.com/raftlab/raftlab/shardkv/internal/core"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// StartController starts replica me of the controller, from what is on
// persister. It panics if that is damaged.
func StartController(servers []*labrpc.ClientEnd, me int, persister *raftapi.Persister) *kvraft.KVServer {
	controller, err := kvraft.NewServer(servers, me, raft.NewStorage(persister), kvraft.Options{
		Machine: machine.New(Controller{Rules: SafeRules{}}),
		Raft:    raft.Options{ReadIndex: true}, // or each poll of each group would add to the log
	})
	if err != nil {
		panic(err)
	}
	return controller
}

// Admin is the client of the controller. Each of its changes makes exactly one
// configuration, and returns before any shard has moved. Its errors are those
// of [kvraft.Clerk.Do].
type Admin struct{ clerk *kvraft.Clerk }

// MakeAdmin returns an admin, which opens a session at its first change.
func MakeAdmin(controllers []*labrpc.ClientEnd) *Admin {
	return &Admin{sessionOn(kvraft.Retrying(controllers))}
}

// ErrKeepsShards is why a Join is refused that gives other servers to a group
// which was among the last to leave.
var ErrKeepsShards = errors.New("a group that was among the last to leave has shards on its old servers: " +
	"join it with those, or join the new servers under another gid")

// Join adds groups, each with the names of its servers, and rebalances. A gid
// that has left may come back, with its old disks or with empty ones. If Join
// fails with [ErrKeepsShards], it has made no configuration.
func (a *Admin) Join(ctx context.Context, groups map[int][]string) error {
	return a.change(ctx, core.Change{Join: groups})
}

// Leave removes groups, and rebalances. They must run on until [Admin.MayStop] says otherwise.
func (a *Admin) Leave(ctx context.Context, gids []int) error {
	return a.change(ctx, core.Change{Leave: gids})
}

// MayStop reports whether the servers of a group may be shut down, and their
// disks wiped. That is so once the group has left, and every shard that it had
// or was to get has arrived at a later group. It stays so until the gid joins again.
func (a *Admin) MayStop(ctx context.Context, gid int) (bool, error) {
	ledger, err := a.get(ctx, core.LedgerKey)
	if err != nil {
		return false, err
	}
	latest, err := a.read(ctx, core.LatestKey)
	if err != nil {
		return false, err
	}
	needed, err := core.LedgerIn(ledger).Needs(gid, latest, func(num int) (shardapi.Config, error) { return a.read(ctx, core.ConfigKey(num)) })
	return !needed, err
}

// Move gives one shard to one group. The next rebalance may undo that.
func (a *Admin) Move(ctx context.Context, shard, gid int) error {
	return a.change(ctx, core.Change{Move: &core.Move{Shard: shard, GID: gid}})
}

func (a *Admin) change(ctx context.Context, change core.Change) error {
	if err := change.Validate(); err != nil {
		return fmt.Errorf("%w: %w: %w", kvapi.ErrNotSent, kvapi.Malformed, err)
	}
	result, err := a.clerk.Do(ctx, change.Command())
	if result.Refusal == core.KeepsShards {
		return fmt.Errorf("%w: %w", kvapi.ErrNotSent, ErrKeepsShards)
	}
	return err
}

// Query returns configuration num, or the latest if num is negative or beyond that.
func (a *Admin) Query(ctx context.Context, num int) (shardapi.Config, error) {
	latest, err := a.read(ctx, core.LatestKey)
	if err != nil || num < 0 || num >= latest.Num {
		return latest, err
	}
	return a.read(ctx, core.ConfigKey(num))
}

func (a *Admin) read(ctx context.Context, key string) (shardapi.Config, error) {
	value, err := a.get(ctx, key)
	return core.ConfigIn(value), err
}

func (a *Admin) get(ctx context.Context, key string) (string, error) {
	result, err := a.clerk.Do(ctx, kvapi.Command{Op: kvapi.Get, Key: key})
	return result.Value, err
}
