// Package shardapi is what the controller, the groups and the clerks of a
// sharded store must agree on: which shard a key is in, and what a
// configuration is.
package shardapi

// NShards is how many shards the keys are spread over.
const NShards = 10

// ShardOf returns the shard of a key, from 0.
func ShardOf(key string) int {
	if key == "" {
		return 0
	}
	return int(key[0]) % NShards
}

// Config assigns the shards to groups. A group is known by its gid, which is
// above 0. The zero value is configuration 0, in which no shard has a group.
type Config struct {
	Num    int
	Shards [NShards]int     // the gid of each shard's group, or 0
	Groups map[int][]string // the names of each group's servers
}
