package shards

import (
	"strings"
	"time"

	"github.com/raftlab/raftlab/lab"
	"github.com/raftlab/raftlab/lab/drive"
	"github.com/raftlab/raftlab/lab/record"
	"github.com/raftlab/raftlab/lab/scenario"
)

// shortPatience is for work that needs no election, on a perfect network.
const shortPatience = 8 * time.Second

func deletionScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "size", About: "a group deletes the shards that it has given away", Basic: true, Scheduling: scenario.Plain, Play: layout{3, 1}.play(deletesShards)},
	}
}

func availabilityScenarios() []scenario.Scenario {
	return []scenario.Scenario{
		{Name: "unaffected", About: "shards that do not move are served while a move is stuck", Basic: true, Play: layout{groups: 2}.play(unaffectedShards)},
		{Name: "partial", About: "a shard is served once it has come, although others of that change have not", Play: layout{groups: 3}.play(partialMove)},
	}
}

// storeBulk puts so many values of 1000 bytes in each shard, and returns their size in all.
func (s *shards) storeBulk(each int) (size int) {
	for i := range each {
		for _, key := range s.keyInEachShard("bulk" + strings.Repeat("+", i)) {
			input := s.Overwrite(key)
			input.Value = strings.Repeat("x", 1000-len(input.Value)) + input.Value
			s.Janitor.Complete(input)
			if !s.Impl.Versioned { // a session may keep its last request
				s.Janitor.Complete(s.Write(key))
			}
			size += len(input.Value)
		}
	}
	return size
}

// deletesShards has the course's budget: three copies of the data, and 3000 bytes more for each server.
func deletesShards(s *shards) {
	budget := 3*s.storeBulk(3) + 3000*len(s.groupServers())
	for _, g := range []int{1, 2, 0, 1, 0, 1} {
		s.toggle(s.groups[g])
		s.readAll(s.Janitor)
	}
	s.readAll(s.NewClerk())
	s.mustShrink(budget, func() (total int) {
		for _, server := range s.groupServers() {
			total += len(server.Disk().State) + len(server.Disk().Snapshot)
		}
		return total
	}, "the servers have saved %d bytes in all, and the budget is %d; does each group delete what it has handed over?")
}

// mustShrink keeps every group's log growing, so that it takes snapshots, until size is within the budget.
func (s *shards) mustShrink(budget int, size func() int, format string) {
	for deadline := s.Now() + shortPatience; !s.Await(drive.Heartbeat, func() bool { return size() <= budget }); {
		if s.Now() > deadline {
			s.Fail(record.ShardDeletion.Broken(lab.Names(s.needed()...), format, size(), budget))
		}
		for _, key := range s.fillers {
			s.Janitor.Complete(s.Overwrite(key))
		}
	}
}

// mustServe sees new clerks write and read some shards, although a move cannot finish.
func (s *shards) mustServe(which func(shard int) bool, although string) {
	var clerks []*drive.Clerk
	for shard, key := range s.keys {
		if which(shard) {
			c := s.NewClerk()
			c.Launch(s.Context(), s.Write(key), func() { c.Start(s.Read(key)) })
			clerks = append(clerks, c)
		}
	}
	for _, c := range clerks {
		if !s.Await(shortPatience, func() bool { return !c.Busy() }) {
			shard := s.Impl.Sharded.ShardOf(c.Open.Input.Key)
			s.Fail(record.ShardAvailability.Broken(append(s.owner(shard).names(), c.Name), "%s got no answer to %v within %v, although shard %d %s",
				c.Name, c.Open.Input, shortPatience, shard, although))
		}
	}
}

func unaffectedShards(s *shards) {
	gone, stays := s.groups[0], s.groups[1]
	s.shift(stays)
	before := s.config
	s.shutDown(gone)
	s.startToggle(gone)
	if s.mover == nil {
		s.awaitChange()
	}
	s.Advance(time.Second)
	s.mustServe(func(shard int) bool { return before.Shards[shard] == stays.gid }, "does not move, and its group is up")
}

func partialMove(s *shards) {
	down, stays, other := s.groups[0], s.groups[1], s.groups[2]
	s.shift(stays, other)
	before := s.config
	s.shutDown(down)
	s.controller.auditor.start(leaving(down.gid, other.gid), nil).wait()
	s.adopt(s.controller.audit())
	s.Advance(time.Second)
	s.mustServe(func(shard int) bool { return before.Shards[shard] == other.gid }, "moves between two groups that are up")
}
