package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/raftlab/raftlab/kvraft/kvapi"
	"github.com/raftlab/raftlab/kvraft/machine"
	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/adapt"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/shardkv"
	"github.com/raftlab/raftlab/shardkv/controller"
	"github.com/raftlab/raftlab/shardkv/group"
	"github.com/raftlab/raftlab/shardkv/shardapi"
)

// Sharded is the sharded store of this design.
func (d Design) Sharded() lab.Sharding {
	return lab.Sharding{
		Shards: shardapi.NShards, ShardOf: shardapi.ShardOf,
		Controller: func(boot lab.Boot) lab.Node {
			_, node := d.StartController(boot)
			return node
		},
		ControllerClerk: adapt.ControllerClerk(shardkv.MakeAdmin),
		Server: func(boot lab.Boot, of lab.ShardBoot) lab.Node {
			_, node := d.StartGroup(boot, of, false)
			return node
		},
		Clerk: func(boot lab.ClerkBoot) lab.Clerk { return clerkOf(shardkv.MakeClerk(boot.Shuffled, boot.Dial).Do) },
	}
}

// ShardRules returns the groups' rules.
func (d Design) ShardRules() group.Rules {
	return cmp.Or[group.Rules](d.Sharding, group.SafeRules{})
}

// StartController is [Design.Start] for a server of the controller. The design's
// policy and machines are for the groups.
func (d Design) StartController(boot lab.Boot) (*shardkv.Controller, lab.Node) {
	order := controller.ByGID
	if d.Order != nil {
		order = d.Order(boot.Me)
	}
	parts, m := d.assemble(boot), controller.New(order)
	parts.options.Raft.ReadIndex = true
	watched := reportOn(boot, m, func() int { return m.State().Applied }, func() record.Service {
		return record.Service{Applied: m.State().Applied, Assignment: new(ShowConfig(m.State().Latest()))}
	})
	c, err := shardkv.NewController(boot.Peers, boot.Me, parts.storage, reportingController{watched, m}, parts.options.Replication())
	if err != nil {
		return nil, refusal(err)
	}
	return c, parts.node(c.Raft(), c, c.Kill)
}

// StartGroup is [Design.Start] for a server of a group.
func (d Design) StartGroup(boot lab.Boot, of lab.ShardBoot, manual bool) (*shardkv.KVServer, lab.Node) {
	parts := d.assemble(boot)
	parts.options.Machine = d.store(boot, false)
	s, err := shardkv.NewServer(boot.Peers, boot.Me, parts.storage, of.GID, of.Controllers, boot.Dial,
		shardkv.Options{KV: parts.options, Manual: manual, Rules: d.Sharding})
	if err != nil {
		return nil, refusal(err)
	}
	node := parts.node(s.Raft(), s, s.Kill)
	if boot.Report.Recording() {
		// The placement cannot be read from within an apply. The lab polls after each.
		inspectRaft, shown := node.Inspect, -1
		node.Inspect = func() record.Raft {
			var service record.Service
			s.Inspect(func(state *machine.State) {
				if service.Applied = state.Applied; state.Applied != shown {
					service = ShowService(state)
				}
			})
			if service.Applied != shown {
				service.Shards, shown = new(d.ShowPlacement(s.Placement())), service.Applied
				boot.Report.Emit(record.Event{Kind: record.ServiceState, Service: &service})
			}
			return inspectRaft()
		}
	}
	return s, node
}

// GroupName gives "g100".
func GroupName(gid int) string { return "g" + strconv.Itoa(gid) }

// ShowConfig gives a configuration as the record holds it.
func ShowConfig(config shardapi.Config) record.Assignment {
	shown := record.Assignment{Config: config.Num, Owners: make([]string, shardapi.NShards)}
	for shard, gid := range config.Shards {
		if gid != 0 {
			shown.Owners[shard] = GroupName(gid)
		}
	}
	return shown
}

// ShowPlacement says what a group of this design does with each shard.
func (d Design) ShowPlacement(p group.Placement) record.Shards {
	shown := record.Shards{Config: p.Config.Num}
	for shard := range shardapi.NShards {
		if d.ShardRules().Serves(p, shard) {
			shown.Serving = append(shown.Serving, shard)
		}
		if p.Awaited[shard] {
			shown.Awaited = append(shown.Awaited, shard)
		}
		if slices.ContainsFunc(p.Outbox, func(out group.Outgoing) bool { return out.Shard == shard }) {
			shown.Sending = append(shown.Sending, shard)
		}
	}
	return shown
}

// showShardEntry describes an entry that only a sharded store has, or gives "".
func showShardEntry(command any) string {
	switch entry := command.(type) {
	case group.Request:
		return ShowCommand(kvapi.Request(entry))
	case group.Registration:
		return kvapi.Request{Command: kvapi.Command{Op: kvapi.Register}, Window: entry.Window}.String()
	case group.NextConfig:
		return ShowConfig(shardapi.Config(entry)).String()
	case group.Transfer:
		return fmt.Sprintf("install shard %d for config %d", entry.Shard, entry.Num)
	case group.Receipt:
		return fmt.Sprintf("delete shard %d for config %d", entry.Shard, entry.Num)
	case group.News:
		return fmt.Sprintf("learn that the shards have reached configs %v", entry.Reached)
	case controller.Register:
		return "register"
	case controller.Request:
		return fmt.Sprintf("(%v, %d, %s)", entry.Session, entry.Seq, showChange(entry.Change))
	case controller.Report:
		if entry.Enrol {
			return "enrol a group"
		}
		return fmt.Sprintf("note that the shards have reached configs %v", entry.Reached)
	case controller.ReadConfig:
		if entry.Num < 0 {
			return "read the latest config"
		}
		return fmt.Sprintf("read config %d", entry.Num)
	case controller.ReadLedger:
		return "read the ledger"
	case controller.MayStop:
		return fmt.Sprintf("ask whether %s may stop", GroupName(entry.GID))
	}
	return ""
}

func showChange(change controller.Change) string {
	words, gids := []string{"leave"}, change.Leave
	switch {
	case change.Move != nil:
		return fmt.Sprintf("move %d to %s", change.Move.Shard, GroupName(change.Move.GID))
	case change.Join != nil:
		words, gids = []string{"join"}, slices.Sorted(maps.Keys(change.Join))
	}
	for _, gid := range gids {
		words = append(words, GroupName(gid))
	}
	return strings.Join(words, " ")
}
