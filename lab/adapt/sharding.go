package adapt

import (
	"context"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/labrpc"
	"github.com/raftlab/raftlab/linearizability"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

type singleClerk interface {
	Get(key string) string
	Put(key, value string)
	Append(key, value string) (old string)
}

// SingleServer joins the warm-up's server and clerk to the lab.
func SingleServer[Server any, Clerk singleClerk](start func() *Server, makeClerk func(*labrpc.ClientEnd) Clerk) lab.SingleServer {
	return lab.SingleServer{
		AppendReturnsOld: true,
		Server:           func(lab.Boot) lab.Node { return lab.Node{Services: []any{start()}} },
		Clerk: func(boot lab.ClerkBoot) lab.Clerk {
			ck := makeClerk(boot.Servers[0])
			return func(_ context.Context, input linearizability.Input) linearizability.Output {
				output := linearizability.Output{Outcome: linearizability.OK}
				switch input.Kind {
				case linearizability.Put:
					ck.Put(input.Key, input.Value)
				case linearizability.Append:
					output.Value = ck.Append(input.Key, input.Value)
				default:
					output.Value = ck.Get(input.Key)
				}
				return output
			}
		},
	}
}

type admin interface {
	Join(ctx context.Context, groups map[int][]string) error
	Leave(ctx context.Context, gids []int) error
	Move(ctx context.Context, shard, gid int) error
	Query(ctx context.Context, num int) (shardapi.Config, error)
}

// ControllerClerk joins an admin to the lab, which asks nothing that it may
// refuse. So an error is a panic, unless it comes when the context has ended.
func ControllerClerk[Admin admin](makeAdmin func([]*labrpc.ClientEnd) Admin) func(lab.ClerkBoot) lab.ControllerClerk {
	return func(boot lab.ClerkBoot) lab.ControllerClerk { return controllerClerk{makeAdmin(boot.Shuffled)} }
}

type controllerClerk struct{ admin }

func (c controllerClerk) Join(ctx context.Context, groups map[int][]string) {
	insist(ctx, c.admin.Join(ctx, groups))
}

func (c controllerClerk) Leave(ctx context.Context, gids []int) {
	insist(ctx, c.admin.Leave(ctx, gids))
}

func (c controllerClerk) Move(ctx context.Context, shard, gid int) {
	insist(ctx, c.admin.Move(ctx, shard, gid))
}

func (c controllerClerk) Query(ctx context.Context, num int) lab.ShardConfig {
	config, err := c.admin.Query(ctx, num)
	insist(ctx, err)
	return lab.ShardConfig{Num: config.Num, Shards: config.Shards[:], Groups: config.Groups}
}

func insist(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		panic("the admin gave up: " + err.Error())
	}
}
