package shardkv

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/rsm"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Admin is the client of the controller. Each of its changes makes exactly one
// configuration, and returns before any shard has moved. An error wraps
// [kvapi.ErrNotSent] or [kvapi.ErrOutcomeUnknown]. It is safe for concurrent use.
type Admin struct {
	peers *directory

	turn chan struct{} // a lock for the fields below, which a context can stop waiting for
	last controller.Request
	open bool // the last request has no answer yet
}

// MakeAdmin returns an admin, which opens a session at its first change.
func MakeAdmin(controllers []*labrpc.ClientEnd) *Admin {
	return &Admin{peers: newDirectory(controllers, nil), turn: make(chan struct{}, 1)}
}

// ErrKeepsShards is why a Join is refused that gives other servers to a group
// which was among the last to leave.
var ErrKeepsShards = errors.New("a group that was among the last to leave has shards on its old servers: " +
	"join it with those, or join the new servers under another gid")

// Join adds groups, each with the names of its servers, and rebalances. A gid
// that has left may come back, with its old disks or with empty ones. If Join
// fails with [ErrKeepsShards], it has made no configuration.
func (a *Admin) Join(ctx context.Context, groups map[int][]string) error {
	return a.change(ctx, controller.Change{Join: groups})
}

// Leave removes groups, and rebalances. They must run on until [Admin.MayStop] says otherwise.
func (a *Admin) Leave(ctx context.Context, gids []int) error {
	return a.change(ctx, controller.Change{Leave: gids})
}

// Move gives one shard to one group. The next rebalance may undo that.
func (a *Admin) Move(ctx context.Context, shard, gid int) error {
	return a.change(ctx, controller.Change{Move: &controller.Move{Shard: shard, GID: gid}})
}

// Query returns configuration num, or the latest if num is negative or beyond that.
func (a *Admin) Query(ctx context.Context, num int) (shardapi.Config, error) {
	answer, err := a.ask(ctx, controller.ReadConfig{Num: num})
	return answer.Config, unknown(err)
}

// MayStop reports whether the servers of a group may be shut down, and their
// disks wiped. That is so once the group has left, and every shard that it had
// or was to get has arrived at a later group. It stays so until the gid joins again.
func (a *Admin) MayStop(ctx context.Context, gid int) (bool, error) {
	answer, err := a.ask(ctx, controller.MayStop{GID: gid})
	return answer.MayStop, unknown(err)
}

func (a *Admin) change(ctx context.Context, change controller.Change) error {
	if err := change.Validate(); err != nil {
		return notSent(fmt.Errorf("%w: %w", kvapi.Malformed, err))
	}
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return notSent(ctx.Err())
	}
	if err := a.getReady(ctx); err != nil {
		return notSent(err)
	}

	a.last.Seq++
	a.last.Change, a.open = change.Clone(), true // the request may outlive this call
	switch answer, err := a.finish(ctx); {
	case err != nil:
		return unknown(err)
	case answer.Code == controller.KeepsShards:
		return notSent(ErrKeepsShards)
	case answer.Code != kvapi.OK:
		return unknown(answer.Code)
	default:
		return nil
	}
}

// getReady opens the session, or finishes a request whose caller gave up. The
// next number may be used only when the last one has its answer.
func (a *Admin) getReady(ctx context.Context) error {
	switch {
	case rsm.Ended(ctx):
		return ctx.Err()
	case a.last.Session == 0:
		answer, err := a.ask(ctx, controller.Register{})
		a.last.Session = answer.Session
		return err
	case a.open:
		_, err := a.finish(ctx)
		return err
	default:
		return nil
	}
}

func (a *Admin) finish(ctx context.Context) (controller.Answer, error) {
	answer, err := a.ask(ctx, a.last)
	a.open = err != nil
	if answer.Code == kvapi.SessionExpired { // the controller has lost its disks
		a.last = controller.Request{}
	}
	return answer, err
}

// ask sends the same command until it is answered or ctx ends.
func (a *Admin) ask(ctx context.Context, command controller.Command) (controller.Answer, error) {
	if len(a.peers.controllers.Servers) == 0 {
		return controller.Answer{}, errors.New("shardkv: an admin needs at least one server")
	}
	for {
		if answer, answered := a.peers.ask(ctx, command); answered {
			return answer, nil
		}
		if !rsm.Pause(ctx, roundPause) {
			return controller.Answer{}, ctx.Err()
		}
	}
}

const roundPause = 100 * time.Millisecond // when no server leads, an election needs time

func notSent(cause error) error { return fmt.Errorf("%w: %w", kvapi.ErrNotSent, cause) }

func unknown(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", kvapi.ErrOutcomeUnknown, cause)
}
