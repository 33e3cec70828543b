package shardcfg

import "6.5840/tester1"

const NShards = 4

type Tnum int

type ShardConfig struct {
	Num    Tnum
	Shards [NShards]tester.Tgid
	Groups map[tester.Tgid][]string
}

func MakeShardConfig() *ShardConfig { return &ShardConfig{Groups: map[tester.Tgid][]string{}} }

func Key2Shard(key string) int { return int(key[0]) % NShards }
