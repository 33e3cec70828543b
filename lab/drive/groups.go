package drive

import (
	"fmt"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/record"
)

// AddShardGroup starts a group of a sharded store, whose controller is the run's Servers.
func (r *Run) AddShardGroup(gid, servers, maxRaftState int) []*lab.Server {
	controllers := r.ServerNames()
	return r.AddGroup(lab.GroupConfig{Name: groupName(gid) + "-", Servers: servers, MaxRaftState: maxRaftState, Node: func(boot lab.Boot) lab.Node {
		with := lab.ShardBoot{GID: gid}
		for _, name := range controllers {
			with.Controllers = append(with.Controllers, boot.Dial(name))
		}
		return r.Impl.Sharded.Server(boot, with)
	}}).Servers
}

func groupName(gid int) string { return fmt.Sprint("g", gid) }

// NoteConfig puts a configuration into the record.
func (r *Run) NoteConfig(config lab.ShardConfig) {
	assignment := record.Assignment{Config: config.Num, Owners: make([]string, len(config.Shards))}
	for shard, gid := range config.Shards {
		if gid != 0 {
			assignment.Owners[shard] = groupName(gid)
		}
	}
	r.Emit(record.Event{Kind: record.Assigned, Assignment: &assignment})
}
