package lab

import (
	"context"

	"github.com/raftlab/raftlab/labrpc"
)

// SingleServer adapts a key/value store of one server, which never crashes.
type SingleServer struct {
	// Server needs to fill in only a node's Services.
	Server func(Boot) Node
	Clerk  func(ClerkBoot) Clerk
	// AppendReturnsOld: the output of an Append has the value from before it.
	AppendReturnsOld bool
	// Stateless: the server may keep nothing for each clerk.
	Stateless bool
	// Lock makes one client's handle on a named lock, which is kept in the store.
	Lock func(store Clerk, name string) Lock
}

// Lock has one holder at a time.
type Lock interface {
	Acquire()
	Release()
}

// Sharding adapts a key/value store whose keys are spread over several Raft groups.
type Sharding struct {
	// Shards is how many there are. ShardOf gives a key's, from 0.
	Shards  int
	ShardOf func(key string) int

	// Controller is a server of the Raft group that assigns shards to groups.
	Controller      func(Boot) Node
	ControllerClerk func(ClerkBoot) ControllerClerk
	// MoveMayRebalance: for a Move to shift other shards too is a warning and not a failure.
	MoveMayRebalance bool
	// Mover stands in for those two under the versioned contract. It keeps
	// the configurations in the single-server store.
	Mover func(ClerkBoot) Mover

	// Server is a server of a group that stores shards.
	Server func(Boot, ShardBoot) Node
	// Clerk is given the controller's servers, and dials the groups' by name.
	Clerk func(ClerkBoot) Clerk
}

// ShardBoot is what a group's server starts from, besides its [Boot].
type ShardBoot struct {
	GID         int
	Controllers []*labrpc.ClientEnd
}

// ShardConfig is one assignment of shards to groups.
type ShardConfig struct {
	Num    int
	Shards []int            // the group of each shard, or 0
	Groups map[int][]string // the servers of each group
}

// ControllerClerk is a client of the controller. It gets one call at a time,
// and retries each until it is answered or the context is done.
type ControllerClerk interface {
	// Join and Leave each make the next configuration, which spreads the
	// shards as evenly as can be, with as few moves as that allows.
	Join(ctx context.Context, groups map[int][]string)
	Leave(ctx context.Context, gids []int)
	// Move makes the next configuration by giving one shard to one group.
	Move(ctx context.Context, shard, gid int)
	// Query gives the latest configuration if num is -1 or beyond it.
	Query(ctx context.Context, num int) ShardConfig
}

// Mover is a controller that is no service: it is told the next configuration,
// and moves the shards itself. Its methods' names are the course's.
type Mover interface {
	// InitConfig stores the first configuration.
	InitConfig(first ShardConfig)
	// InitController finishes a change that another mover has left unfinished.
	InitController()
	// ChangeConfigTo has no effect if a rival has offered that number first.
	ChangeConfigTo(next ShardConfig)
	Query() ShardConfig
}
